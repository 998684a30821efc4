#pragma once

#include <cstddef>
#include <optional>

#include "layer/driver.hpp"

// A process can hold several OpenCL loaders, and open one again after it has closed it. Each has
// other functions behind the layer, so each gets entry points of its own.

namespace clcompare::layer {

inline constexpr std::size_t most_loaders = 4;

/// Gives the number of the loader that holds `code`, or nothing if there are too many.
std::optional<std::size_t> add_loader(const void* code, const cl_icd_dispatch& target);

/// Sets this thread's `driver`.
void use_loader(std::size_t loader);

/// The same with any loader that the program has not closed. False if there is none.
bool use_open_loader();

}  // namespace clcompare::layer
