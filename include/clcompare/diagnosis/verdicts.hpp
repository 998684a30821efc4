#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/analysis/crossovers.hpp"

namespace clcompare {

// The conclusions in words, for every report to share. All of it is plain text that may hold
// users' and drivers' names, so each format must escape it.

/// How one device fares on one workload. The phrases are short enough for a table's cell.
struct DeviceVerdict {
  std::string device;                  ///< an id
  std::string resident;                ///< does it win? "a tie", "not up to n = 16M"
  std::string round_trip;              ///< "no, copying takes too long"
  std::string cold;                    ///< each of the three is "-" with nothing to compare
  std::string bound;                   ///< "copying, 99% of the time"
  std::vector<std::string> sentences;  ///< the same in full: what bounds it, then where it wins
};

struct Verdict {
  std::string workload;
  std::string title;  ///< with the variant, precision and transfer mode where they are not plain
  std::optional<std::int64_t> size;  ///< at which the winner is judged; empty if nothing is ok
  std::string winner;                ///< of a round trip: an id, "tie", "unclear", or "-"
  std::string baseline;              ///< an id; empty if there is none
  std::string headline;              ///< who wins, by how much, and why a device loses
  std::string explained;   ///< the id of the headline's device: the best, or a GPU that has lost
  bool is_loss = false;    ///< that device is slower than the baseline
  std::string failed_gpu;  ///< "the GPU", if no GPU has a time and this one has failed
  std::vector<DeviceVerdict> devices;  ///< best first; the baseline only where it stands alone
};

Verdict verdict_on(const ResultIndex& index, const Benchmark& benchmark);

}  // namespace clcompare
