// Each kernel's source, with the cost of each line.

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/kernel_cost.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/source_text.hpp"

namespace clcompare::report {
namespace {

/// From this share on, a line says what its time goes to.
constexpr double notable_share = 0.05;

/// From this share of a program's kernels on, one is listed without --detail.
constexpr double notable_kernel_share = 0.1;

/// A run of lines that cost nothing is left out beyond this length.
constexpr std::size_t longest_idle_run = 12;

std::string describe_search(const Inspection& inspection) {
  const FaultSearch& search = *inspection.search;
  if (is_searched_whole(inspection)) return "It looked for overruns and races in all of the work.";
  std::string text =
      fmt::format("It looked for overruns and races in {}{}", search.has_gaps ? "parts of " : "",
                  counted(search.groups, "work-group"));
  if (search.small_size) {
    text += ", and in the whole of ";
    if (search.small_launches < search.of_small_launches)
      text +=
          fmt::format("{} of the {} launches of ", search.small_launches, search.of_small_launches);
    text += "a run at n = " + format_size(*search.small_size);
  }
  return text + ". One in the rest would go unseen.";
}

std::string describe_sample(const Inspection& inspection) {
  const Sample& sample = inspection.sample;
  const bool is_all = sample.groups >= sample.of_groups;
  std::string text =
      fmt::format("The simulator ran {} of {} work-items",
                  is_all ? (sample.groups == 1 ? "the one work-group"
                                               : fmt::format("all {} work-groups", sample.groups))
                         : fmt::format("{} of the {} work-groups", sample.groups, sample.of_groups),
                  format_range(sample.local));
  if (sample.of_launches > 1)
    text += fmt::format(", in {} of the {} launches", sample.launches, sample.of_launches);
  if (sample.skips_iterations) text += ", and only parts of long loops";
  if (sample.unreached_loops > 0)
    text += fmt::format(", and never entered {}", counted(sample.unreached_loops, "loop"));
  if (inspection.search) return text + ". " + describe_search(inspection);
  return text + (is_all && !sample.skips_iterations
                     ? "."
                     : ". An overrun or a race in the rest would go unseen.");
}

std::optional<std::string> describe_narrow_launch(const Inspection& inspection) {
  constexpr double few_items = 4096;
  const auto& global = inspection.sample.global;
  const double items = std::accumulate(global.begin(), global.end(), 1.0, std::multiplies<>());
  if (items >= few_items || global.empty()) return std::nullopt;
  return fmt::format("With only {}, `{}` leaves most of a GPU idle, whatever its lines cost.",
                     counted(static_cast<std::int64_t>(items), "work-item"), inspection.kernel);
}

void leave_out_idle_runs(std::vector<ListedLine>& lines) {
  const auto is_idle = [](const ListedLine& line) {
    return line.share == 0 && !line.is_named && !line.number.empty();
  };
  for (auto start = lines.begin(); start != lines.end(); ++start) {
    const auto end = std::find_if_not(start, lines.end(), is_idle);
    if (end - start <= static_cast<std::ptrdiff_t>(longest_idle_run)) continue;
    start = lines.erase(start + 1, end - 3) - 1;
    *start = {.text = "..."};
  }
}

std::vector<ListedLine> listed_lines(const ResultIndex& index, const Inspection& inspection,
                                     const KernelCost& cost) {
  std::map<std::pair<std::string, std::int64_t>, ListedLine> by_place;
  for (const SourceLine& line : inspection.source)
    by_place[{line.file, line.line}].text = with_spaces_for_tabs(line.text);
  for (std::size_t i = 0; i < inspection.lines.size() && cost.seconds > 0; ++i) {
    const InspectedLine& line = inspection.lines[i];
    ListedLine& listed = by_place[{line.file, line.line}];
    listed.share = cost.lines[i].seconds / cost.seconds;
    if (listed.share >= notable_share) listed.note = describe_cost(line, cost.lines[i]);
  }
  for (const Finding& finding : index.result().findings) {
    if (finding.key != inspection.key || finding.kernel != inspection.kernel) continue;
    for (const std::int64_t line : finding.lines) {
      ListedLine& listed = by_place[{finding.file, line}];
      listed.note =
          (std::exchange(listed.is_named, true) ? listed.note + ", " : "") + name_of(finding.code);
    }
  }
  std::vector<ListedLine> lines;
  std::string file;
  for (auto& [place, listed] : by_place) {
    if (place.first != file) lines.push_back({.text = file = place.first});
    listed.number = std::to_string(place.second);
    lines.push_back(listed);
  }
  leave_out_idle_runs(lines);
  return lines;
}

/// `all_s` is the cost of all the kernels of its job or program.
Card kernel_card(const Run& run, const Inspection& inspection, double all_s) {
  const ResultIndex& index = run.index;
  const Device& device = index.device(inspection.key.device);
  const KernelCost cost = cost_of(device, inspection);
  Card card{labelled(run, fmt::format("Kernel `{}` of {}{}", inspection.kernel,
                                      series_name(inspection.key), index.at_size(inspection.key))),
            {inspection.key.workload}};
  card.blocks.push_back({Listing{listed_lines(index, inspection, cost)}});
  if (index.inspections_of(inspection.key).size() > 1 && cost.seconds > 0)
    card.title += fmt::format(", with about {} of the {} cost", format_share(cost.seconds / all_s),
                              run.result.trace ? "kernels'" : "job's");
  // A program may have dozens of kernels, and its table of counts lists them all.
  if (run.result.trace && cost.seconds < notable_kernel_share * all_s &&
      std::ranges::count(run.result.findings, inspection.kernel, &Finding::kernel) == 0)
    card.depth = Depth::detail;
  add_text(card, describe_doubt(inspection).value_or(""), Tone::warning);
  if (!inspection.problem.empty()) return card;
  std::vector<std::string> notes{fmt::format(
      "It does {}{:.3g} floating-point operations, and needs {} of global memory moved.",
      inspection.sample.is_cut_short ? "at least " : "", inspection.flops,
      format_bytes(inspection.bytes))};
  if (const auto narrow = describe_narrow_launch(inspection)) notes.push_back(*narrow);
  notes.push_back(describe_sample(inspection));
  if (const std::string& source = inspection.sample.data_from; !source.empty())
    notes.push_back(
        fmt::format("Its data is what the earlier launches left when they ran on {}.", source));
  add_text(card, join(notes, " "), Tone::faint);
  return card;
}

}  // namespace

Section inspection_section(const Runs& runs) {
  Section section{"source", "Source", "Each line has its estimated share of the kernel's time."};
  for (const Run* run : runs) {
    if (run->result.inspections.empty()) continue;
    std::map<CaseKey, double> all_s;
    for (const Inspection& kernel : run->result.inspections)
      all_s[kernel.key] += cost_of(run->index.device(kernel.key.device), kernel).seconds;
    for (const Inspection& kernel : run->result.inspections)
      section.cards.push_back(kernel_card(*run, kernel, all_s.at(kernel.key)));
    const Device& device = run->result.devices.front();
    section.cards.push_back(
        {.blocks = {{Warning{
             fmt::format(
                 "Nothing was timed. Shares and gains are estimates for {}, with {} and {}.",
                 device.name, format_flop_rate(device.roofs.f32_flops_per_s.value_or(0)),
                 format_bandwidth(device.roofs.memory_bytes_per_s.value_or(0))),
             Tone::faint}}}});
  }
  return section;
}

}  // namespace clcompare::report
