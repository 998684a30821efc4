#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "report/answers/answers.hpp"

namespace clcompare::report {

std::string job_operand(const Run& run, const CaseKey& key) {
  const JobFile* job = job_file_of(run.result, key.workload);
  return as_shell_word(job == nullptr   ? key.workload
                       : run.is_private ? job->typed
                                        : job->file) +
         (goes_without_saying(key.variant) ? "" : " --variant " + as_shell_word(key.variant));
}

std::string message_with_kernel(const Finding& finding) {
  return (finding.message_omits_kernel ? "In `" + finding.kernel + "`: " : "") + finding.message;
}

std::string message_with_line(const Finding& finding) {
  if (finding.lines.empty()) return message_with_kernel(finding);
  return fmt::format("{} See line {} of {}.", message_with_kernel(finding), finding.lines.front(),
                     finding.file);
}

}  // namespace clcompare::report
