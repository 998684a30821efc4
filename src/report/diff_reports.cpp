#include "clcompare/report/diff_reports.hpp"

#include <map>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/statistics.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/result/json.hpp"
#include "report/digest.hpp"
#include "report/markdown_writer.hpp"
#include "report/terminal_page.hpp"

namespace clcompare {
namespace {

using Cells = std::vector<std::string>;

/// What both of the formats for people say.
struct DiffText {
  std::string outcome;
  Cells headers{"verdict", "workload", "device", "n",       "phase",
                "old",     "new",      "change", "fastest", "noise"};
  std::vector<Cells> rows;
  std::vector<std::string> notes;
};

std::string describe_change(double ratio) {
  return ratio >= 2 ? format_factor(ratio) : fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

bool compares_counts(const Diff& diff) {
  return !diff.changes.empty() && !diff.changes.front().kernel.empty();
}

/// The device, or where counts are compared the kernel.
std::string subject_of(const Change& change) {
  return change.kernel.empty() ? change.key.device : change.kernel;
}

Cells row_of(const Change& change) {
  Cells row{name_of(change.verdict), series_name(change.key), subject_of(change),
            change.has_n ? format_size(change.key.size) : "-"};
  if (!change.kernel.empty()) {
    row.push_back(change.counts ? describe_change(change.counts->ratio) : "-");
  } else if (const auto& time = change.time) {
    row.insert(row.end(),
               {name_of(time->phase), format_seconds(time->old_s), format_seconds(time->new_s),
                describe_change(time->ratio()), describe_change(time->fastest_ratio),
                fmt::format("{:.0f}%", 100 * (time->noise - 1))});
  } else {
    row.insert(row.end(), {"-", "-", "-", "-", "-", "-"});
  }
  return row;
}

/// A short diff is listed whole. A long one is mostly noise, and sizes that one run's search for
/// a crossover chose and the other's did not.
bool is_worth_listing(const Change& change, const Diff& diff) {
  constexpr std::size_t short_diff = 20;
  return diff.changes.size() <= short_diff || is_regression(change.verdict) ||
         change.verdict == ChangeVerdict::faster || (diff.strict && change.lost_its_time);
}

DiffText text_of(const Diff& diff, bool detail) {
  DiffText text;
  if (compares_counts(diff)) text.headers = {"verdict", "workload", "kernel", "n", "counted cost"};
  std::map<ChangeVerdict, std::int64_t> counts;
  std::vector<double> doubted_noises;
  for (const auto& change : diff.changes) {
    ++counts[change.verdict];
    if (change.verdict == ChangeVerdict::inconclusive && change.time && !change.blames_load) {
      doubted_noises.push_back(change.time->noise);
    }
    if (!detail && !is_worth_listing(change, diff)) continue;
    text.rows.push_back(row_of(change));
    if (change.reason.empty()) continue;
    text.notes.push_back(fmt::format(
        "{}{}{}{}: {}", series_name(change.key), change.kernel.empty() ? " on " : ", kernel ",
        subject_of(change), change.has_n ? " at n = " + format_size(change.key.size) : "",
        split(change.reason, '\n').front()));
  }
  std::vector<std::string> tally;
  std::int64_t regressions = 0;
  for (const auto& [verdict, count] : counts) {
    tally.push_back(fmt::format("{} {}", count, name_of(verdict)));
    if (is_regression(verdict)) regressions += count;
  }
  const bool is_open = counts.contains(ChangeVerdict::inconclusive) || !has_compared_anything(diff);
  const char* all_clear = is_open ? "No regression is proved" : "No regression";
  text.outcome = fmt::format("{} at a threshold of {:g}%: {}.",
                             regressions > 0 ? counted(regressions, "regression") : all_clear,
                             100 * diff.threshold, join(tally));
  if (const auto failure = diff.strict ? strict_failure(diff) : std::nullopt)
    text.outcome = fmt::format("Failed under --strict: {}. {}", *failure, text.outcome);
  if (!doubted_noises.empty()) {
    text.notes.push_back(fmt::format(
        "Noise of about {:.0f}% leaves {} inconclusive. To settle that, measure both runs again "
        "with more --rounds, a larger size or a quieter machine.",
        100 * (median(doubted_noises) - 1), counted(std::ssize(doubted_noises), "change")));
  }
  if (text.rows.size() < diff.changes.size()) text.notes.emplace_back("--detail lists every case.");
  return text;
}

Ink ink_for(const std::string& verdict) {
  const auto parsed = parse_enum<ChangeVerdict>(verdict, "verdict");
  if (is_regression(parsed)) return Ink::bad;
  if (parsed == ChangeVerdict::inconclusive) return Ink::warning;
  return parsed == ChangeVerdict::faster ? Ink::good : Ink::plain;
}

}  // namespace

std::string render_diff_terminal(const Diff& diff, const TerminalStyle& style) {
  const auto text = text_of(diff, style.detail);
  TerminalPage page(style);
  std::vector<Row> rows(1);
  for (const auto& header : text.headers) rows[0].push_back({header, Ink::faint});
  for (const auto& cells : text.rows) {
    Row& row = rows.emplace_back();
    for (const auto& cell : cells) row.push_back({cell, row.empty() ? ink_for(cell) : Ink::plain});
  }
  std::vector alignments{Align::left, Align::left, Align::left};
  alignments.resize(text.headers.size(), Align::right);
  if (!text.rows.empty()) page.table(rows, alignments, 0);
  page.gap();
  for (const auto& note : text.notes) page.paragraph({}, {note});
  page.paragraph({}, {text.outcome, Ink::bold});
  return page.text();
}

std::string render_diff_markdown(const Diff& diff, bool detail) {
  const auto text = text_of(diff, detail);
  MarkdownWriter out;
  out.heading(2, "clcompare diff");
  out.paragraph(text.outcome);
  for (const auto& warning : diff.warnings) out.paragraph("Warning: " + warning);
  out.table(text.headers, text.rows);
  out.bullets(text.notes);
  return out.text();
}

std::string render_diff_json(const Diff& diff) {
  Json changes = Json::array();
  for (const auto& change : diff.changes) {
    Json& entry = changes.emplace_back(change.key);
    entry["device_name"] = change.device_name;
    entry["verdict"] = change.verdict;
    entry["reason"] = change.reason;
    const auto& time = change.time;
    entry["ratio"] = time ? Json(time->ratio()) : Json();
    entry["phase"] = time ? Json(time->phase) : Json();
    entry["old_s"] = time ? Json(time->old_s) : Json();
    entry["new_s"] = time ? Json(time->new_s) : Json();
    entry["fastest_ratio"] = time ? Json(time->fastest_ratio) : Json();
    entry["noise"] = time ? Json(time->noise) : Json();
    if (!change.kernel.empty()) entry["kernel"] = change.kernel;
    if (!change.counts) continue;
    entry["ratio"] = change.counts->ratio;
    for (const auto& [field, key] : count_kinds) {
      entry["old_counts"][key] = change.counts->before.*field;
      entry["new_counts"][key] = change.counts->after.*field;
    }
  }
  const Json json{{"format", result_format},
                  {"threshold", diff.threshold},
                  {"warnings", diff.warnings},
                  {"strict_failure", diff.strict ? strict_failure(diff) : std::nullopt},
                  {"changes", std::move(changes)}};
  return dump(json, 2) + "\n";
}

}  // namespace clcompare
