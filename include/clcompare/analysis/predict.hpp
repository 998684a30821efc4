#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// What one round trip asks of a device.
struct Demand {
  std::string workload;  ///< empty where the work was given in figures
  std::optional<std::int64_t> size;
  Precision precision = Precision::f32;
  double to_device_bytes = 0;
  double readback_bytes = 0;
  std::int64_t to_device_copies = 0;
  std::int64_t readback_copies = 0;
  double bytes = 0;  ///< that the kernels read and write
  double flops = 0;
  double working_set_bytes = 0;
  std::int64_t waits = 1;  ///< for kernels to end: once, or after each pass of a loop with `until`
};

/// A roof without which there can be no prediction.
enum class MissingRoof { link, memory, compute };

/// Either of the kernel's two roofs gives a best case, so one of them may be absent.
std::optional<MissingRoof> missing_roof(const Device& device, const Demand& demand);

/// The least time that the device's roofs allow. Native code copies and launches nothing.
/// No roof may be missing.
Prediction predict(const Device& device, const Demand& demand);

}  // namespace clcompare
