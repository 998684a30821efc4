#include "plan/probe.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clcompare {

ProbeFailure::ProbeFailure(const Case& failed)
    : std::runtime_error(name_of(failed.status) + std::string(": ") + failed.reason),
      status(failed.status) {}

std::int64_t Prober::compute_units() const {
  return std::max<std::int64_t>(device.compute_units, 1);
}

std::int64_t Prober::wide_group() const {
  return std::bit_floor(std::clamp<std::uint64_t>(device.max_work_group, 1, 256));
}

double Prober::launch_s() const {
  if (device.type == DeviceType::native) return 0.5e-3;
  return is_cpu() ? 2e-3 : 10e-3;
}

Task Prober::task(std::int64_t size, std::map<std::string, std::int64_t> overrides,
                  Effort effort) const {
  const double budget_s = (effort == Effort::roof ? 0.12 : 0.02) / (quick ? 2 : 1);
  // The run that validates a case has warmed it up. Naming the candidate spares a trial run.
  return {.size = size,
          .rule = {.warm_up_s = 0,
                   .tightness = 0.001,
                   .budget_s = budget_s,
                   .ceiling_s = 2 * longest_probe_s,
                   .min_samples = quick ? 2 : 3},
          .tuning = Tuning{},
          .kernel_only = true,
          .overrides = std::move(overrides)};
}

Case Prober::run(const Job& job, Task task) const {
  if (task.variant.empty()) task.variant = job.variants.front().name;
  Case measured = bench.measure(job, device, task);
  if (measured.status != Status::ok) throw ProbeFailure(measured);
  return measured;
}

double fastest_s(const Case& measured) { return std::ranges::min(measured.kernel->samples_s); }

Case grow_to(double target_s, std::int64_t& amount, std::int64_t most,
             const std::function<Case(std::int64_t amount)>& measure) {
  for (;;) {
    Case measured = measure(amount);
    const double factor = target_s / fastest_s(measured);
    if (factor < 3 || amount >= most) return measured;
    amount = std::llround(std::min<double>(amount * factor, most));
  }
}

}  // namespace clcompare
