#include "worker/early_builds.hpp"

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <mutex>
#include <queue>

#include <fmt/core.h>

#include "clcompare/core/host.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/measure/failure.hpp"
#include "worker/protocol.hpp"

namespace clcompare {
namespace {

/// A helper takes about as long to start as this many builds take.
constexpr std::size_t builds_worth_a_helper = 3;

/// A helper's context takes some hundred MiB of a GPU's memory.
constexpr std::int64_t device_bytes_for_a_helper = 2 * gibi;

/// A candidate this slow may take far too long at the next size.
constexpr double slowest_larger_run_s = 20e-3;

std::string candidate_key(const Request& request) {
  const Choice& choice = request.choice;
  return fmt::format("{} {} {} {} {} {}", request.job.string(), choice.variant, choice.candidate,
                     name_of(choice.precision), format_range(choice.local), choice.extra_options);
}

/// Throws a CaseFailure if the worker may be damaged.
Case run(WorkerProcess& worker, const Request& request, double timeout_s) {
  Case outcome = worker.ask({{"do", "run"}, {"request", request}}, timeout_s);
  if (is_failure(outcome.status)) throw CaseFailure(outcome.status, outcome.reason);
  return outcome;
}

/// Runs the smallest of the built-in kernels on so many words.
Request copy_request(std::int64_t words) {
  return {.job = "probes/link",
          .choice = {.variant = "default", .n = words, .overrides = {{"group", 1}}},
          .purpose = Purpose::trial,
          .rule = {.max_samples = 0}};
}

/// Hands out builds to threads. Each drives one helper at a time: an extra worker on one device,
/// which leaves what it compiles in the cache of the device's own worker.
class Crew {
 public:
  Crew(std::vector<BuildQueue>& queues, double timeout_s)
      : queues_(queues), timeout_s_(timeout_s) {}

  void make_first_runs(int threads) {
    share_out(&EarlyBuild::first_runs, threads, [&](WorkerProcess& helper, BuildQueue& queue) {
      // The compiler's own start is no program's cost. The option keeps this out of the cache.
      Request first = copy_request(1);
      first.choice.extra_options = fmt::format("-DHELPER={}", helpers_started_++);
      run(helper, first, timeout_s_);
      while (const EarlyBuild* build = take(queue)) {
        for (const Request& request : build->first_runs) {
          Case outcome = run(helper, request, timeout_s_);
          // What a very long first run cost is known only after a second.
          if (outcome.first_run_s == 0)
            outcome.first_run_s = run(helper, request, timeout_s_).first_run_s;
          const std::scoped_lock lock(mutex_);
          queue.cold_starts.note(request, outcome);
        }
      }
    });
  }

  void make_larger_runs(int threads) {
    share_out(&EarlyBuild::larger_runs, threads, [&](WorkerProcess& helper, BuildQueue& queue) {
      while (const EarlyBuild* build = take(queue)) {
        for (const Request& request : build->larger_runs) {
          const Case outcome = run(helper, request, timeout_s_);
          if (!outcome.kernel || outcome.kernel->median_s > slowest_larger_run_s) break;
        }
      }
    });
  }

  /// Has the device's own worker fetch each program from the cache, and pin its memory for copies.
  void load_programs(BuildQueue& queue) {
    attempt(queue, [&] {
      for (const EarlyBuild& build : queue.builds)
        run(*queue.own_worker, build.first_runs.front(), timeout_s_);
      if (queue.found.device.type != DeviceType::cpu)
        run(*queue.own_worker, copy_request(4 * mebi), timeout_s_);
    });
  }

 private:
  using Shift = std::function<void(WorkerProcess& helper, BuildQueue& queue)>;

  /// Works through the builds that have any such `runs`.
  void share_out(std::vector<Request> EarlyBuild::*runs, int threads, const Shift& shift) {
    for (const BuildQueue& queue : queues_) {
      const std::scoped_lock lock(mutex_);
      Progress& progress = progress_[&queue] = {};
      for (const EarlyBuild& build : queue.builds) {
        if (!queue.has_failed && !(build.*runs).empty()) progress.waiting.push(&build);
      }
    }
    const auto work = [&] {
      while (BuildQueue* queue = join_busiest_queue()) {
        attempt(*queue, [&] {
          WorkerProcess helper(queue->environment);
          helper.ask({{"do", "open"}, {"index", queue->found.index}}, timeout_s_);
          shift(helper, *queue);
        });
      }
    };
    std::vector<std::future<void>> working(threads);
    for (auto& thread : working) thread = std::async(std::launch::async, work);
    for (auto& thread : working) thread.get();
  }

