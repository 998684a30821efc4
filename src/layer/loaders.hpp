#pragma once

#include <atomic>
#include <cstddef>
#include <optional>

#include "layer/driver.hpp"

// A process can hold several OpenCL loaders, and open one again after it has closed it. Each has
// other functions behind the layer, so each gets entry points of its own.

namespace clcompare::layer {

inline constexpr std::size_t most_loaders = 4;

/// It is never freed, since another thread may be reading it.
struct Loader {
  std::string file;
  const void* code;
  cl_icd_dispatch target;
};

[[gnu::visibility("hidden")]] inline std::array<std::atomic<const Loader*>, most_loaders>
    known_loaders;
[[gnu::visibility("hidden")]] inline thread_local const Loader* loader_of_this_thread = nullptr;

/// Gives the number of the loader that holds `code`, or nothing if there are too many.
std::optional<std::size_t> add_loader(const void* code, const cl_icd_dispatch& target);

void change_loader(const Loader* wanted);

/// Sets this thread's `driver`.
[[gnu::always_inline]] inline void use_loader(std::size_t loader) {
  const Loader* wanted = known_loaders[loader];
  if (wanted != loader_of_this_thread) change_loader(wanted);
}

/// The same with any loader that the program has not closed. False if there is none.
bool use_open_loader();

}  // namespace clcompare::layer
