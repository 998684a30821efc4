#pragma once

#include "clcompare/result/device.hpp"

namespace clcompare {

/// Whether a device is the host's processor, through OpenCL or not.
inline bool runs_on_host(const Device& device) {
  return device.type == DeviceType::native || device.type == DeviceType::cpu;
}

}  // namespace clcompare
