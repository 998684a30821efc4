#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/sites.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/answers/answers.hpp"

namespace clcompare::report {

std::string job_operand(const Run& run, const CaseKey& key) {
  const JobFile* job = job_file_of(run.result, key.workload, key.variant);
  const std::string variant =
      goes_without_saying(key.variant) ? "" : " --variant " + as_shell_word(key.variant);
  if (job == nullptr) return as_shell_word(key.workload) + variant;
  const std::string& path = run.is_private ? job->typed : job->file;
  return as_shell_word(path.starts_with('-') ? "./" + path : path) +
         (job->variant.empty() ? variant : "");
}

std::string chosen_options(const Run& run, const CaseKey& key, bool with_transfer) {
  const std::vector<std::pair<std::string, std::string>> options{
      {"--size", key.size > 0 ? format_size(key.size) : ""},
      {"--precision", name_of(key.precision)},
      {"--transfer", with_transfer && key.transfer != Transfer::none ? name_of(key.transfer) : ""}};
  std::string text;
  for (const auto& option : options) {
    const auto names_it = [&](const std::string& word) { return word.starts_with(option.first); };
    if (std::ranges::any_of(run.result.tool.command_line, names_it) && !option.second.empty())
      text += " " + option.first + " " + option.second;
  }
  return text;
}

Command step_to_compare(const Run& run, const CaseKey& key) {
  return {"To try a change, save an edited copy of the kernel's source as COPY.cl, and run:",
          "clcompare compare " + job_operand(run, key) + chosen_options(run, key) + " COPY.cl"};
}

std::string as_command(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), as_shell_word);
  return join(words, " ");
}

std::string message_with_kernel(const Finding& finding) {
  return (finding.message_omits_kernel ? "In `" + finding.kernel + "`: " : "") + finding.message;
}

std::string message_with_line(const Finding& finding) {
  // The message of `host-bound` names its two sites.
  if (finding.lines.empty() && !finding.sites.empty() && finding.code != FindingCode::host_bound)
    return fmt::format("{} See {}.", message_with_kernel(finding),
                       describe_site(finding.sites.front()));
  if (finding.lines.empty()) return message_with_kernel(finding);
  return fmt::format("{} See line {} of {}.", message_with_kernel(finding), finding.lines.front(),
                     finding.file);
}

}  // namespace clcompare::report
