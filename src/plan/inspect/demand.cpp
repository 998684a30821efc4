#include "clcompare/plan/demand.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/plan/inspect.hpp"

namespace clcompare {
namespace {

/// The passes of a loop with `until` that the inspections stand for, and at least one.
std::int64_t counted_passes(const Instance& instance, const std::vector<Inspection>& inspections) {
  const auto& bounds = instance.loop->bounds;
  std::size_t launches = 0;
  for (const Inspection& inspection : inspections) launches += inspection.sample.of_launches;
  const std::size_t after_loop = instance.dispatches.size() - bounds.back();
  return std::max<std::int64_t>(1, std::ranges::count_if(bounds, [&](std::size_t end) {
                                     return end + after_loop <= launches;
                                   }) - 1);
}

/// A [work] that is far above the count holds what a cache serves or a compiler drops, and would
/// raise the least time above the true one.
double declared_or_counted(double declared, double counted) {
  return declared > 0 && declared <= 2 * counted ? declared : counted;
}

/// The copies and launches of a job, and the work that it declares.
Demand declared_demand(const Job& job, const Choice& choice) {
  const Instance instance = instantiate(job, choice);
  Demand demand{.workload = job.name,
                .size = instance.n,
                .precision = instance.precision,
                .bytes = instance.bytes.value_or(0),
                .flops = instance.flops.value_or(0),
                .launches = std::ssize(instance.dispatches),
                .guesses = job.guesses};
  for (const Buffer& buffer : instance.buffers) {
    const double bytes = size_bytes(buffer);
    if (buffer.shared) demand.working_set_bytes += bytes;
    if (is_uploaded(buffer)) {
      demand.to_device_bytes += bytes;
      ++demand.to_device_copies;
    }
    if (is_read_back(buffer)) {
      demand.readback_bytes += bytes;
      ++demand.readback_copies;
    }
  }
  if (ends_on_data(instance) || choice.passes)
    demand.waits = std::max<std::int64_t>(1, instance.names.at("passes"));
  return demand;
}

/// The same with what the simulator counts, which [work] cannot tell: costly functions, integer
/// arithmetic, scattered accesses, and the passes of a loop with `until`. If the simulator cannot,
/// `why_not` says so in a sentence, and the demand has unknown work.
Demand counted_demand(const Job& job, Choice choice, Workers& workers, std::string& why_not) {
  std::vector<Inspection> kernels;
  try {
    kernels = inspect_task(
        job, {.variant = choice.variant, .size = choice.n, .precision = choice.precision}, workers);
  } catch (const NoSimulatorError& error) {
    why_not = as_opening(error.what()) + ".";
  }
  for (const Inspection& kernel : kernels) why_not = describe_doubt(kernel).value_or(why_not);
  const auto work = counted_work(kernels);
  if (const Instance whole = instantiate(job, choice); ends_on_data(whole))
    choice.passes = work ? counted_passes(whole, kernels) : 1;
  Demand demand = declared_demand(job, choice);
  demand.has_unknown_work = !work;
  if (!work) return demand;
  demand.flops = declared_or_counted(demand.flops, work->flops);
  demand.bytes = declared_or_counted(demand.bytes, work->bytes);
  demand.kernels = std::move(kernels);
  return demand;
}

}  // namespace

JobDemand demand_of_job(const Job& job, const Choice& choice, const GivenWork& given,
                        double timeout_s) {
  // A built-in's [work] is known to be whole, and given flops stand for all of a kernel's
  // arithmetic.
  if (job.built_in || given.flops) {
    const Instance instance = instantiate(job, choice);
    if (instance.bytes && !instance.flops && !given.flops) {
      throw InputError(
          "the arithmetic of " + job.name +
          " depends on its data; give --flops, such as the `flops` of a case in a saved result");
    }
    return {.demand = declared_demand(job, choice), .assumes_all_passes = ends_on_data(instance)};
  }
  Workers workers(timeout_s);
  std::string why_not;
  const Demand demand = counted_demand(job, choice, workers, why_not);
  if (!demand.has_unknown_work) return {demand};
  if (demand.bytes <= 0 && demand.flops <= 0 && !given.bytes) {
    throw InputError(fmt::format("{} counts no work under [work]. {} Give --bytes or --flops.",
                                 job.name, why_not));
  }
  return {demand, why_not + " So the kernels may do far more than is counted here."};
}

}  // namespace clcompare
