#pragma once

namespace clcompare {

/// What it costs this machine to touch memory for the first time, and to give it back.
struct FreshMemoryCost {
  double s_per_byte = 0;
  double faults_per_byte = 0;  ///< 0 where the system does not count them
};

/// Takes some milliseconds.
FreshMemoryCost measure_fresh_memory();

}  // namespace clcompare
