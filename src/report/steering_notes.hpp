#pragma once

#include <string>

#include "clcompare/result/trace.hpp"

namespace clcompare::report {

/// What a steered program asked for and was told, and whether it took the device. It is empty if
/// the program got what it wanted.
std::string describe_steering(const Trace& trace, DeviceType true_type);

}  // namespace clcompare::report
