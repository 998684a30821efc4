#pragma once

#include <string>

#include "clcompare/job/instance.hpp"

namespace clcompare {

/// "y[7]", or for an image "photo[row][column]", as NumPy indexes the saved output.
inline std::string name_of_element(const Buffer& buffer, std::int64_t index) {
  if (!buffer.image) return buffer.name + subscripts_of(index, {buffer.count});
  const auto& size = buffer.image->size;
  return buffer.name + subscripts_of(index, {size.rbegin(), size.rend()});
}

}  // namespace clcompare
