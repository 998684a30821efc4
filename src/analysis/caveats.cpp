#include "clcompare/analysis/caveats.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "analysis/weak_baseline.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/result/launch_wait.hpp"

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

/// The workloads that each sentence is about.
using ByText = std::map<std::string, std::set<std::string>>;

void add_baselines(const ResultIndex& index, std::vector<std::string>& sentences) {
  if (index.result().trace) return;  // A program's kernels are held against no baseline.
  std::map<const Device*, std::set<std::string>> by_baseline;
  for (const Case& measured : index.result().cases) {
    if (is_timed(measured))
      by_baseline[index.baseline_device(measured.key.workload)].insert(measured.key.workload);
  }
  for (const auto& [baseline, workloads] : by_baseline) {
    if (baseline != nullptr && baseline->type == DeviceType::native) continue;
    sentences.push_back(fmt::format("For {} {}.", name_some(workloads),
                                    describe_baseline(index.result(), baseline)));
  }
}

/// Each baseline is judged at the largest size that a device was held against it.
void add_weak_baselines(const ResultIndex& index, std::vector<std::string>& sentences) {
  std::map<CaseKey, const Case*> largest;
  for (const Series& series : all_series(index)) {
    const Case* leading = leading_case(index, series);
    const Case* baseline = leading != nullptr ? index.baseline_case(*leading) : nullptr;
    if (baseline == nullptr || !is_timed(*baseline)) continue;
    CaseKey key = baseline->key;
    key.size = 0;
    const Case*& chosen = largest[key];
    if (chosen == nullptr || chosen->key.size < baseline->key.size) chosen = baseline;
  }
  ByText weak;
  for (const auto& [key, baseline] : largest) {
    if (const auto why = why_baseline_is_weak(index, *baseline)) weak[*why].insert(key.workload);
  }
  for (const auto& [why, workloads] : weak) {
    sentences.push_back(
        fmt::format("The baseline for {} is weak, which flatters the other devices: {}",
                    name_some(workloads), why));
  }
}

void add_contention(const ResultIndex& index, std::vector<std::string>& sentences) {
  std::set<std::string> workloads;
  double worst = 0;
  for (const Series& series : all_series(index)) {
    for (const Case* measured : cases_to_explain(index, series)) {
      if (measured->contention < harmful_contention) continue;
      workloads.insert(measured->key.workload);
      worst = std::max(worst, *measured->contention);
    }
  }
  if (workloads.empty()) return;
  sentences.push_back(fmt::format(
      "Other programs took up to {} of the cores' time during {}, so the CPU looks slower than it "
      "is. Measure again on an idle machine.",
      format_share(worst), name_some(workloads)));
}

/// 0 unless the wait is unusual, and a good part of the kernel's time.
double harmful_wait_s(const Case& measured) {
  if (!measured.kernel || !measured.kernel_device || measured.passes) return 0;
  std::int64_t launches = 0;
  for (const auto& launch : measured.launches) launches += launch.count;
  const double wait_s = measured.kernel->median_s - measured.kernel_device->median_s;
  const bool is_harmful =
      wait_s > usual_wait_s(launches) && wait_s >= harmful_contention * measured.kernel->median_s;
  return is_harmful ? wait_s : 0;
}

void add_busy_gpus(const ResultIndex& index, std::vector<std::string>& sentences) {
  std::map<std::string, double> waits_s;
  const auto note = [&](const std::string& device, double wait_s) {
    if (wait_s > 0) waits_s[device] = std::max(waits_s[device], wait_s);
  };
  for (const EditComparison& comparison : index.result().comparisons)
    note(comparison.device, comparison.wait_s.value_or(0));
  for (const Series& series : all_series(index)) {
    if (runs_on_host(*series.device) || !index.result().comparisons.empty()) continue;
    for (const Case* measured : cases_to_explain(index, series))
      note(series.device->id, harmful_wait_s(*measured));
  }
  for (const auto& [device, wait_s] : waits_s) {
    sentences.push_back(fmt::format(
        "Runs waited up to {} for {}, beyond their kernels' own time. If another program uses "
        "that device, these times and gains are wrong: measure again when it is idle.",
        format_seconds(wait_s), device));
  }
}

void add_checks(const ResultIndex& index, std::vector<std::string>& sentences) {
  std::set<std::string> disputed;
  for (const Case& measured : index.result().cases) {
    if (measured.status == Status::wrong) disputed.insert(measured.key.workload);
  }
  ByText agreed;
  ByText unchecked;
  for (const Case& measured : index.result().cases) {
    const std::string& workload = measured.key.workload;
    if (!is_timed(measured) || measured.check == Check::verified) continue;
    // A native function that a kernel disagrees with has been compared, and the mismatch says so.
    if (measured.key.device == native_id && disputed.contains(workload)) continue;
    (measured.check == Check::agreed ? agreed : unchecked)[measured.check_note].insert(workload);
  }
  for (const auto& [note, workloads] : agreed) {
    sentences.push_back(fmt::format(
        "The output of {} is only agreed: the devices match each other. {}", name_some(workloads),
        note.empty() ? "No reference checked them: add [native] or `expect` to the job." : note));
  }
  for (const auto& [note, workloads] : unchecked) {
    sentences.push_back(fmt::format(
        "The output of {} is unchecked, so these may be the times of a wrong result. {}",
        name_some(workloads),
        note.empty() ? "There was nothing to compare it with: add [native] or `expect` to the job."
                     : note));
  }
}

