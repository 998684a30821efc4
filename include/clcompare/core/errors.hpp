#pragma once

#include <stdexcept>

namespace clcompare {

/// Bad usage or a bad input file: exit 2. The message says what, where and what to do.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// No device matches: exit 3.
struct NoDeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The user pressed Ctrl-C: exit 130.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace clcompare
