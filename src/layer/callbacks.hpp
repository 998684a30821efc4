#pragma once

#include "layer/driver.hpp"

// The driver calls the program's callbacks through the layer, which so knows when one runs.

namespace clcompare::layer {

/// Whether this thread is inside a callback of the program. Nothing may wait for a command there,
/// since the thread may be the one that would run it.
bool is_in_callback();

/// Whether any thread is.
bool is_any_callback_running();

/// What clBuildProgram, clCompileProgram and clLinkProgram take as their callback.
struct BuildCallback {
  void(CL_CALLBACK* function)(cl_program, void*);
  void* data;
};

/// The one to give the driver in its place.
BuildCallback wrapped(BuildCallback callback);

}  // namespace clcompare::layer
