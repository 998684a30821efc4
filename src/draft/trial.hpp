#pragma once

#include <map>
#include <set>

#include "draft/sketch.hpp"

namespace clcompare {

/// What a trial did with one array.
struct Footprint {
  std::int64_t end_bytes = 0;
  std::int64_t written_bytes = 0;  ///< different ones
  bool reads_fill = false;         ///< it read a byte that it had not written
  std::set<std::int64_t> gaps;     ///< the lengths of the unwritten stretches between written bytes
};

/// One run of a sketch in the simulator, with room for any index.
struct SketchTrial {
  std::string failure;  ///< why it could not run, or did not end
  std::vector<KernelFault> faults;
  std::map<std::string, Footprint> footprints;
  bool is_whole = true;     ///< every work-item ran every iteration
  bool lacks_data = false;  ///< a launch was steered by what a mere sample of an earlier one wrote
  std::size_t lines = 0;    ///< of the source, that ran
  double accesses = 0;      ///< to buffers, in a whole run
  double instructions = 0;  ///< in a whole run
  std::int64_t cost = 0;    ///< the instructions that were simulated
};

SketchTrial try_sketch(Sketch sketch, const Program& program, std::int64_t n, std::int64_t budget,
                       const TrialRunner& run);

/// How many of its elements a trial needed an array to have.
std::int64_t elements_needed(const SketchArray& array, const SketchTrial& trial);

}  // namespace clcompare
