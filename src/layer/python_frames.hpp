#pragma once

#include <span>

#include "clcompare/layer/log_format.hpp"

// The layer never takes Python's global lock. Its thread may hold a library's mutex for which the
// lock's holder is waiting, and a thread that asks for the lock while Python ends is killed.

namespace clcompare::layer {

/// Looks for Python in this process. It comes before any call of `add_python_stack`.
void find_python();

/// Puts the number of this thread's Python stack into a site's record. If the thread has let go of
/// the global lock, that happens when it is back in Python, and only for the main thread.
void add_python_stack(Record& site, std::span<const std::uintptr_t> return_addresses);

}  // namespace clcompare::layer
