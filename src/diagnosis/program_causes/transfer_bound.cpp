#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> transfer_bound_in(const TracedProgram& program) {
  const Trace& trace = program.trace;
  if (trace.kernels.empty()) return {};  // The copies are all that it does.
  const Patterns& patterns = trace.patterns;
  double all_s = 0;
  double bytes = 0;
  std::vector<std::vector<Site>> sites;
  for (const TracedCopies& copies : trace.copies) {
    if (copies.direction == CopyDirection::on_device) continue;
    all_s += copies.total_s;
    bytes += copies.bytes;
    sites.push_back(copies.sites);
  }
  // Less what other findings account for, among them a wait for each small copy.
  const double needed_s = std::min(all_s, trace.split.copies_s) - patterns.resent_uploads.seconds -
                          patterns.returned_uploads.seconds - patterns.small_copies.seconds -
                          patterns.reallocations.seconds;
  constexpr double slowest_link_bytes_per_s = 0.25e9;
  if (needed_s < std::max(0.1, 2 * trace.split.kernels_s) || !program.is_worth(needed_s, 0.5) ||
      bytes < slowest_link_bytes_per_s * needed_s)
    return {};
  const bool shares_memory =
      !trace.devices.empty() && program.index.device(trace.devices.front()).shares_host_memory;
  return {{.code = FindingCode::transfer_bound,
           .message = "Copying to the device and back takes longer than the kernels.",
           .evidence =
               fmt::format("{} were copied in {}, at {}. The kernels ran for {}.",
                           format_bytes(bytes), format_seconds(all_s),
                           format_bandwidth(bytes / all_s), format_seconds(trace.split.kernels_s)),
           .advice = std::string("Keep the data on the device between kernels, and read back only "
                                 "the result that you need.") +
                     (shares_memory ? " This device shares the host's memory, so "
                                      "clEnqueueMapBuffer needs no copy at all."
                                    : " Or copy on a second queue while kernels run."),
           .seconds = needed_s,
           .sites = joined_sites(sites)}};
}

}  // namespace

const ProgramRule transfer_bound_program_rule{.conclude = transfer_bound_in,
                                              .needs_all_commands = true};

}  // namespace clcompare
