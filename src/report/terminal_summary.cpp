#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "clcompare/analysis/caveats.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/terminal_parts.hpp"

namespace clcompare {
namespace {

/// With more rows than this, a CPU device keeps its row only where it is the best challenger.
constexpr std::size_t rows_for_all = 14;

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

bool is_ranked(const Series& series, const Case* measured) {
  return measured != nullptr && is_timed(*measured) && !is_implausible(*series.device, *measured);
}

/// The size that the most devices ran, and of those the largest.
std::optional<std::int64_t> common_size(const std::vector<Entry>& group) {
  std::map<std::int64_t, int> runners;
  for (const Entry& entry : group) {
    for (const Series& series : entry.benchmark->series) {
      for (const Case* measured : series.cases) {
        if (is_ranked(series, measured)) ++runners[measured->key.size];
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
      if (!is_ranked(series, measured)) continue;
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

void add_verdict(const Entry& entry, bool is_crowded, std::vector<Row>& rows) {
  const Verdict& verdict = *entry.verdict;
  for (const DeviceVerdict& device : verdict.devices) {
    const bool is_best = &device == &verdict.devices.front();
    if (is_crowded && !is_best && runs_on_host(entry.run->index.device(device.device))) continue;
    rows.push_back({{},
                    {is_best ? entry.run->label : ""},
                    {is_best ? verdict.winner : "", Ink::bold},
                    {device.device},
                    {device.round_trip},
                    {device.resident},
                    {device.bound}});
  }
}

void print_warnings(TerminalPage& page, const StudiedRun& run, bool needs_label) {
  const std::string label = needs_label ? run.label + ": " : "";
  const auto& cases = run.index.result().cases;
  const auto failed = std::ranges::count_if(cases, is_failure, &Case::status);
  if (failed > 0 && run.index.result().comparisons.empty()) {
    page.paragraph({"! ", Ink::bad},
                   {label + counted(failed, "case") + " failed; the reasons are above.", Ink::bad});
  }
  const auto implausible = std::ranges::count_if(cases, [&](const Case& measured) {
    return is_implausible(run.index.device(measured.key.device), measured);
  });
  if (implausible > 0) {
    page.paragraph({"! ", Ink::bad},
                   {fmt::format("{}implausible-timing: {} ran faster than the hardware allows, and "
                                "earned no speed-up.",
                                label, counted(implausible, "case")),
                    Ink::bad});
  }
  for (const std::string& caveat : caveats(run.index)) {
    page.paragraph({"! ", Ink::warning}, {label + caveat, Ink::warning});
  }
}

bool has_winner(const StudiedRun& run) {
  return std::ranges::any_of(run.verdicts,
                             [](const Verdict& verdict) { return verdict.winner != "-"; });
}

bool has_times(const StudiedRun& run) {
  return !run.benchmarks.empty() && std::ranges::any_of(run.index.result().cases, is_timed);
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

void print_summary(TerminalPage& page, const std::vector<StudiedRun>& runs) {
  std::size_t all_rows = 0;
  for (const StudiedRun& run : runs) {
    for (const Verdict& verdict : run.verdicts) all_rows += verdict.devices.size();
  }
  std::vector<Row> rows{headings({"workload", "machine", "winner", "device", "wins a round trip",
                                  "wins with resident data", "bound by"})};
  for (const auto& group : by_title(runs)) {
    const std::size_t first = rows.size();
    for (const Entry& entry : group) add_verdict(entry, all_rows > rows_for_all, rows);
    rows.at(first)[0].text = group.front().verdict->title;
  }
  if (runs.size() == 1) {
    for (Row& row : rows) row.erase(row.begin() + 1);
  }
  page.gap();
  if (std::ranges::any_of(runs, has_winner)) {
    page.line({{"Who wins", Ink::bold},
               {"  (the winner, and the speed-up in brackets, are at the largest size compared)"}});
    page.table(rows, std::vector<Align>(rows[0].size(), Align::left), 0);
    page.paragraph({},
                   {"A round trip copies the data to the device and back; resident data is there "
                    "already. \"from\" is the size n at which the device pulls ahead; with \"by\" "
                    "that may be sooner. \"link\" or \"copies\": the transfers outlast the kernel. "
                    "A percentage says how near the kernel comes to its roof.",
                    Ink::faint});
  }
  for (const StudiedRun& run : runs) print_warnings(page, run, runs.size() > 1);
  if (std::ranges::any_of(runs, has_times) && !page.style().findings && !page.style().detail) {
    page.paragraph({}, {"--detail shows every size. `clcompare explain WORKLOAD` (or JOB.toml) "
                        "says what would help.",
                        Ink::faint});
  }
}

}  // namespace clcompare
