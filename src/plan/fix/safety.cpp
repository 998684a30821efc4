#include "plan/fix/safety.hpp"

#include <algorithm>

#include "clcompare/analysis/comparison.hpp"

namespace clcompare {
namespace {

bool has_like_fault(const Inspection& kernel, const KernelFault& fault) {
  return std::ranges::any_of(kernel.faults, [&](const KernelFault& other) {
    return other.kind == fault.kind && other.array == fault.array;
  });
}

/// The search for faults starts there.
bool has_run_last_group(const Inspection& kernel) {
  const auto& search = kernel.search;
  return search && search->groups > 0 && (!kernel.sample.lacks_data || search->small_launches > 0);
}

bool may_move_addresses(const Revision& revision, const std::string& kernel) {
  return std::ranges::any_of(revision.changes, [&](const ProposedChange& change) {
    return !only_changes_arithmetic(change) &&
           (change.kernel == kernel ||
            std::ranges::count(change.rewrite.other_kernels, kernel) > 0);
  });
}

}  // namespace

bool only_changes_arithmetic(const ProposedChange& change) {
  const auto is_of_arithmetic = [](FindingCode code) {
    return code == FindingCode::expensive_maths || code == FindingCode::fp64_penalty ||
           code == FindingCode::loop_overhead;
  };
  const Rewrite& rewrite = change.rewrite;
  return !changes_range(rewrite) && !change.launch.pads && !rewrite.adds_local_memory &&
         (rewrite.edits.empty() ||
          (!rewrite.cures.empty() && std::ranges::all_of(rewrite.cures, is_of_arithmetic)));
}

std::optional<std::string> doubt_from_simulation(const Revision& revision,
                                                 const std::vector<Inspection>& before,
                                                 const std::vector<Inspection>& after,
                                                 const Device& device) {
  const ProposedChange& change = revision.changes.back();
  for (const Inspection& kernel : after) {
    const auto old = std::ranges::find(before, kernel.kernel, &Inspection::kernel);
    if (old == before.end() || !kernel.problem.empty()) return "the simulator cannot run it";
    if (kernel.sample.is_cut_short && !old->sample.is_cut_short)
      return "in the simulator it does not come to an end";
    const bool is_changed = kernel.kernel == change.kernel;
    for (const KernelFault& fault : kernel.faults) {
      if (!has_like_fault(*old, fault)) return "the simulator finds a new " + name_of(fault.kind);
      if (fault.kind == FaultKind::out_of_bounds && may_move_addresses(revision, kernel.kernel))
        return "the kernel overruns as it is, which would hide a worse overrun";
    }
    // A rewrite is shown right from the code. That extra work-items stay idle shows only here.
    if (is_changed && change.launch.pads && !runs_on_host(device) && !has_run_last_group(kernel))
      return "the simulator could not show that the extra work-items stay idle";
  }
  return std::nullopt;
}

bool goes_astray(const std::vector<Inspection>& elsewhere, const std::vector<Inspection>& known,
                 const Device& device) {
  const bool is_on_gpu = !runs_on_host(device);
  return std::ranges::any_of(elsewhere, [&](const Inspection& kernel) {
    const auto old = std::ranges::find(known, kernel.kernel, &Inspection::kernel);
    const auto is_harmful = [&](const KernelFault& fault) {
      return old == known.end() || !has_like_fault(*old, fault) ||
             (is_on_gpu && fault.kind != FaultKind::data_race);
    };
    return std::ranges::any_of(kernel.faults, is_harmful) ||
           (is_on_gpu && (!kernel.problem.empty() || kernel.sample.is_cut_short));
  });
}

}  // namespace clcompare
