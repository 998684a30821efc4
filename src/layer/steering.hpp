#pragma once

namespace clcompare::layer {

/// If a device was chosen for the program, replaces the hooks by which it finds its devices.
void hook_steering();

}  // namespace clcompare::layer
