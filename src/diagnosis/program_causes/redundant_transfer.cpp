#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> redundant_transfer_in(const TracedProgram& program) {
  const Pattern& resent = program.trace.patterns.resent_uploads;
  const Pattern& returned = program.trace.patterns.returned_uploads;
  const double saved_s = resent.seconds + returned.seconds;
  if (!program.is_worth(saved_s, 0.1)) return {};

  std::vector<std::string> evidence;
  std::vector<std::string> advice;
  if (returned.count > 0) {
    evidence.push_back(fmt::format("{} ({}) sent what had just been read back.",
                                   counted(returned.count, "upload"),
                                   format_bytes(returned.bytes)));
    advice.emplace_back(
        "Leave a result on the device, and give that buffer or image to the next kernel.");
  }
  if (resent.count > 0) {
    evidence.push_back(fmt::format("{} ({}) sent the same bytes as an earlier one.",
                                   counted(resent.count, "upload"), format_bytes(resent.bytes)));
    advice.emplace_back("Send data that does not change once, before the loop.");
  }
  return {{.code = FindingCode::redundant_transfer,
           .message = returned.seconds > resent.seconds
                          ? "Data is read back, and then sent to the device again unchanged."
                          : "Data is sent again although the device has it already.",
           .evidence = join(evidence, " "),
           .advice = join(advice, " "),
           .seconds = saved_s,
           .sites = joined_sites({resent.sites, returned.sites})}};
}

}  // namespace

const ProgramRule redundant_transfer_program_rule{.conclude = redundant_transfer_in,
                                                  .needs_all_commands = true};

}  // namespace clcompare