void add_inspections(const ResultIndex& index, std::vector<std::string>& sentences) {
  const auto add = [&](const std::string& sentence) {
    if (std::ranges::count(sentences, sentence) == 0) sentences.push_back(sentence);
  };
  for (const Case& measured : index.result().cases) {
    const std::string& workload = measured.key.workload;
    std::vector<Inspection> inspections;
    for (const Inspection* inspection : index.inspections_of(measured.key)) {
      inspections.push_back(*inspection);
      if (const auto doubt = describe_doubt(*inspection)) add(*doubt);
    }
    const auto is_inspected = [&](const LaunchShape& launch) {
      return std::ranges::count(inspections, launch.kernel, &Inspection::kernel) > 0;
    };
    const auto work = counted_work(inspections);
    if (!work || !std::ranges::all_of(measured.launches, is_inspected)) continue;
    if (measured.work_from == WorkSource::counted && !index.result().trace)
      add(
          fmt::format("The operations and bytes of {} were counted in the simulator, since its job "
                      "states none.",
                      workload));
    for (const auto& [key, declared, count] : {std::tuple{"flops", measured.flops, work->flops},
                                               {"bytes", measured.bytes, work->bytes}}) {
      constexpr double far_apart = 2;
      // A job may count integer operations, and a few bytes move no point on the roofline.
      constexpr double telling = 1e6;
      if (!declared || count == 0 || std::max(*declared, count) < telling ||
          std::max(*declared, count) <= far_apart * std::min(*declared, count))
        continue;
      add(
          fmt::format("{} declares {:.3g} {} under [work]{}, but the simulator counts {:.3g}. Its "
                      "place on the roofline rests on the declared figure.",
                      workload, *declared, key, at_size(measured), count));
    }
  }
}

void add_model_assumptions(const ResultIndex& index, std::vector<std::string>& sentences) {
  std::map<std::string, std::int64_t> lanes_by_device;
  for (const Inspection& inspection : index.result().inspections) {
    const Case* measured = index.find(inspection.key);
    if (measured == nullptr || !is_timed(*measured) || !inspection.problem.empty()) continue;
    const Device& device = index.device(inspection.key.device);
    if (!runs_on_host(device) && !device.platform.starts_with("NVIDIA"))
      lanes_by_device[device.id] = inspection.sample.lanes;
  }
  for (const auto& [device, lanes] : lanes_by_device) {
    sentences.push_back(fmt::format(
        "What is said of source lines on {} comes from a model that was checked only on NVIDIA's "
        "GPUs. It takes {} work-items to run in step, local memory to have 32 banks, and memory to "
        "move in segments of {} bytes.",
        device, lanes, segment_bytes));
  }
}

void add_kernels_across_link(const ResultIndex& index, std::vector<std::string>& sentences) {
  std::set<std::string> devices;
  for (const Case& measured : index.result().cases) {
    if (is_timed(measured) && kernel_crosses_link(index.device(measured.key.device), measured))
      devices.insert(measured.key.device);
  }
  for (const std::string& device : devices) {
    sentences.push_back(fmt::format(
        "With --transfer mapped, {} leaves the data in the host's memory, and its kernels work "
        "across the link. Their times are not those of resident data: use --transfer pinned for "
        "that.",
        device));
  }
}

void add_unfinished_loops(const ResultIndex& index, std::vector<std::string>& sentences) {
  std::set<std::string> workloads;
  for (const Case& measured : index.result().cases) {
    if (is_timed(measured) && measured.reached_most_passes) workloads.insert(measured.key.workload);
  }
  if (workloads.empty()) return;
  sentences.push_back(
      fmt::format("The loop of {} ran all the passes that `times` allows, and `until` never held. "
                  "These are the times of an unfinished loop; raise `times` under [repeat].",
                  name_some(workloads)));
}

}  // namespace

std::vector<std::string> describe_guesses(const Result& result) {
  std::vector<std::string> sentences;
  std::map<std::string, std::vector<std::string>> by_workload;
  for (const Case& measured : result.cases) by_workload[measured.key.workload] = measured.guesses;
  for (const Inspection& inspection : result.inspections)
    by_workload[inspection.key.workload] = inspection.guesses;
  for (const Prediction& prediction : result.predictions)
    by_workload[prediction.workload] = prediction.guesses;
  for (const auto& [workload, guesses] : by_workload) {
    if (guesses.empty()) continue;
    sentences.push_back(
        fmt::format("All that is said of {} rests on guesses: {}. Check each in the job file, then "
                    "delete it from `guesses`.",
                    workload, join(guesses, "; ")));
  }
  return sentences;
}

std::vector<std::string> caveats(const ResultIndex& index) {
  std::vector<std::string> sentences;
  if (!index.result().complete) {
    sentences.emplace_back("This result is incomplete: the run was stopped before its end.");
  }
  std::ranges::move(describe_guesses(index.result()), std::back_inserter(sentences));
  add_unfinished_loops(index, sentences);
  add_kernels_across_link(index, sentences);
  add_busy_gpus(index, sentences);
  // `compare` holds two kernels against each other, in turns, and says itself what it has checked.
  if (index.result().kind == ResultKind::compare || index.result().kind == ResultKind::fix ||
      !index.result().traces.empty())
    return sentences;
  for (const auto add : {add_weak_baselines, add_contention, add_baselines, add_checks,
                         add_inspections, add_model_assumptions})
    add(index, sentences);
  return sentences;
}

}  // namespace clcompare
