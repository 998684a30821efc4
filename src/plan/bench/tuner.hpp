#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plan/bench/expectations.hpp"
#include "plan/bench/watchdog.hpp"

namespace clcompare {

struct Pick {
  std::size_t candidate = 0;
  std::optional<Case> failure;  ///< if no candidate is valid: how this one failed
  std::vector<Trial> trials;
};

/// A candidate's macros as they are compiled, which a forced work-group size may change.
Tuning tuning_of(const Job& job, const Task& task, std::size_t candidate);

/// The candidate that has a case's tuning.
std::optional<std::size_t> candidate_with(const Job& job, const Task& task, const Tuning& tuning);

/// Picks a valid candidate for each task on an OpenCL device. It remembers how candidates did at
/// smaller sizes, so as not to launch a hopeless one on a large size.
class Tuner {
 public:
  Tuner(Expectations& expectations, std::filesystem::path cache_folder)
      : expectations_(expectations), cache_folder_(std::move(cache_folder)) {}

  Pick pick(const Job& job, const Device& device, const Task& task);

  /// Those that `pick` may try if none fails.
  std::vector<std::size_t> likely_candidates(const Job& job, const Device& device,
                                             const Task& task) const;

 private:
  /// A candidate that is not worth launching from some size on.
  struct Loser {
    std::int64_t from_size = 0;
    std::string reason;
  };
  struct History {
    std::optional<std::size_t> winner;
    std::int64_t largest_size = 0;  ///< at which the candidates have competed
    std::map<std::size_t, Loser> losers;
    std::map<std::size_t, LaunchHistory> launches;  ///< only on a device with a watchdog
  };

  History& history_of(const Job& job, const Device& device, const Task& task);
  std::optional<std::string> reason_to_skip(const Job& job, const Device& device, const Task& task,
                                            std::size_t candidate);
  Case try_candidate(const Job& job, const Device& device, const Task& task, std::size_t candidate,
                     bool timed);
  Pick first_that_passes(const Job& job, const Device& device, const Task& task,
                         const std::vector<std::size_t>& order);
  Pick time_candidates(const Job& job, const Device& device, const Task& task, bool screens_first);
  void screen_at_smaller_sizes(const Job& job, const Device& device, Task task);

  Expectations& expectations_;
  std::filesystem::path cache_folder_;
  std::map<std::string, History> histories_;
};

}  // namespace clcompare