  void attempt(BuildQueue& queue, const std::function<void()>& work) {
    try {
      work();
    } catch (const CaseFailure&) {
      const std::scoped_lock lock(mutex_);
      queue.has_failed = true;
      progress_[&queue].waiting = {};
    }
  }

  /// Null if no queue has enough left for one more helper.
  BuildQueue* join_busiest_queue() {
    const std::scoped_lock lock(mutex_);
    const auto share = [&](const BuildQueue& queue) {
      const Progress& progress = progress_[&queue];
      const std::int64_t helpers = progress.helpers + 1;
      const double builds = 1.0 * progress.waiting.size() / helpers;
      const bool has_room =
          helpers == 1 || helpers * device_bytes_for_a_helper <= queue.found.device.memory_bytes;
      const double least = progress.has_begun ? builds_worth_a_helper : 1;
      return has_room && builds >= least ? builds : 0;
    };
    BuildQueue& busiest = *std::ranges::max_element(queues_, {}, share);
    if (share(busiest) == 0) return nullptr;
    ++progress_[&busiest].helpers;
    return &busiest;
  }

  /// Null once the queue is empty.
  const EarlyBuild* take(const BuildQueue& queue) {
    const std::scoped_lock lock(mutex_);
    Progress& progress = progress_[&queue];
    progress.has_begun = true;
    if (progress.waiting.empty()) return nullptr;
    const EarlyBuild* build = progress.waiting.front();
    progress.waiting.pop();
    return build;
  }

  struct Progress {
    std::queue<const EarlyBuild*> waiting;
    int helpers = 0;
    bool has_begun = false;
  };

  std::vector<BuildQueue>& queues_;
  double timeout_s_;
  std::atomic<int> helpers_started_ = 0;
  std::mutex mutex_;
  std::map<const BuildQueue*, Progress> progress_;
};

}  // namespace

int default_parallel_builds() {
  // Two threads of one core would slow each other's builds, which are timed.
  const std::int64_t by_cores = usable_cpus() / 2;
  return static_cast<int>(
      std::clamp<std::int64_t>(std::min(by_cores, usable_memory_bytes() / (2 * gibi)), 1, 12));
}

void ColdStarts::note(const Request& request, const Case& cold) {
  by_candidate_[candidate_key(request)] = {cold.build_s, cold.first_run_s};
  double& slowest_s = slowest_builds_s_[cold.source_hash];
  slowest_s = std::max(slowest_s, cold.build_s);
}

void ColdStarts::apply(const Request& request, Case& measured) const {
  if (measured.status != Status::ok) return;
  if (const auto own = by_candidate_.find(candidate_key(request)); own != by_candidate_.end()) {
    measured.build_s = std::max(measured.build_s, own->second.build_s);
    measured.first_run_s = std::max(measured.first_run_s, own->second.first_run_s);
  } else if (slowest_builds_s_.contains(measured.source_hash)) {
    // It may share its program with a candidate that was built early.
    measured.build_s = std::max(measured.build_s, slowest_builds_s_.at(measured.source_hash));
  }
}

void build_side_by_side(std::vector<BuildQueue>& queues, int helpers, double timeout_s) {
  Crew crew(queues, timeout_s);
  crew.make_first_runs(helpers);

  // Nothing from here on is timed, so it may crowd the cores.
  std::vector<std::future<void>> loading;
  for (BuildQueue& queue : queues) {
    if (queue.has_failed) continue;
    queue.own_worker->resume();
    loading.push_back(std::async(std::launch::async, &Crew::load_programs, &crew, std::ref(queue)));
  }
  crew.make_larger_runs(helpers);
  for (auto& thread : loading) thread.get();
}

}  // namespace clcompare
