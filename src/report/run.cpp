#include "report/run.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/core/text.hpp"

namespace clcompare::report {
namespace {

/// The largest of the sizes that the most devices finished.
std::optional<std::int64_t> commonest_size(const CommonBenchmark& common) {
  std::map<std::int64_t, int> finishers;
  for (const auto& entry : common.entries) {
    for (const Series& series : entry.judged->benchmark.series) {
      for (const Case* measured : series.cases) {
        if (is_rankable(*series.device, *measured)) ++finishers[measured->key.size];
      }
    }
  }
  if (finishers.empty()) return std::nullopt;
  const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(finishers.rbegin(), finishers.rend(), fewer)->first;
}

}  // namespace

std::string labelled(const Run& run, const std::string& text) {
  return run.label.empty() || text.empty() ? run.label + text : run.label + ": " + text;
}

Cell device_cell(const Run& run, const std::string& id) {
  Cell cell{run.label.empty() ? id : run.label + "/" + id};
  if (run.places.contains(id)) cell.device = run.places.at(id);
  return cell;
}

Subject subject_of(const Run& run, const std::string& workload, const std::string& device) {
  if (!run.places.contains(device)) return {workload};
  return {workload, {run.places.at(device)}};
}

std::string describe_setting(const std::string& variant, Precision precision, Transfer transfer) {
  return (variant == "default" ? "" : variant + ", ") + name_of(precision) +
         (transfer == Transfer::none ? "" : ", " + name_of(transfer));
}

std::vector<CommonBenchmark> common_benchmarks(const Runs& runs) {
  std::vector<CommonBenchmark> all;
  std::map<std::string, std::size_t> places;
  for (const Run* run : runs) {
    for (const JudgedBenchmark& judged : run->benchmarks) {
      const auto [place, is_new] = places.try_emplace(judged.verdict.title, all.size());
      if (is_new) all.push_back({judged.verdict.workload, judged.verdict.title});
      all[place->second].entries.push_back({run, &judged});
    }
  }
  for (CommonBenchmark& common : all) {
    if (common.entries.size() == 1) common.size = common.entries[0].judged->verdict.size;
    if (!common.size) common.size = commonest_size(common);
  }
  return all;
}

bool needs_overview(const Runs& runs) {
  if (runs.size() > 1) return true;
  std::set<std::string> workloads;
  for (const Case& measured : runs[0]->result.cases) workloads.insert(measured.key.workload);
  return workloads.size() > 4 && runs[0]->result.jobs.empty();
}

void add_text(Card& card, const std::string& text, Tone tone, Depth depth) {
  if (!text.empty()) card.blocks.push_back({Paragraph{text, tone}, depth});
}

void add_reason(Card& card, Paragraph opening, const std::string& reason, Depth depth) {
  const std::size_t end = std::min(reason.find('\n'), reason.size());
  if (end > 0) opening.text += fmt::format(": {}", trim(reason.substr(0, end)));
  const std::string log = reason.substr(std::min(end + 1, reason.size()));
  const bool is_repeat = std::ranges::any_of(card.blocks, [&](const Block& block) {
    const Log* earlier = std::get_if<Log>(&block.content);
    return earlier != nullptr && earlier->text == log && block.depth <= depth;
  });
  if (is_repeat) opening.text += " (the same log as above)";
  card.blocks.push_back({opening, depth});
  if (!is_repeat && !trim(log).empty()) card.blocks.push_back({Log{log}, depth});
}

}  // namespace clcompare::report
