#include "plan/fix/proposals.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/kernel_cost.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/diagnosis/tried_cures.hpp"
#include "clcompare/measure/failure.hpp"
#include "plan/bench/kernel_changes.hpp"
#include "plan/fix/launch_changes.hpp"
#include "plan/inspect/inspector.hpp"

namespace clcompare {
namespace {

std::vector<Dispatch> launches_of_kernel(const Instance& instance, const std::string& kernel) {
  std::vector<Dispatch> own;
  std::ranges::copy_if(instance.dispatches, std::back_inserter(own), [&](const Dispatch& one) {
    return instance.launches[one.launch].kernel == kernel;
  });
  return own;
}

std::optional<std::int64_t> integer_in(const Argument& argument) {
  const auto* scalar = std::get_if<ScalarArgument>(&argument);
  if (scalar == nullptr || !scalar->type || scalar->type->lanes != 1 ||
      is_floating(scalar->type->scalar))
    return std::nullopt;
  const long double value = load_scalar(scalar->type->scalar, scalar->bytes.data());
  return value > INT64_MAX ? std::nullopt : std::optional(static_cast<std::int64_t>(value));
}

/// Over all sizes, so that an argument which follows n is not taken for a constant.
std::vector<ArgumentFacts> argument_facts(const std::vector<Instance>& instances,
                                          const std::string& kernel) {
  std::vector<ArgumentFacts> all;
  for (const Instance& instance : instances) {
    for (const Dispatch& dispatch : launches_of_kernel(instance, kernel)) {
      for (std::size_t i = 0; i < dispatch.arguments.size(); ++i) {
        const Argument& argument = dispatch.arguments[i];
        if (i == all.size()) all.push_back({integer_in(argument)});
        ArgumentFacts& facts = all[i];
        if (facts.fixed_value != integer_in(argument)) facts.fixed_value.reset();
        if (const auto* local = std::get_if<LocalArgument>(&argument))
          facts.bytes = std::max(facts.bytes.value_or(0), local->size_bytes);
        const auto* buffer = std::get_if<BufferArgument>(&argument);
        if (buffer == nullptr) continue;
        facts.bytes = std::max<std::int64_t>(facts.bytes.value_or(0),
                                             size_bytes(instance.buffers[buffer->storage]));
        facts.shares_buffer |= std::ranges::count(dispatch.arguments, argument) > 1;
      }
    }
  }
  return all;
}

/// The share of the kernel's time that a rewrite's lines take.
double share_of_lines(const Rewrite& rewrite, const Inspection& counts, const KernelCost& cost) {
  constexpr double of_whole_kernel = 0.3;
  if (rewrite.lines.empty() || !(cost.seconds > 0)) return of_whole_kernel;
  const std::filesystem::path file = std::filesystem::path(rewrite.file).filename();
  double seconds = 0;
  for (std::size_t i = 0; i < counts.lines.size(); ++i) {
    const InspectedLine& line = counts.lines[i];
    if (std::filesystem::path(line.file).filename() == file &&
        std::ranges::count(rewrite.lines, line.line) > 0)
      seconds += cost.lines[i].seconds;
  }
  return seconds / cost.seconds;
}

void weigh_changes(const Device& device, const Inspection* counts,
                   std::vector<ProposedChange>& changes) {
  const KernelCost cost = counts == nullptr ? KernelCost() : cost_of(device, *counts);
  const auto found =
      counts == nullptr ? std::vector<OpenEnum<FindingCode>>() : causes_in_counts(device, *counts);
  for (ProposedChange& change : changes) {
    const Rewrite& rewrite = change.rewrite;
    if (!rewrite.edits.empty())
      change.promise = counts == nullptr ? 0.5 : share_of_lines(rewrite, *counts, cost);
    if (std::ranges::find_first_of(found, rewrite.cures) != found.end()) change.promise *= 4;
    if (rewrite.trades_accuracy) change.promise *= 0.7;
    change.identity = fmt::format("{} {} {} {}", rewrite.kind, rewrite.change, rewrite.file,
                                  fmt::join(rewrite.lines, ","));
  }
  std::ranges::stable_sort(changes, std::greater<>(), &ProposedChange::promise);
}

}  // namespace

KernelProposals propose_changes(Trials& trials, const Revision& base, const std::string& kernel,
                                const Inspection* counts, bool may_pad, Workers& workers) {
  const std::vector<Instance> instances = trials.all_instances_of(base.job);
  LaunchedKernel launched{base.job, trials.device(), kernel,
                          launches_of_kernel(instances[0], kernel), may_pad};
  if (launched.dispatches.empty()) return {};
  const Dispatch costliest = *std::ranges::max_element(
      launched.dispatches, {}, [](const Dispatch& one) { return items_in(one.global); });
  std::ranges::copy(launches_of_kernel(instances[1], kernel),
                    std::back_inserter(launched.dispatches));
  KernelProposals proposed{program_of(instances[0], costliest)};
  RewriteRequest request{.program = proposed.program,
                         .kernel = kernel,
                         .device_type = trials.device().type,
                         .local_memory_bytes = trials.device().local_memory_bytes,
                         .arguments = argument_facts(instances, kernel),
                         .global = costliest.global,
                         .local = costliest.local,
                         .checked_kernels = kernels_of(instances[0])};
  for (const auto& [path, file] : base.files) {
    if (!file.name.empty()) request.edited_files[file.name] = file.text.text();
  }
  Proposals proposals;
  try {
    proposals = workers.propose_rewrites(request);
  } catch (const CaseFailure& failure) {
    // The compiler's log would quote the source.
    proposed.why_no_rewrites = failure.status == Status::skipped ? failure.what()
                               : failure.status == Status::timed_out
                                   ? "The search for rewrites took too long; --timeout allows more."
                                   : "libclang cannot read the source.";
    proposals.traits.depends_on_groups = may_depend_on_groups(proposed.program);
  }

  std::vector<ProposedChange>& changes = proposed.changes;
  const bool may_regroup = !proposals.traits.depends_on_groups;
  for (Rewrite& rewrite : proposals.rewrites) {
    const auto file = base.files.find(path_in(proposed.program, rewrite.file));
    for (std::int64_t& line : rewrite.lines)
      line = file == base.files.end() ? line : file->second.text.original_line(line);
    const ProposedChange change{kernel, rewrite};
    if (rewrite.launch.swaps_dimensions && may_regroup) {
      if (const auto regrouped = with_unswapped_group(launched, change))
        changes.push_back(*regrouped);
    }
    changes.push_back(change);
  }
  if (may_regroup) std::ranges::copy(other_work_groups(launched), std::back_inserter(changes));
  const auto first_groups = launches_of_kernel(trials.instance_of(trials.job()), kernel);
  const auto has_range = [](const ProposedChange& one) { return changes_range(one.rewrite); };
  std::erase_if(changes, [&](const ProposedChange& change) {
    const bool only_regroups = change.rewrite.edits.empty() && !change.launch.local.empty();
    return only_regroups && change.launch.local == first_groups.front().local &&
           std::ranges::none_of(base.changes, has_range);
  });
  // The simulator does not round as a GPU's relaxed maths does, so it would miss what that leads
  // to.
  const bool may_relax =
      !proposals.traits.names_non_finite_values &&
      (runs_on_host(trials.device()) || !proposals.traits.is_steered_by_rounding);
  std::ranges::copy(other_build_options(kernel, proposed.program, may_relax),
                    std::back_inserter(changes));
  weigh_changes(trials.device(), counts, changes);
  return proposed;
}

}  // namespace clcompare
