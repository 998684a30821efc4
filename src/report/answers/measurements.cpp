// The answer of `run` and `explain`.

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/diagnosis/transfer_advice.hpp"
#include "clcompare/diagnosis/verdicts.hpp"
#include "report/answers/answers.hpp"

namespace clcompare::report {
namespace {

/// A benchmark's verdict, with the case of the device that it explains.
struct Judged {
  Verdict verdict;
  const Case* best = nullptr;

  bool is_won() const { return best != nullptr && verdict.winner == best->key.device; }
  bool is_lost() const { return best != nullptr && verdict.is_loss; }
};

std::vector<Judged> judge_all(const Run& run) {
  std::vector<Judged> all;
  for (const auto& [benchmark, verdict] : run.benchmarks) {
    Judged& judged = all.emplace_back(Judged{verdict});
    for (const Series& series : benchmark.series) {
      if (series.device->id == judged.verdict.explained)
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

/// "a, b and c". A long list is cut short.
std::string list_of(std::vector<std::string> names) {
  constexpr std::size_t most_named = 10;
  if (names.size() > most_named) {
    names[most_named - 1] = fmt::format("{} more", names.size() - most_named + 1);
    names.resize(most_named);
  }
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : join(names) + " and " + last;
}

bool is_won_on_host(const ResultIndex& index, const Judged& judged) {
  return judged.is_won() && runs_on_host(index.device(judged.verdict.winner));
}

/// A clause for each winner, the one with the most wins first.
std::string name_wins(const ResultIndex& index, const std::vector<Judged>& all) {
  const Result& result = index.result();
  std::map<std::string, std::vector<std::string>> wins;
  // Where a GPU loses to the CPU in several forms, which form is the best matters less.
  const bool are_cpus_joined = std::ranges::any_of(all, [](const Judged& judged) {
    return judged.is_lost() && judged.verdict.winner != judged.verdict.baseline;
  });
  std::map<std::string, std::vector<std::string>> failures;
  for (const Judged& judged : all) {
    const Verdict& verdict = judged.verdict;
    if (!verdict.failed_gpu.empty()) {
      failures[verdict.failed_gpu].push_back(verdict.title);
    } else if (are_cpus_joined && (judged.is_lost() || is_won_on_host(index, judged))) {
      wins["the CPU"].push_back(verdict.title);
    } else {
      wins[verdict.winner].push_back(verdict.title);
    }
  }
  std::multimap<std::size_t, const Device*, std::greater<>> winners;
  for (const Device& device : result.devices) {
    if (wins.contains(device.id)) winners.emplace(wins[device.id].size(), &device);
  }
  std::vector<std::string> clauses;
  for (const auto& [count, device] : winners) {
    clauses.push_back(fmt::format("{}{} wins {}", describe_device(result, *device),
                                  runs_on_host(*device) ? "" : " (" + device->name + ")",
                                  list_of(wins[device->id])));
  }
  if (are_cpus_joined) clauses.push_back("the CPU wins " + list_of(wins["the CPU"]));
  if (wins.contains("tie")) clauses.push_back("there is a tie for " + list_of(wins["tie"]));
  for (const auto& [gpu, titles] : failures) clauses.push_back(gpu + " fails " + list_of(titles));
  return clauses.empty() ? "No winner can be named for any workload."
                         : as_opening(join(clauses, "; ")) + ".";
}

/// The benchmarks are variants or settings of one workload: which is fastest, and why the slowest
/// is slow.
void compare_settings(const Run& run, const std::vector<Judged>& all, Answer& answer) {
  std::vector<const Judged*> timed;
  for (const Judged& judged : all) {
    const Case* best = judged.best;
    if (best == nullptr || !is_rankable(run.index.device(best->key.device), *best)) continue;
    const CaseKey& first = (timed.empty() ? best : timed[0]->best)->key;
    if (best->key.device == first.device && best->key.size == first.size) timed.push_back(&judged);
  }
  if (timed.size() < 2) return;
  const auto [fastest, slowest] = std::ranges::minmax(
      timed, {}, [](const Judged* one) { return best_round_trip(*one->best).median_s; });
  const Case& fast = *fastest->best;
  const Case& slow = *slowest->best;
  const Timing& fast_trip = best_round_trip(fast);
  const Timing& slow_trip = best_round_trip(slow);
  if (!is_clearly_faster(fast_trip, slow_trip, 0.05)) return;
  const auto name = [&](const CaseKey& key) {
    const bool is_variant = fast.key.variant != slow.key.variant &&
                            fast.key.precision == slow.key.precision &&
                            fast.key.transfer == slow.key.transfer;
    return is_variant ? key.variant
                      : "(" + describe_setting(key.variant, key.precision, key.transfer) + ")";
  };
  answer.headline =
      fmt::format("On {0}, {1} {2} is {3} faster than {1} {4}{5}. {6}",
                  describe_device(run.result, run.index.device(fast.key.device)), fast.key.workload,
                  name(fast.key), format_factor(slow_trip.median_s / fast_trip.median_s),
                  name(slow.key), at_size(fast), answer.headline);
  if (const auto causes = main_findings(run.result, slow); !causes.empty()) {
    answer.paragraphs.push_back(fmt::format("For {}: {} {}", slowest->verdict.title,
                                            message_with_line(*causes[0]), causes[0]->advice));
  }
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
    if (!operations || is_judged_mapped(*judged.best)) continue;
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
  std::string to_whom;  // said where it also loses to another device on the host
  for (const Judged& judged : all) {
    if (is_won_on_host(index, judged))
      to_whom = " to " + describe_device(index.result(), index.device(judged.verdict.baseline));
    if (!judged.is_lost()) continue;
    const std::string loser =
        describe_device(index.result(), index.device(judged.best->key.device));
    if (device.empty()) device = loser;
    if (loser != device) continue;
    ++losses;
    if (is_judged_mapped(*judged.best)) continue;
    by_copies += copies_s(*judged.best) > judged.best->kernel->median_s ? 1 : 0;
    const auto resident = compare_with_baseline(index, *judged.best, Scenario::resident);
    won_if_resident += resident && resident->standing == Comparison::Standing::ahead ? 1 : 0;
  }
  if (by_copies == 0) return "";
  std::string text = fmt::format(
      "In {} that {} loses{}, copying the data there and back takes longer than the kernel.",
      count_among(by_copies, losses), device, to_whom);
  if (won_if_resident > 0) {
    text += fmt::format(
        " With the data already there it would win {}, so keep your data on the device from one "
        "kernel to the next.",
        won_if_resident == losses ? (losses == 1 ? "that too" : "those too")
                                  : count_among(won_if_resident, losses));
  }
  return text;
}

/// How to get the times by which a device with free maps is judged, and what they gain at most.
std::string describe_maps(const ResultIndex& index) {
  const auto gain = [](const Case& measured) {
    return measured.total->median_s / measured.mapped_total->median_s;
  };
  const Case* best = nullptr;
  for (const Series& series : all_series(index)) {
    const Case* leading = leading_case(index, series);
    if (leading == nullptr || !is_rankable(*series.device, *leading) || !is_judged_mapped(*leading))
      continue;
    if (best == nullptr || gain(*leading) > gain(*best)) best = leading;
  }
  if (best == nullptr) return "";
  return fmt::format(
      "{} needs no copies, so it is judged with mapped buffers, which make {} {} faster. {}.",
      as_opening(describe_device(index.result(), index.device(best->key.device))),
      series_name(best->key), format_factor(gain(*best)), mapped_advice);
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

void add_causes(const ResultIndex& index, const Judged& judged, Answer& answer) {
  const auto findings = main_findings(index.result(), *judged.best);
  for (const Finding* finding : findings) {
    // describe_maps has said it all.
    if (finding->code == FindingCode::transfer_bound && is_judged_mapped(*judged.best)) continue;
    // The headline has said why a device loses to its copies.
    const bool is_told = judged.is_lost() && finding->code == FindingCode::transfer_bound;
    answer.paragraphs.emplace_back(
        trim((is_told ? "" : message_with_line(*finding)) + " " + finding->advice));
  }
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
    return {
        "To look for the line with an overrun or a race, run:",
        "clcompare inspect " + job_operand(run, faulty->key) + chosen_options(run, faulty->key)};
  }
  const CaseKey& key = subject->best->key;
  if (!run.has_full_findings) {
    return {fmt::format("To see what holds {} back, and what would help, run:", key.workload),
            "clcompare explain " + job_operand(run, key) +
                chosen_options(run, key, /*with_transfer=*/true)};
  }
  if (job_file_of(result, key.workload) == nullptr)
    return {"To ask the same of your own program, put its command after `clcompare explain --`."};
  return step_to_compare(run, key);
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
    const auto failed = std::ranges::find_if(result.cases, is_failure, &Case::status);
    if (all[0].best == nullptr && failed != result.cases.end()) {
      answer.paragraphs.push_back(fmt::format("On {}, the status is {}: {}", failed->key.device,
                                              name_of(failed->status),
                                              split(failed->reason, '\n').front()));
    }
  } else if (std::ranges::all_of(all, [&](const Judged& one) {
               return one.verdict.workload == all[0].verdict.workload;
             })) {
    answer.headline = name_wins(index, all);
    compare_settings(run, all, answer);
  } else {
    answer.headline = name_wins(index, all);
    answer.paragraphs = {describe_kind_of_work(index, all), describe_losses(index, all),
                         describe_small_sizes(all, result)};
  }
  if (const std::string maps = describe_maps(index); !maps.empty())
    answer.paragraphs.push_back(maps);
  if (std::ranges::all_of(result.devices, runs_on_host) && all.size() > 1)
    answer.paragraphs.emplace_back("No GPU took part: every device here is the same processor.");
  return answer;
}

}  // namespace clcompare::report
