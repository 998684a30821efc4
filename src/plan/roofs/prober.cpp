#include "plan/roofs/prober.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/core/text.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

/// A note has one line, and like all of a result no folders, which a compiler's log may name.
std::string in_brief(const std::string& reason) {
  auto lines = split(reason, '\n');
  lines.resize(std::min<std::size_t>(lines.size(), 3));
  auto words = split(join(lines, " "), ' ');
  for (std::string& word : words) {
    const auto first = word.find('/');
    if (first != std::string::npos) word.erase(first, word.rfind('/') + 1 - first);
  }
  return join(words, " ");
}

std::string describe_probe_failure(const Case& failed) {
  if (failed.status == Status::unsupported) return failed.reason;
  return fmt::format("its probe's status was {}: {}", name_of(failed.status),
                     in_brief(failed.reason));
}

}  // namespace

ProbeFailure::ProbeFailure(const Case& failed)
    : std::runtime_error(describe_probe_failure(failed)), status(failed.status) {
  for (const LaunchShape& launch : failed.launches) {
    const std::int64_t items = items_in(launch.local);
    if (launch.max_work_group && items > *launch.max_work_group)
      exceeded_group_limit = launch.max_work_group;
  }
}

ProbeFailure::ProbeFailure(const std::string& lack) : std::runtime_error(lack) {}

std::int64_t Prober::compute_units() const {
  return std::max<std::int64_t>(device.compute_units, 1);
}

std::int64_t Prober::wide_group() const {
  return std::bit_floor(std::clamp<std::uint64_t>(group_limit, 1, 256));
}

double Prober::launch_s(Effort effort) const {
  if (is_native()) return 0.5e-3;
  if (is_cpu()) return 2e-3;
  return effort == Effort::roof ? 6e-3 : 2e-3;
}

Task Prober::task(std::int64_t size, Params params, Effort effort) const {
  // A GPU has no other programs to wait out.
  const double roof_budget_s = is_cpu() ? 0.06 : 0.04;
  double budget_s = effort == Effort::roof ? roof_budget_s : 0.012;
  if (effort == Effort::second_look) budget_s = 0.15;
  if (quick) budget_s /= 2;
  const bool is_sizing = effort == Effort::sizing;
  // The run that validates a case has warmed it up. Naming the candidate spares a trial run.
  // Data that is uploaded once does not repay the pinning of its pages.
  return {.size = size,
          .transfer = Transfer::pageable,
          .rule = {.warm_up_s = 0,
                   .tightness = 0.001,
                   .budget_s = is_sizing ? 0 : budget_s,
                   .ceiling_s = 2 * longest_probe_s,
                   .min_samples = quick || is_sizing ? 2 : 3},
          .tuning = Tuning{},
          .kernel_only = true,
          .overrides = std::move(params)};
}

Case Prober::run(const Job& job, Task task) const {
  if (task.variant.empty()) task.variant = job.variants.front().name;
  if (is_native() && !native_variant_for(job, task.variant))
    throw ProbeFailure("only OpenCL devices have this probe");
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
