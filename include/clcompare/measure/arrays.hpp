#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "clcompare/job/instance.hpp"

namespace clcompare {

/// Host memory for a job's buffers, in the order of Instance::buffers and aligned to a page.
/// A buffer that has no place in this set has an empty span.
struct Arrays {
  std::vector<std::string> names;
  std::vector<std::span<std::byte>> memory;

  std::span<std::byte> at(std::size_t index) const {
    return index < memory.size() ? memory[index] : std::span<std::byte>();
  }

  template <typename Element>
  std::span<Element> get(std::string_view name) const {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] != name) continue;
      return {reinterpret_cast<Element*>(memory[i].data()), memory[i].size() / sizeof(Element)};
    }
    throw std::logic_error("the job has no buffer \"" + std::string(name) + "\"");
  }
};

}  // namespace clcompare
