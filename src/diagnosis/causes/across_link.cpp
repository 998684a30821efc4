#include "clcompare/analysis/symptoms.hpp"
#include "diagnosis/alternatives.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {
namespace {

void try_device_memory(const Examined& subject, Experimenter& experimenter) {
  if (subject.total_s < slowest_repeat_s)
    experimenter.attempt(FindingCode::transfer_bound, OtherTransfer{Transfer::pinned});
}

/// A kernel that mostly computes loses nothing to the link, so only a rerun can show the cause.
std::optional<Finding> across_link(const Examined& subject) {
  if (is_too_small(subject.index, subject.measured)) return std::nullopt;
  const auto tried =
      alternatives(subject, FindingCode::transfer_bound, {OtherTransfer{Transfer::pinned}});
  const auto best = best_of(subject, tried, &Case::kernel);
  if (!best) return std::nullopt;
  Finding cause{.code = FindingCode::transfer_bound,
                .gain = best->gain,
                .weight_s = saved_s(subject, best->gain)};
  cause.seconds = cause.weight_s;
  cause.message =
      "The kernel waits for the link, because mapped buffers stay in the host's memory.";
  cause.evidence = "Mapping them moves nothing. " + describe_fall(*best);
  cause.advice =
      "Create the kernel's buffers without CL_MEM_ALLOC_HOST_PTR, copy to them once with "
      "clEnqueueWriteBuffer, and run every kernel that needs them before reading back.";
  return cause;
}

}  // namespace

const Rule across_link_rule{across_link, try_device_memory};

}  // namespace clcompare
