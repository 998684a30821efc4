#include "worker/early_builds.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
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

/// A GPU's driver makes its contexts one after another.
constexpr int most_helpers_on_a_gpu = 8;

/// A candidate this slow is likely to lose, and then to meet no larger size.
constexpr double slowest_larger_run_s = 1.5e-3;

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
  Crew(std::vector<BuildQueue>& queues, double timeout_s) : queues_(queues), timeout_s_(timeout_s) {
    for (const BuildQueue& queue : queues) {
      for (const EarlyBuild& build : queue.builds) progress_[&queue].waiting.push(&build);
    }
  }

  /// Drives helpers until no queue needs another.
  void build() {
    while (BuildQueue* queue = join_busiest_queue()) {
      attempt(*queue, [&] {
        WorkerProcess helper(queue->environment);
        helper.ask({{"do", "open"}, {"index", queue->found.index}}, timeout_s_);
        start_compiler(helper);
        std::vector<const EarlyBuild*> own_builds;
        while (const EarlyBuild* next = take_waiting(*queue)) {
          make_first_runs(helper, *queue, *next);
          own_builds.push_back(next);
        }
        // These come last, since they are not timed and nothing waits for them.
        for (const EarlyBuild* own : own_builds) make_larger_runs(helper, *own);
      });
    }
  }

  /// Has the device's own worker pin its memory for copies, and fetch each program from the cache
  /// as soon as it is there. That takes PoCL a third as long as a build.
  void load(BuildQueue& queue) {
    attempt(queue, [&] {
      WorkerProcess& worker = *queue.own_worker;
      worker.resume();
      if (queue.found.device.type == DeviceType::cpu) {
        start_compiler(worker);
      } else {
        run(worker, copy_request(4 * mebi), timeout_s_);
      }
      for (std::size_t loaded = 0; loaded < queue.builds.size(); ++loaded) {
        const EarlyBuild* next = await_cached(queue);
        if (next == nullptr) return;
        run(worker, next->first_runs.front(), timeout_s_);
      }
    });
  }

 private:
  /// The compiler's own start is no program's cost. The option keeps this out of the cache.
  void start_compiler(WorkerProcess& worker) {
    Request request = copy_request(1);
    request.choice.extra_options = fmt::format("-DHELPER={}", compilers_started_++);
    run(worker, request, timeout_s_);
  }

  void make_first_runs(WorkerProcess& helper, BuildQueue& queue, const EarlyBuild& build) {
    for (const Request& request : build.first_runs) {
      Case outcome = run(helper, request, timeout_s_);
      // What a very long first run cost is known only after a second.
      if (outcome.first_run_s == 0)
        outcome.first_run_s = run(helper, request, timeout_s_).first_run_s;
      const std::scoped_lock lock(mutex_);
      queue.cold_starts.note(request, outcome);
      if (&request == &build.first_runs.front()) progress_[&queue].cached.push(&build);
      changed_.notify_all();
    }
  }

  void make_larger_runs(WorkerProcess& helper, const EarlyBuild& build) const {
    for (const Request& request : build.larger_runs) {
      const Case outcome = run(helper, request, timeout_s_);
      if (!outcome.kernel || outcome.kernel->median_s > slowest_larger_run_s) return;
    }
  }

  void attempt(BuildQueue& queue, const std::function<void()>& work) {
    const auto end_queue = [&] {
      const std::scoped_lock lock(mutex_);
      queue.has_failed = true;
      progress_[&queue].waiting = {};
      changed_.notify_all();
    };
    try {
      work();
    } catch (const CaseFailure&) {
      end_queue();
    } catch (...) {
      // No thread is to wait for what this one would have built.
      has_thrown_ = true;
      end_queue();
      throw;
    }
  }

  /// Null if no queue has enough left for one more helper.
  BuildQueue* join_busiest_queue() {
    const std::scoped_lock lock(mutex_);
    const auto need = [&](const BuildQueue& queue) {
      const Progress& progress = progress_[&queue];
      const Device& device = queue.found.device;
      const bool is_cpu = device.type == DeviceType::cpu;
      const std::int64_t helpers = progress.helpers + 1;
      const double builds = 1.0 * progress.waiting.size() / helpers;
      const bool has_room =
          helpers == 1 || (helpers * device_bytes_for_a_helper <= device.memory_bytes &&
                           (is_cpu || helpers <= most_helpers_on_a_gpu));
      const double least = progress.has_begun ? builds_worth_a_helper : 1;
      // A driver for a CPU compiles again at each first launch, which doubles its work.
      return has_room && builds >= least ? builds * (is_cpu ? 2 : 1) : 0;
    };
    BuildQueue& busiest = *std::ranges::max_element(queues_, {}, need);
    if (need(busiest) == 0) return nullptr;
    ++progress_[&busiest].helpers;
    return &busiest;
  }

  static const EarlyBuild* take_first(std::queue<const EarlyBuild*>& builds) {
    if (builds.empty()) return nullptr;
    const EarlyBuild* first = builds.front();
    builds.pop();
    return first;
  }

  /// Null once the queue is empty.
  const EarlyBuild* take_waiting(const BuildQueue& queue) {
    const std::scoped_lock lock(mutex_);
    progress_[&queue].has_begun = true;
    return take_first(progress_[&queue].waiting);
  }

  /// Null if no more will come.
  const EarlyBuild* await_cached(const BuildQueue& queue) {
    std::unique_lock lock(mutex_);
    auto& cached = progress_[&queue].cached;
    changed_.wait(lock, [&] { return !cached.empty() || queue.has_failed || has_thrown_; });
    return queue.has_failed ? nullptr : take_first(cached);
  }

  struct Progress {
    std::queue<const EarlyBuild*> waiting;
    std::queue<const EarlyBuild*> cached;  ///< and not yet in the device's own worker
    int helpers = 0;
    bool has_begun = false;
  };

  std::vector<BuildQueue>& queues_;
  double timeout_s_;
  std::atomic<int> compilers_started_ = 0;
  std::atomic<bool> has_thrown_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<const BuildQueue*, Progress> progress_;
};

}  // namespace

int default_parallel_builds() {
  // Two threads of one core would slow each other's builds, which are timed. The devices' own
  // workers need some cores too.
  const auto cores = std::min<std::int64_t>(usable_cpus(), std::ssize(first_cpu_of_each_core()));
  const auto by_cores = std::max<std::int64_t>(usable_cpus() / 2, cores * 3 / 4);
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
  std::vector<std::future<void>> working(helpers);
  for (auto& thread : working) thread = std::async(std::launch::async, &Crew::build, &crew);
  for (BuildQueue& queue : queues)
    working.push_back(std::async(std::launch::async, &Crew::load, &crew, std::ref(queue)));
  for (auto& thread : working) thread.get();
}

}  // namespace clcompare
