#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "clcompare/core/cpu_time.hpp"
#include "clcompare/core/stopwatch.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/measure/measure_case.hpp"

namespace clcompare {
namespace {

/// Reading the clock takes about 25 ns, which is lost in a sample this long.
constexpr double shortest_sample_s = 20e-6;

/// From here on, what the caches hold does not change a kernel's time.
constexpr double long_kernel_s = 20e-3;

/// An event costs up to about 10 µs, which is lost in a launch this long.
constexpr double long_launch_s = 2e-3;

/// Reading the processor time takes tens of microseconds, which a run this long does not feel.
constexpr double metered_run_s = 1e-3;

bool are_events_free(const Subject& subject, double kernel_s) {
  return kernel_s >= long_launch_s * std::ssize(subject.instance.dispatches);
}

/// Whether a profiled run between copies takes as long as a plain one on resident data.
bool is_long(const Subject& subject, double kernel_s) {
  return kernel_s >= long_kernel_s && are_events_free(subject, kernel_s);
}

/// Whether three phases in a row stand for a round trip. In a long one the two waits between them
/// are lost, unless they keep slices from overlapping or many launches from being queued early.
bool is_a_fair_round_trip(const Subject& subject, const SamplingRule& rule, double phases_s) {
  constexpr double two_waits_s = 50e-6;
  return subject.transfer != Transfer::overlapped && are_events_free(subject, phases_s) &&
         phases_s >= std::min(long_kernel_s, two_waits_s / rule.tightness);
}

/// Counts the cores that a CPU's kernels keep busy: during the samples if they are long, and
/// otherwise after them.
class CoreCount {
 public:
  explicit CoreCount(const Subject& subject) : subject_(subject) {}

  /// `run` runs the kernels and gives their time.
  template <typename Run>
  double during(double expected_s, Run run) {
    if (!subject_.runs_on_host || expected_s < metered_run_s) return run();
    double elapsed_s = 0;
    meter_.measure([&] { elapsed_s = run(); });
    return elapsed_s;
  }

  void record(Case& measured) {
    if (!subject_.runs_on_host) return;
    if (!meter_.cores()) {
      const bool may_repeat = std::ranges::none_of(subject_.instance.buffers, needs_restoring);
      subject_.execution.restore();
      meter_.measure([&] {
        const Stopwatch watch;
        do subject_.execution.kernel();
        while (may_repeat && watch.elapsed_s() < metered_run_s / 2);
      });
    }
    measured.cores_used = meter_.cores();
  }

 private:
  const Subject& subject_;
  CoreMeter meter_;
};

double time_batch(Execution& execution, std::int64_t batch) {
  const Stopwatch watch;
  for (std::int64_t i = 0; i < batch; ++i) {
    execution.kernel();
    asm volatile("" : : : "memory");  // Each call's writes count as used.
  }
  return watch.elapsed_s() / batch;
}

/// How many native calls to time together. Data that a call changes rules batches out.
std::int64_t choose_batch(const Subject& subject) {
  if (subject.run_s > long_kernel_s) return 1;
  if (std::ranges::any_of(subject.instance.buffers, needs_restoring)) return 1;
  std::int64_t batch = 1;
  const auto is_short = [&] {
    subject.heartbeat(Step::running);
    return time_batch(subject.execution, batch) * batch < shortest_sample_s;
  };
  // A second look keeps one cold or interrupted call from ending the search.
  for (int long_looks = 0; long_looks < 2; ++long_looks) {
    while (is_short()) batch *= 2;
  }
  return batch;
}

/// A run that outlasts the warm-up has had its warm-up: the validation run.
SamplingRule for_runs_of(double run_s, SamplingRule rule) {
  if (run_s > std::max(rule.warm_up_s, long_kernel_s)) rule.warm_up_s = 0;
  return rule;
}

/// For runs on resident data. A CPU's large cache takes about a dozen passes to settle on data that
/// it can barely hold, and meanwhile a run's time can halve.
SamplingRule for_settled_runs(const Subject& subject, double run_s, SamplingRule rule) {
  constexpr double settling_runs = 12;
  constexpr std::size_t least_settling_bytes = 64 * mebi;
  if (subject.runs_on_host && rule.warm_up_s > 0 &&
      data_bytes(subject.instance) >= least_settling_bytes)
    rule.warm_up_s = std::max(rule.warm_up_s, std::min(settling_runs * run_s, long_kernel_s));
  return for_runs_of(run_s, rule);
}

/// The events' times of a case's profiled runs.
class Profile {
 public:
  /// Runs the kernels, and gives their time by the host's clock.
  double run(Execution& execution) {
    const Stopwatch watch;
    const auto launches_s = execution.profiled_kernel();
    const double host_s = watch.elapsed_s();
    const double device_s = std::accumulate(launches_s.begin(), launches_s.end(), 0.0);
    // The events lie within the host's wait; the margin is for their resolution.
    last_device_s_ = device_s <= 1.02 * host_s + 2e-6 ? device_s : 0;
    launch_samples_s_.resize(launches_s.size());
    for (std::size_t i = 0; i < launches_s.size(); ++i)
      launch_samples_s_[i].push_back(launches_s[i]);
    return host_s;
  }

  /// 0 if there are no events to trust.
  double last_device_s() const { return last_device_s_; }

  /// Keeps the events' times only if every sample had one, and they account for a long wait.
  void record(const Timing& device, std::size_t launches, Case& measured) const {
    const double overheads_s = 2e-3 + 200e-6 * launches;
    if (std::ranges::min(device.samples_s) <= 0 ||
        2 * device.median_s + overheads_s < measured.kernel->median_s) {
      return;
    }
    measured.kernel_device = device;
    for (std::size_t i = 0; i < launch_samples_s_.size(); ++i)
      measured.launches.at(i).time_s = median(launch_samples_s_[i]);
    fit_launch_times(measured);
  }

