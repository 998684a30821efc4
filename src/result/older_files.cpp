#include "result/older_files.hpp"

#include <algorithm>
#include <filesystem>

namespace clcompare {
namespace {

ResultKind infer_kind(const Result& result) {
  const auto& words = result.tool.command_line;
  const bool was_explained = words.size() > 1 && lower_case(words[1]) == "explain";
  if (result.trace)
    return was_explained || !result.cases.empty() ? ResultKind::explain : ResultKind::trace;
  if (!result.comparisons.empty()) return ResultKind::compare;
  if (result.cases.empty()) {
    const auto has_probes = [](const Device& device) { return !device.roofs.probes.empty(); };
    if (!result.inspections.empty()) return ResultKind::inspect;
    if (!result.predictions.empty()) return ResultKind::predict;
    if (std::ranges::any_of(result.devices, has_probes)) return ResultKind::roofs;
  }
  return was_explained ? ResultKind::explain : ResultKind::run;
}

/// Those that the command line does not name, in the order in which they ran.
std::vector<std::string> unnamed_workloads(const Result& result) {
  std::vector<std::string> workloads;
  const auto add = [&](const std::string& workload) {
    if (!workload.empty() && std::ranges::count(workloads, workload) == 0 &&
        std::ranges::count(result.tool.command_line, workload, lower_case) == 0)
      workloads.push_back(workload);
  };
  for (const Case& measured : result.cases) add(measured.key.workload);
  for (const Inspection& inspection : result.inspections) add(inspection.key.workload);
  for (const Prediction& prediction : result.predictions) add(prediction.workload);
  return workloads;
}

std::vector<JobFile> infer_jobs(const Result& result) {
  std::vector<JobFile> jobs;
  if (result.trace) {
    for (const TracedKernel& kernel : result.trace->kernels) {
      if (!kernel.job.empty()) jobs.push_back({kernel.name, kernel.job});
    }
    return jobs;
  }
  std::vector<std::string> files = result.tool.command_line;
  std::erase_if(files, [](const auto& word) { return !lower_case(word).ends_with(".toml"); });
  const std::vector<std::string> workloads = unnamed_workloads(result);
  // Jobs run in the order of the operands, and all versions of a comparison have the first's name.
  const bool are_in_order =
      files.size() == workloads.size() || (result.kind == ResultKind::compare && !files.empty());
  const auto stem_of = [](const std::filesystem::path& file) { return file.stem().string(); };
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    if (are_in_order && i < files.size()) {
      jobs.push_back({workloads[i], files[i]});
    } else if (std::ranges::count(files, workloads[i], stem_of) == 1) {
      jobs.push_back({workloads[i], *std::ranges::find(files, workloads[i], stem_of)});
    }
  }
  return jobs;
}

}  // namespace

void upgrade_older_result(Result& result) {
  result.kind = infer_kind(result);
  if (result.jobs.empty()) result.jobs = infer_jobs(result);
  // The first release's files mark a control only in this way.
  for (Experiment& experiment : result.experiments) {
    if (experiment.change == "nothing changed") experiment.is_control = true;
  }
}

}  // namespace clcompare
