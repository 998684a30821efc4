#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> pageable_memory_in(const TracedProgram& program) {
  constexpr double usual_gain = 3;
  constexpr double fastest_pageable_bytes_per_s = 25e9;
  const Trace& trace = program.trace;
  const Pattern& pageable = trace.patterns.pageable_copies;
  // Pinning memory for one use costs more than it saves.
  if (pageable.count < 8 || trace.devices.empty() ||
      pageable.bytes > fastest_pageable_bytes_per_s * pageable.seconds)
    return {};
  const auto pinned_bytes_per_s =
      program.index.device(trace.devices.front()).roofs.to_device_bytes_per_s;
  const double pinned_s =
      pinned_bytes_per_s ? pageable.bytes / *pinned_bytes_per_s : pageable.seconds / usual_gain;
  const double saved_s = std::min(pageable.seconds - pinned_s, trace.split.copies_s);
  if (!program.is_worth(saved_s, 0.25)) return {};
  return {{.code = FindingCode::pageable_memory,
           .message = "Large copies use ordinary host memory, which the driver must first copy to "
                      "memory that the device can reach.",
           .evidence = fmt::format(
               "{} copies moved {} at {}. {}", pageable.count, format_bytes(pageable.bytes),
               format_bandwidth(pageable.bytes / pageable.seconds),
               pinned_bytes_per_s ? "From pinned memory this device reaches " +
                                        format_bandwidth(*pinned_bytes_per_s) + "."
                                  : "Pinned memory is taken to be 3x as fast."),
           .advice = "Make a buffer with CL_MEM_ALLOC_HOST_PTR, map it once, and use the mapped "
                     "address as your host array.",
           .seconds = saved_s,
           .sites = pageable.sites}};
}

}  // namespace

const ProgramRule pageable_memory_program_rule{.conclude = pageable_memory_in,
                                               .needs_all_commands = true};

}  // namespace clcompare
