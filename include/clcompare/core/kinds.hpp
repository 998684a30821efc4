#pragma once

#include "clcompare/core/enum_names.hpp"

namespace clcompare {

enum class Precision { f32, f64 };
constexpr auto spellings(Precision /*tag*/) { return std::array{"f32", "f64"}; }

/// How data reaches a device. Native code moves nothing, so its cases have `none`.
enum class Transfer { pinned, pageable, mapped, overlapped, none };
constexpr auto spellings(Transfer /*tag*/) {
  return std::array{"pinned", "pageable", "mapped", "overlapped", "none"};
}

enum class DeviceType { gpu, cpu, accelerator, native };
constexpr auto spellings(DeviceType /*tag*/) {
  return std::array{"gpu", "cpu", "accelerator", "native"};
}

}  // namespace clcompare
