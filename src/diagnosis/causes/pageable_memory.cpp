#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/diagnosis/transfer_advice.hpp"
#include "diagnosis/alternatives.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {
namespace {

void try_pinned_memory(const Examined& subject, Experimenter& experimenter) {
  if (subject.total_s >= slowest_repeat_s || subject.measured.key.transfer != Transfer::pageable ||
      copies_s(subject.measured) <= 0.1 * subject.total_s)
    return;
  experimenter.attempt(FindingCode::pageable_memory, OtherTransfer{Transfer::pinned});
  if (subject.device.shares_host_memory)
    experimenter.attempt(FindingCode::pageable_memory, OtherTransfer{Transfer::mapped});
}

/// What the roofs say that the case's copies would take from pinned memory.
std::optional<double> pinned_copies_s(const Examined& subject) {
  const Roofs& roofs = subject.device.roofs;
  if (!(roofs.to_device_bytes_per_s > 0.0 && roofs.readback_bytes_per_s > 0.0)) return std::nullopt;
  return subject.measured.to_device_bytes / *roofs.to_device_bytes_per_s +
         subject.measured.readback_bytes / *roofs.readback_bytes_per_s +
         fixed_costs(subject.device, subject.measured).copies_s;
}

std::optional<Finding> pageable_memory(const Examined& subject) {
  const Case& measured = subject.measured;
  if (measured.key.transfer != Transfer::pageable) return std::nullopt;
  const double copying_s = copies_s(measured);
  Finding cause{.code = FindingCode::pageable_memory};
  cause.message = "Copies from ordinary (pageable) memory are slower than they need to be.";
  cause.advice = fmt::format("{} (--transfer pinned).", pinned_advice);

  const auto tried =
      alternatives(subject, FindingCode::pageable_memory, {OtherTransfer{Transfer::pinned}});
  if (const auto best = best_of(subject, tried, &Case::total)) {
    const Case& outcome = *best->alternative.outcome;
    // The gain must come from the copies, and not from a kernel that happened to run faster.
    if (copies_s(outcome) > 0.8 * copying_s) return std::nullopt;
    cause.gain = best->gain;
    cause.seconds = cause.weight_s = copying_s - copies_s(outcome);
    cause.evidence =
        fmt::format("With {} the round trip falls from {} to {}.", best->alternative.change,
                    format_seconds(subject.total_s), format_seconds(outcome.total->median_s));
    if (outcome.key.transfer == Transfer::mapped) {
      cause.advice = fmt::format("{} (--transfer mapped).", mapped_advice);
    }
    return cause;
  }
  const auto pinned_s = pinned_copies_s(subject);
  if (!tried.empty() || !pinned_s || runs_on_host(subject.device)) return std::nullopt;
  cause.seconds = cause.weight_s = copying_s - *pinned_s;
  if (copying_s < 1.5 * *pinned_s || cause.weight_s < 0.15 * subject.total_s) return std::nullopt;
  cause.evidence =
      fmt::format("The copies take {}; at the link's rate for pinned memory they need {}.",
                  format_seconds(copying_s), format_seconds(*pinned_s));
  return cause;
}

}  // namespace

const Rule pageable_memory_rule{pageable_memory, try_pinned_memory};

}  // namespace clcompare
