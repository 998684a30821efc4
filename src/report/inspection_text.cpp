#include "report/inspection_text.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/kernel_cost.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/answer.hpp"
#include "report/digest.hpp"

namespace clcompare {
namespace {

/// From this share on, a line says what its time goes to.
constexpr double notable_share = 0.05;

/// A run of lines that cost nothing is left out beyond this length.
constexpr std::size_t longest_idle_run = 12;

std::string with_spaces_for_tabs(const std::string& text) {
  std::string spaced;
  for (const char letter : text)
    spaced += letter == '\t' ? std::string(2, ' ') : std::string(1, letter);
  return spaced;
}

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

}  // namespace

Listing listing_of(const ResultIndex& index, const Inspection& inspection) {
  const Device& device = index.device(inspection.key.device);
  const KernelCost cost = cost_of(device, inspection);
  Listing listing{fmt::format("Kernel `{}` of {}{}", inspection.kernel, series_name(inspection.key),
                              index.at_size(inspection.key)),
                  listed_lines(index, inspection, cost)};
  double all_s = 0;
  const auto kernels = index.inspections_of(inspection.key);
  for (const Inspection* kernel : kernels) all_s += cost_of(device, *kernel).seconds;
  if (kernels.size() > 1 && cost.seconds > 0)
    listing.title +=
        fmt::format(", with about {} of the job's cost", format_share(cost.seconds / all_s));
  if (const auto doubt = describe_doubt(inspection)) listing.notes.push_back(*doubt);
  if (!inspection.problem.empty()) return listing;
  listing.notes.push_back(fmt::format(
      "It does {}{:.3g} floating-point operations, and needs {} of global memory moved.",
      inspection.sample.is_cut_short ? "at least " : "", inspection.flops,
      format_bytes(inspection.bytes)));
  if (const auto narrow = describe_narrow_launch(inspection)) listing.notes.push_back(*narrow);
  listing.notes.push_back(describe_sample(inspection));
  if (const std::string& source = inspection.sample.data_from; !source.empty())
    listing.notes.push_back(
        fmt::format("Its data is what the earlier launches left when they ran on {}.", source));
  return listing;
}

const Finding* leading_finding(const Result& result) {
  const auto error =
      std::ranges::find(result.findings, std::optional<double>(), &Finding::estimated_gain);
  if (error != result.findings.end()) return &*error;
  const bool has_lead =
      !result.findings.empty() && std::ranges::all_of(result.inspections, is_whole);
  return has_lead ? &result.findings.front() : nullptr;
}

std::string inspection_answer(const ResultIndex& index) {
  const Result& result = index.result();
  if (const Finding* leading = leading_finding(result)) return message_with_line(*leading);
  const auto doubted = std::ranges::find_if_not(result.inspections, is_whole);
  if (doubted != result.inspections.end()) return *describe_doubt(*doubted);
  return "The sample shows no overrun, no race, and no line that wastes a GPU's time in a known "
         "way.";
}

std::string inspection_model(const Result& result) {
  const Device& device = result.devices.front();
  return fmt::format("Nothing was timed. Shares and gains are estimates for {}, with {} and {}.",
                     device.name, format_flop_rate(device.roofs.f32_flops_per_s.value_or(0)),
                     format_bandwidth(device.roofs.memory_bytes_per_s.value_or(0)));
}

std::vector<std::string> quoted_lines(const ResultIndex& index, const Finding& finding) {
  std::vector<std::string> quotes;
  for (const std::int64_t number : finding.lines) {
    std::string& quote = quotes.emplace_back(fmt::format("{}:{}", finding.file, number));
    for (const Inspection* inspection : index.inspections_of(finding.key)) {
      for (const SourceLine& line : inspection->source) {
        if (inspection->kernel == finding.kernel && line.file == finding.file &&
            line.line == number)
          quote += " | " + with_spaces_for_tabs(std::string(trim(line.text)));
      }
    }
  }
  return quotes;
}

std::string describe_stake(const ResultIndex& index, const Finding& finding) {
  std::vector<std::string> parts;
  // The other stakes are those of each run, which is why they rank above a larger one of these.
  const char* kind = finding.code == FindingCode::startup_cost ? "paid once" : "at stake";
  if (finding.seconds && index.find(finding.key) != nullptr)
    parts.push_back(fmt::format("about {} {}", format_seconds(*finding.seconds), kind));
  if (const std::string gain = describe_gain(finding); !gain.empty()) parts.push_back(gain);
  return join(parts);
}

std::string source_notice(const Result& result) {
  const auto has_source = [](const Inspection& inspection) { return !inspection.source.empty(); };
  if (std::ranges::none_of(result.inspections, has_source)) return "";
  return result.kind == ResultKind::inspect
             ? "This result holds the source of the kernels. Mind that before you post it."
             : "This result holds the source lines that its findings name. Mind that before you "
               "post it.";
}

}  // namespace clcompare
