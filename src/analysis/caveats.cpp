#include <map>
#include <set>

#include <fmt/core.h>

#include "clcompare/analysis/verdicts.hpp"

namespace clcompare {
namespace {

std::string name_some(const std::set<std::string>& workloads) {
  constexpr std::size_t most_named = 4;
  if (workloads.size() > most_named) return fmt::format("{} workloads", workloads.size());
  return join({workloads.begin(), workloads.end()});
}

std::string describe_baseline(const Result& result, const Device* baseline) {
  if (baseline == nullptr)
    return "there is no baseline, since neither native code nor an OpenCL CPU device ran it";
  const std::string measure = runs_on_host(*baseline) ? "the kernel time of " : "";
  return fmt::format("the baseline is {}{} ({}), {}", measure, baseline->id, baseline->name,
                     result.baseline ? "as --baseline asked, not native code" : "not native code");
}

}  // namespace

std::vector<std::string> caveats(const ResultIndex& index) {
  const Result& result = index.result();
  std::map<const Device*, std::set<std::string>> by_baseline;
  std::map<Check, std::set<std::string>> by_check;
  for (const Case& measured : result.cases) {
    if (!is_timed(measured)) continue;
    const Device* baseline = index.baseline_device(measured.key.workload);
    by_baseline[baseline].insert(measured.key.workload);
    by_check[measured.check].insert(measured.key.workload);
  }

  std::vector<std::string> sentences;
  if (!result.complete) {
    sentences.emplace_back("This result is incomplete: the run was stopped before its last case.");
  }
  for (const auto& [baseline, workloads] : by_baseline) {
    if (baseline != nullptr && baseline->type == DeviceType::native) continue;
    sentences.push_back(
        fmt::format("For {} {}.", name_some(workloads), describe_baseline(result, baseline)));
  }
  if (by_check.contains(Check::agreed)) {
    sentences.push_back(fmt::format(
        "The output of {} is only agreed: the devices match each other, but no reference checked "
        "them. Add [native] or `expect` to the job.",
        name_some(by_check[Check::agreed])));
  }
  if (by_check.contains(Check::unchecked)) {
    sentences.push_back(fmt::format(
        "The output of {} is unchecked: there was nothing to compare it with, so these may be the "
        "times of a wrong result. Add [native] or `expect` to the job.",
        name_some(by_check[Check::unchecked])));
  }
  return sentences;
}

}  // namespace clcompare