 private:
  double last_device_s_ = 0;
  std::vector<std::vector<double>> launch_samples_s_;
};

void time_native(const Subject& subject, const SamplingRule& rule, Case& measured) {
  const auto batch = choose_batch(subject);
  CoreCount cores(subject);
  double last_s = subject.run_s;
  const auto timings = sample(for_settled_runs(subject, subject.run_s, rule), [&] {
    subject.heartbeat(Step::running);
    subject.execution.restore();
    last_s = cores.during(last_s, [&] { return time_batch(subject.execution, batch); });
    return std::vector{last_s};
  });
  measured.kernel = timings[0];
  measured.kernel->batch = batch;
  measured.total = measured.kernel;
  cores.record(measured);
}

/// Profiling slows each launch, which a real program does not pay for. So the events come from
/// runs of their own, between the timed ones.
void time_and_profile(const Subject& subject, const SamplingRule& rule, Case& measured) {
  const double expected_s = measured.kernel->median_s;
  Profile profile;
  CoreCount cores(subject);
  const auto timings = sample(for_settled_runs(subject, expected_s, rule), [&] {
    subject.heartbeat(Step::running);
    subject.execution.restore();
    profile.run(subject.execution);
    subject.heartbeat(Step::running);
    subject.execution.restore();
    const double kernel_s = cores.during(
        expected_s, [&] { return seconds_taken([&] { subject.execution.kernel(); }); });
    return std::vector{kernel_s, profile.last_device_s()};
  });
  measured.kernel = timings[0];
  profile.record(timings[1], subject.instance.dispatches.size(), measured);
  cores.record(measured);
}

/// Leaves a mapped output unread, since to copy it out would empty the caches for the next run.
double time_unread_round_trip(const Subject& subject) {
  subject.heartbeat(Step::running);
  subject.execution.before_upload();
  return seconds_taken([&] { subject.execution.round_trip(); });
}

}  // namespace

double time_one_run(const Subject& subject, double expected_s) {
  subject.heartbeat(Step::running);
  subject.execution.watch_launches(are_events_free(subject, expected_s));
  subject.execution.restore();
  return seconds_taken([&] { subject.execution.kernel(); });
}

double time_round_trip(const Subject& subject) {
  const double elapsed_s = time_unread_round_trip(subject);
  subject.execution.after_readback();
  return elapsed_s;
}

Timing check_and_time_round_trips(const Subject& subject, SamplingRule rule) {
  const double checked_s = validate(subject);
  subject.execution.watch_launches(are_events_free(subject, checked_s));
  rule.budget_s /= 2;
  rule.patience_s = rule.budget_s;
  // A long run needs no warm-up, so the one that was checked is the first sample.
  bool has_sample = checked_s > rule.warm_up_s && is_long(subject, checked_s);
  const auto timings = sample(for_settled_runs(subject, checked_s, rule), [&] {
    return std::vector{std::exchange(has_sample, false) ? checked_s
                                                        : time_unread_round_trip(subject)};
  });
  subject.execution.after_readback();
  subject.heartbeat(Step::preparing);
  if (const auto mismatch = subject.reference.judge(subject.data.outputs))
    throw MismatchFailure("the output changes from run to run: " + *mismatch);
  return timings.front();
}

void time_kernel(const Subject& subject, const SamplingRule& rule, Case& measured) {
  if (subject.transfer == Transfer::none) return time_native(subject, rule, measured);
  double last_s = 0;
  const auto take = [&] { return std::vector{last_s = time_one_run(subject, last_s)}; };
  measured.kernel = sample(for_runs_of(subject.run_s, rule), take).front();
}

void time_phases(const Subject& subject, const SamplingRule& rule, Case& measured) {
  if (subject.transfer == Transfer::none) return time_native(subject, rule, measured);
  auto& execution = subject.execution;
  Profile profile;
  CoreCount cores(subject);
  const bool may_be_long = is_long(subject, subject.run_s);
  const auto run_kernels = [&] {
    if (!may_be_long) return seconds_taken([&] { execution.kernel(); });
    return cores.during(subject.run_s, [&] { return profile.run(execution); });
  };
  execution.watch_launches(false);
  const auto timings = sample(for_runs_of(subject.run_s, rule), [&] {
    subject.heartbeat(Step::running);
    execution.before_upload();
    const double to_device_s = seconds_taken([&] { execution.to_device(); });
    const double kernel_s = run_kernels();
    const double readback_s = seconds_taken([&] { execution.readback(); });
    execution.watch_launches(are_events_free(subject, kernel_s));
    double total_s = to_device_s + kernel_s + readback_s;
    if (!is_a_fair_round_trip(subject, rule, total_s)) total_s = time_unread_round_trip(subject);
    return std::vector{measured.to_device_copies == 0 ? 0 : to_device_s, kernel_s,
                       profile.last_device_s(), measured.readback_copies == 0 ? 0 : readback_s,
                       total_s};
  });
  execution.after_readback();
  measured.to_device = timings[0];
  measured.kernel = timings[1];
  measured.readback = timings[3];
  measured.total = timings[4];

  if (may_be_long && is_long(subject, measured.kernel->median_s)) {
    profile.record(timings[2], subject.instance.dispatches.size(), measured);
    cores.record(measured);
  } else {
    // A short kernel also runs faster back to back, which is what resident data allows.
    time_and_profile(subject, rule, measured);
  }
}

}  // namespace clcompare
