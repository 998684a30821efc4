// The answer of `run` and `explain`.

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/diagnosis/verdicts.hpp"
#include "report/answers/answers.hpp"

namespace clcompare::report {
namespace {

/// A benchmark's verdict, with the case of the device that does best against the baseline.
struct Judged {
  Verdict verdict;
  const Case* best = nullptr;

  bool is_won() const { return best != nullptr && verdict.winner == best->key.device; }
  bool is_lost() const { return best != nullptr && verdict.winner == verdict.baseline; }
};

std::vector<Judged> judge_all(const Run& run) {
  std::vector<Judged> all;
  for (const auto& [benchmark, verdict] : run.benchmarks) {
    Judged& judged = all.emplace_back(Judged{verdict});
    for (const Series& series : benchmark.series) {
      if (series.device->id == judged.verdict.devices.front().device)
        judged.best = leading_case(run.index, series);
    }
  }
  return all;
}

/// "3 of the 10", "all 4", "both"
std::string count_among(std::size_t count, std::size_t total) {
  if (count < total) return fmt::format("{} of the {}", count, total);
  if (total == 1) return "the one";
  return total == 2 ? "both" : fmt::format("all {}", total);
}

std::string count_wins(const ResultIndex& index, const std::vector<Judged>& all) {
  std::map<std::string, int> wins;
  for (const Judged& judged : all) ++wins[judged.verdict.winner];
  std::multimap<int, const Device*, std::greater<>> winners;
  for (const Device& device : index.result().devices) {
    if (wins.contains(device.id)) winners.emplace(wins[device.id], &device);
  }
  if (winners.empty() && wins["tie"] == 0) return "No winner can be named for any workload.";
  std::set<std::string> workloads;
  for (const Judged& judged : all) workloads.insert(judged.verdict.workload);
  const char* noun = workloads.size() == all.size() ? "workloads" : "comparisons";
  std::vector<std::string> parts;
  for (const auto& [count, device] : winners) {
    const bool has_own_name = !runs_on_host(*device);
    parts.push_back(fmt::format(
        "{}{} wins {}", describe_device(index.result(), *device),
        has_own_name ? " (" + device->name + ")" : "",
        parts.empty() ? count_among(count, all.size()) + " " + noun : std::to_string(count)));
  }
  if (wins["tie"] > 0)
    parts.push_back(fmt::format(
        "{} in a tie", wins["tie"] == 1 ? "1 ends" : std::to_string(wins["tie"]) + " end"));
  if (parts.size() > 1) parts.back().insert(0, "and ");
  const std::string text = join(parts) + ".";
  return text.starts_with("the ") || text.starts_with("plain ") ? as_opening(text) : text;
}

/// Empty if the job counts no operations.
std::optional<double> operations_per_copied_byte(const Case& measured) {
  if (!measured.flops) return std::nullopt;
  return *measured.flops / std::max(1.0, 1.0 * measured.to_device_bytes + measured.readback_bytes);
}

/// It is said only if the measurements bear it out.
std::string describe_kind_of_work(const ResultIndex& index, const std::vector<Judged>& all) {
  std::vector<double> won;
  std::vector<double> lost;
  std::string device;
  for (const Judged& judged : all) {
    const auto operations =
        judged.best != nullptr ? operations_per_copied_byte(*judged.best) : std::nullopt;
    if (!operations) continue;
    if (judged.is_won())
      device = describe_device(index.result(), index.device(judged.verdict.winner));
    if (judged.is_won() || judged.is_lost()) (judged.is_won() ? won : lost).push_back(*operations);
  }
  if (won.empty() || lost.empty() || std::ranges::min(won) <= std::ranges::max(lost)) return "";
  const auto roughly = [](double value) { return std::stod(fmt::format("{:.2g}", value)); };
  return fmt::format(
      "{} wins where there is much to compute for each byte that must be copied (here about {:g} "
      "operations or more), and loses where there is little (here about {:g} or fewer).",
      as_opening(device), roughly(std::ranges::min(won)), roughly(std::ranges::max(lost)));
}

std::string describe_losses(const ResultIndex& index, const std::vector<Judged>& all) {
  int losses = 0;
  int by_copies = 0;
  int won_if_resident = 0;
  std::string device;
  for (const Judged& judged : all) {
    if (!judged.is_lost()) continue;
    ++losses;
    device = describe_device(index.result(), index.device(judged.best->key.device));
    by_copies += copies_s(*judged.best) > judged.best->kernel->median_s ? 1 : 0;
    const auto resident = compare_with_baseline(index, *judged.best, Scenario::resident);
    won_if_resident += resident && resident->standing == Comparison::Standing::ahead ? 1 : 0;
  }
  if (by_copies == 0) return "";
  std::string text = fmt::format(
      "In {} that {} loses, copying the data there and back takes longer than the kernel.",
      count_among(by_copies, losses), device);
  if (won_if_resident > 0) {
    text += fmt::format(
        " With the data already there it would win {}, so keep your data on the device from one "
        "kernel to the next.",
        won_if_resident == losses ? (losses == 1 ? "that too" : "those too")
                                  : count_among(won_if_resident, losses));
  }
  return text;
}

std::string describe_small_sizes(const std::vector<Judged>& all, const Result& result) {
  const bool has_threshold =
      std::ranges::any_of(result.crossovers, [&](const Crossover& crossover) {
        return crossover.scenario == Scenario::round_trip && crossover.size && crossover.behind_at;
      });
  if (!has_threshold || std::ranges::none_of(all, &Judged::is_won)) return "";
  return "For small jobs use the CPU, since launching and copying take some time however small the "
         "job is.";
}

/// The costliest cause, and beside it the costliest that names a line.
std::vector<const Finding*> main_findings(const Result& result, const Case& measured) {
  std::vector<const Finding*> chosen;
  for (const Finding& finding : result.findings) {
    if (finding.key != measured.key || finding.code == FindingCode::startup_cost) continue;
    if (chosen.empty() || !finding.lines.empty()) chosen.push_back(&finding);
    if (!finding.lines.empty()) break;
  }
  return chosen;
}

void add_causes(const ResultIndex& index, const Judged& judged, Answer& answer) {
  const auto findings = main_findings(index.result(), *judged.best);
  for (const Finding* finding : findings) {
    // The headline has said why a device loses to its copies.
    const bool is_told = judged.is_lost() && finding->code == FindingCode::transfer_bound;
    answer.paragraphs.emplace_back(
        trim((is_told ? "" : message_with_line(*finding)) + " " + finding->advice));
  }
}

/// The options that bring a command back to this case, of those that the user chose.
std::string chosen_options(const Result& result, const CaseKey& key) {
  const std::vector<std::pair<std::string, std::string>> options{
      {"--size", format_size(key.size)},
      {"--precision", name_of(key.precision)},
      {"--transfer", name_of(key.transfer)}};
  std::string text;
  for (const auto& option : options) {
    const auto names_it = [&](const std::string& word) { return word.starts_with(option.first); };
    if (std::ranges::any_of(result.tool.command_line, names_it) &&
        option.second != name_of(Transfer::none))
      text += " " + option.first + " " + option.second;
  }
  return text;
}

Command step_after_measurements(const Run& run, const std::vector<Judged>& all) {
  const Result& result = run.result;
  auto subject = std::ranges::find_if(all, &Judged::is_lost);
  if (subject == all.end())
    subject =
        std::ranges::find_if(all, [](const Judged& judged) { return judged.best != nullptr; });
  if (subject == all.end()) {
    const auto faulty = std::ranges::find_if(result.cases, may_have_fault);
    if (faulty == result.cases.end() || !run.has_full_findings) return {};
    return {"To look for the line with an overrun or a race, run:",
            "clcompare inspect " + job_operand(run, faulty->key)};
  }
  const CaseKey& key = subject->best->key;
  if (!run.has_full_findings) {
    return {fmt::format("To see what holds {} back, and what would help, run:", key.workload),
            "clcompare explain " + job_operand(run, key) + chosen_options(result, key)};
  }
  if (job_file_of(result, key.workload) == nullptr)
    return {"To ask the same of your own program, run:", "clcompare explain -- ./PROGRAM"};
  return {"To try a change, edit a copy of the kernel and run:",
          "clcompare compare " + job_operand(run, key) + " COPY.cl"};
}

}  // namespace

Answer answer_of_measurements(const Run& run) {
  const Result& result = run.result;
  const ResultIndex& index = run.index;
  const auto all = judge_all(run);
  if (all.empty()) return {"No case was measured."};
  Answer answer{.next = step_after_measurements(run, all)};
  if (all.size() == 1) {
    answer.headline = all[0].verdict.title + ": " + all[0].verdict.headline;
    if (all[0].best != nullptr) add_causes(index, all[0], answer);
  } else {
    answer.headline = count_wins(index, all);
    answer.paragraphs = {describe_kind_of_work(index, all), describe_losses(index, all),
                         describe_small_sizes(all, result)};
  }
  if (std::ranges::all_of(result.devices, runs_on_host) && all.size() > 1)
    answer.paragraphs.emplace_back("No GPU took part: every device here is the same processor.");
  return answer;
}

}  // namespace clcompare::report
