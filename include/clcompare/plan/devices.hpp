#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clcompare/result/result.hpp"
#include "clcompare/worker/workers.hpp"

namespace clcompare {

/// What to install, for a machine with no OpenCL device.
std::string no_device_advice();

/// The ids that the terms of --device select, in the order found and with native last. A kind of
/// device that the machine lacks adds a warning. Throws a NoDeviceError.
std::vector<std::string> select_devices(const std::vector<FoundDevice>& found,
                                        const std::vector<std::string>& terms,
                                        std::vector<std::string>& warnings);

/// When the warnings name a platform that has no devices.
enum class EmptyPlatforms { if_a_device_is_missing, always };

/// Finds, selects and opens devices. Fills the result's devices, baseline and warnings. With no
/// terms it takes the GPUs, or else the first OpenCL device.
void open_devices(Workers& workers, const std::vector<std::string>& terms,
                  const std::optional<std::string>& baseline, EmptyPlatforms mention,
                  Result& result);

/// Fills the result's machine, and warns of anything on it that makes timings unsteady.
void describe_machine(Result& result);

}  // namespace clcompare
