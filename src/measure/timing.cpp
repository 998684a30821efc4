#include <algorithm>
#include <cmath>

#include "clcompare/core/stopwatch.hpp"
#include "clcompare/measure/measure_case.hpp"

namespace clcompare {
namespace {

/// Reading the clock takes about 25 ns, which is lost in a sample this long.
constexpr double shortest_sample_s = 20e-6;

/// From here on, neither profiling nor what the caches hold changes a kernel's time.
constexpr double long_kernel_s = 20e-3;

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

struct ProfiledRun {
  double host_s = 0;
  double device_s = 0;  ///< 0 if there are no events to trust
};

ProfiledRun run_profiled(Execution& execution) {
  const Stopwatch watch;
  const auto device_s = execution.profiled_kernel();
  const double host_s = watch.elapsed_s();
  // The events lie within the host's wait; the margin is for their resolution.
  const bool agrees = device_s && *device_s <= 1.02 * host_s + 2e-6;
  return {host_s, agrees ? *device_s : 0};
}

/// Keeps the events' times only if every sample had one, and they account for a long wait.
std::optional<Timing> if_trusted(const Timing& device, const Timing& host, std::size_t launches) {
  const double overheads_s = 2e-3 + 200e-6 * launches;
  const bool complete = std::ranges::min(device.samples_s) > 0;
  if (!complete || 2 * device.median_s + overheads_s < host.median_s) return std::nullopt;
  return device;
}

void time_native(const Subject& subject, const SamplingRule& rule, Case& measured) {
  const auto batch = choose_batch(subject);
  const auto timings = sample(for_runs_of(subject.run_s, rule), [&] {
    subject.heartbeat(Step::running);
    subject.execution.restore();
    return std::vector{time_batch(subject.execution, batch)};
  });
  measured.kernel = timings[0];
  measured.kernel->batch = batch;
  measured.total = measured.kernel;
}

}  // namespace

void time_kernel(const Subject& subject, const SamplingRule& rule, Case& measured) {
  if (subject.transfer == Transfer::none) return time_native(subject, rule, measured);
  auto& execution = subject.execution;
  const auto timings = sample(for_runs_of(subject.run_s, rule), [&] {
    subject.heartbeat(Step::running);
    execution.restore();
    auto run = run_profiled(execution);
    // Profiling costs some microseconds a launch, which a real program does not pay.
    if (run.host_s < long_kernel_s) {
      execution.restore();
      run.host_s = seconds_taken([&] { execution.kernel(); });
    }
    return std::vector{run.host_s, run.device_s};
  });
  measured.kernel = timings[0];
  measured.kernel_device = if_trusted(timings[1], timings[0], subject.instance.dispatches.size());
}

void time_phases(const Subject& subject, const SamplingRule& rule, Case& measured) {
  if (subject.transfer == Transfer::none) return time_native(subject, rule, measured);
  auto& execution = subject.execution;
  const auto start_run = [&] {
    subject.heartbeat(Step::running);
    execution.restore();
    execution.before_upload();
  };
  const auto timings = sample(for_runs_of(subject.run_s, rule), [&] {
    start_run();
    const double to_device_s = seconds_taken([&] { execution.to_device(); });
    const auto run = run_profiled(execution);
    const double readback_s = seconds_taken([&] { execution.readback(); });
    execution.after_readback();
    start_run();
    const double total_s = seconds_taken([&] { execution.round_trip(); });
    execution.after_readback();
    return std::vector{measured.to_device_copies == 0 ? 0 : to_device_s, run.host_s, run.device_s,
                       measured.readback_copies == 0 ? 0 : readback_s, total_s};
  });
  measured.to_device = timings[0];
  measured.kernel = timings[1];
  measured.kernel_device = if_trusted(timings[2], timings[1], subject.instance.dispatches.size());
  measured.readback = timings[3];
  measured.total = timings[4];

  // A short kernel runs faster back to back, which is what data that stays resident allows.
  if (measured.kernel->median_s < long_kernel_s) {
    auto resident = subject;
    resident.run_s = measured.kernel->median_s;
    time_kernel(resident, rule, measured);
  }
}

}  // namespace clcompare
