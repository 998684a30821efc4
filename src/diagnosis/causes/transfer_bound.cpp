#include <fmt/core.h>

#include "clcompare/analysis/crossovers.hpp"
#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/diagnosis/transfer_advice.hpp"
#include "diagnosis/alternatives.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {
namespace {

void try_other_transfers(const Examined& subject, Experimenter& experimenter) {
  const Case& measured = subject.measured;
  if (subject.total_s >= slowest_repeat_s || measured.key.transfer == Transfer::pageable ||
      measured.zero_copy || measured.mapped_total || copies_s(measured) <= subject.kernel_s)
    return;
  experimenter.attempt(
      FindingCode::transfer_bound,
      OtherTransfer{subject.device.shares_host_memory ? Transfer::mapped : Transfer::overlapped});
}

std::string describe_phases(const Case& measured) {
  std::string text = "The kernel takes " + format_seconds(measured.kernel->median_s);
  if (measured.to_device && measured.to_device_bytes > 0) {
    text += fmt::format(", sending {} takes {}", format_bytes(measured.to_device_bytes),
                        format_seconds(measured.to_device->median_s));
  }
  if (measured.readback && measured.readback_bytes > 0) {
    text += fmt::format(", reading {} back takes {}", format_bytes(measured.readback_bytes),
                        format_seconds(measured.readback->median_s));
  }
  return text + ".";
}

Finding needless_copies(const Examined& subject) {
  const double mapped_s = subject.measured.mapped_total->median_s;
  Finding cause{.code = FindingCode::transfer_bound,
                .gain = subject.total_s / mapped_s,
                .weight_s = subject.total_s - mapped_s};
  cause.seconds = cause.weight_s;
  cause.message =
      fmt::format("This device needs no copies, and a program that makes them takes {} as long.",
                  format_factor(*cause.gain));
  cause.evidence = fmt::format("{} With mapped buffers the round trip falls from {} to {}.",
                               describe_phases(subject.measured), format_seconds(subject.total_s),
                               format_seconds(mapped_s));
  cause.advice = fmt::format("{}.", mapped_advice);
  return cause;
}

std::optional<Finding> transfer_bound(const Examined& subject) {
  const Case& measured = subject.measured;
  const double copying_s = copies_s(measured);
  const bool is_small = is_too_small(subject.index, measured);
  const double fixed_s = is_small ? fixed_costs(subject.device, measured).copies_s : 0;
  if (measured.zero_copy || copying_s - fixed_s <= subject.kernel_s) return std::nullopt;
  if (measured.mapped_total && is_clearly_faster(*measured.mapped_total, *measured.total, 0.1))
    return needless_copies(subject);

  Finding cause{.code = FindingCode::transfer_bound,
                .gain = subject.total_s / subject.kernel_s,
                .weight_s = copying_s};
  cause.gain_kind = GainKind::ratio;
  cause.seconds = copying_s;

  cause.message = fmt::format(
      "Copying the data to the device and back takes {} of the time, more than the kernel does.",
      format_share(copying_s / subject.total_s));
  cause.evidence = fmt::format("{} The kernel alone is {} faster than the kernel with its copies.",
                               describe_phases(measured), format_factor(*cause.gain));
  if (const auto runs = runs_to_repay_copies(subject.index, measured); runs > 1) {
    cause.evidence +=
        fmt::format(" The device wins if you run the kernel {} times for each copy.", *runs);
  }
  cause.advice =
      "Keep the data on the device: call clEnqueueWriteBuffer once, run every kernel that needs "
      "it, and call clEnqueueReadBuffer only for the final result.";
  const auto tried =
      alternatives(subject, FindingCode::transfer_bound,
                   {OtherTransfer{Transfer::mapped}, OtherTransfer{Transfer::overlapped}});
  // Against pageable memory, the other modes would take the credit for being pinned.
  const bool is_pageable = measured.key.transfer == Transfer::pageable;
  if (const auto best = best_of(subject, tried, &Case::total); best && !is_pageable) {
    cause.evidence += fmt::format(" {} makes the round trip {} faster.", best->alternative.change,
                                  format_factor(best->gain));
    cause.advice += best->alternative.outcome->key.transfer == Transfer::mapped
                        ? fmt::format(" Or copy nothing. {}.", mapped_advice)
                        : " Or cut the job into chunks on several queues, so that copies in both "
                          "directions overlap with the kernel.";
  } else if (tried.empty() && !measured.mapped_total && subject.device.shares_host_memory &&
             measured.key.transfer != Transfer::mapped) {
    cause.advice += " This device shares the host's memory, so --transfer mapped may copy nothing.";
  }
  return cause;
}

}  // namespace

const Rule transfer_bound_rule{transfer_bound, try_other_transfers};

}  // namespace clcompare
