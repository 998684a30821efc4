#pragma once

// How clcompare tells the layer to show a program one device, and no other.

namespace clcompare::layer {

inline constexpr const char* steered_platform_variable = "CLCOMPARE_STEER_PLATFORM";
inline constexpr const char* steered_device_variable = "CLCOMPARE_STEER_DEVICE";

/// How many of the platform's devices with that name come before it.
inline constexpr const char* steered_namesakes_variable = "CLCOMPARE_STEER_NAMESAKES";

/// "gpu", "cpu" or "accelerator", if the program is not to be told the device's true type.
inline constexpr const char* told_type_variable = "CLCOMPARE_STEER_TYPE";

}  // namespace clcompare::layer
