#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/terminal_parts.hpp"

namespace clcompare {
namespace {

Row headings(const std::vector<std::string>& names) {
  Row row;
  for (const std::string& name : names) row.push_back({name, Ink::faint});
  return row;
}

/// One machine's part in a workload.
struct Entry {
  const StudiedRun* run;
  const Benchmark* benchmark;
  const Verdict* verdict;
};

/// The machines' benchmarks, gathered by title in the order of their first mention.
std::vector<std::vector<Entry>> by_title(const std::vector<StudiedRun>& runs) {
  std::vector<std::vector<Entry>> groups;
  std::map<std::string, std::size_t> places;
  for (const StudiedRun& run : runs) {
    for (std::size_t i = 0; i < run.benchmarks.size(); ++i) {
      const auto [place, is_new] = places.emplace(run.verdicts[i].title, groups.size());
      if (is_new) groups.emplace_back();
      groups[place->second].push_back({&run, &run.benchmarks[i], &run.verdicts[i]});
    }
  }
  return groups;
}

/// The size that the most devices ran, and of those the largest.
std::optional<std::int64_t> common_size(const std::vector<Entry>& group) {
  std::map<std::int64_t, int> runners;
  for (const Entry& entry : group) {
    for (const Series& series : entry.benchmark->series) {
      for (const Case* measured : series.cases) {
        if (is_rankable(*series.device, *measured)) ++runners[measured->key.size];
      }
    }
  }
  const auto most =
      std::max_element(runners.rbegin(), runners.rend(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  return most == runners.rend() ? std::nullopt : std::optional(most->first);
}

void add_times(const std::vector<Entry>& group, std::int64_t size, std::vector<Row>& rows) {
  std::multimap<double, Row> ranked;
  for (const Entry& entry : group) {
    for (const Series& series : entry.benchmark->series) {
      const Case* measured = case_at(series, size);
      if (measured == nullptr || !is_rankable(*series.device, *measured)) continue;
      ranked.emplace(measured->total->median_s, Row{{},
                                                    {},
                                                    {entry.run->label},
                                                    {series.device->id},
                                                    {format_seconds(measured->kernel->median_s)},
                                                    {format_seconds(measured->total->median_s)}});
    }
  }
  const std::size_t first = rows.size();
  for (auto& [total_s, row] : ranked) {
    row.push_back({rows.size() == first
                       ? "fastest"
                       : format_factor(total_s / ranked.begin()->first) + " as long"});
    rows.push_back(row);
  }
  rows[first][0].text = group.front().verdict->title;
  rows[first][1].text =
      group.front().benchmark->series.front().cases.front()->has_n ? format_size(size) : "-";
}

}  // namespace

void print_side_by_side(TerminalPage& page, const std::vector<StudiedRun>& runs) {
  std::vector<Row> rows{headings({"workload", "n", "machine", "device", "kernel", "total", ""})};
  for (const auto& group : by_title(runs)) {
    if (const auto size = common_size(group)) add_times(group, *size, rows);
  }
  if (rows.size() == 1) return;
  page.gap();
  page.line({{"Side by side", Ink::bold}});
  page.table(rows,
             {Align::left, Align::right, Align::left, Align::left, Align::right, Align::right,
              Align::left},
             0);
}

}  // namespace clcompare
