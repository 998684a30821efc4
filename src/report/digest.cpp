#include "report/digest.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

/// The largest of the sizes that the most devices finished.
std::optional<std::int64_t> commonest_size(const CommonBenchmark& common) {
  std::map<std::int64_t, int> finishers;
  for (const auto& entry : common.entries) {
    for (const auto& series : entry.benchmark.series) {
      for (const Case* measured : series.cases) {
        if (is_rankable(*series.device, *measured)) ++finishers[measured->key.size];
      }
    }
  }
  if (finishers.empty()) return std::nullopt;
  const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(finishers.rbegin(), finishers.rend(), fewer)->first;
}

UnrankedSizes unranked_of(const Case& measured) {
  const bool implausible = measured.status == Status::ok;
  return {.key = measured.key,
          .sizes = size_cell(measured),
          .status = implausible ? "implausible" : name_of(measured.status),
          .reason = implausible ? "faster than the hardware allows" : measured.reason,
          .is_failure = implausible || is_failure(measured.status)};
}

}  // namespace

std::vector<ResultIndex> index_runs(const std::vector<LabelledResult>& runs) {
  std::vector<ResultIndex> indexes;
  indexes.reserve(runs.size());
  for (const auto& run : runs) indexes.emplace_back(run.result);
  return indexes;
}

std::vector<CommonBenchmark> benchmarks_across_runs(const std::vector<ResultIndex>& indexes) {
  std::vector<CommonBenchmark> all_common;
  std::map<std::tuple<std::string, std::string, Precision, Transfer>, std::size_t> places;
  for (std::size_t run = 0; run < indexes.size(); ++run) {
    if (!indexes[run].result().comparisons.empty()) continue;
    for (const auto& benchmark : all_benchmarks(indexes[run])) {
      const auto [place, is_new] = places.try_emplace(
          {benchmark.workload, benchmark.variant, benchmark.precision, benchmark.transfer},
          places.size());
      if (is_new) all_common.emplace_back();
      all_common[place->second].entries.push_back(
          {run, benchmark, verdict_on(indexes[run], benchmark)});
    }
  }
  for (auto& common : all_common) {
    if (common.entries.size() == 1) common.size = common.entries[0].verdict.size;
    if (!common.size) common.size = commonest_size(common);
  }
  return all_common;
}

std::string standing_of(const ResultIndex& index, const Case& measured, Scenario scenario) {
  const Device* baseline = index.baseline_device(measured.key.workload);
  if (baseline != nullptr && baseline->id == measured.key.device) return "baseline";
  const auto comparison = compare_with_baseline(index, measured, scenario);
  return comparison ? describe_ratio(*comparison) : "-";
}

std::vector<UnrankedSizes> find_unranked_sizes(const ResultIndex& index) {
  std::vector<UnrankedSizes> unranked;
  for (const auto& series : all_series(index)) {
    bool follows_unranked = false;
    for (const Case* measured : series.cases) {
      const bool may_join =
          std::exchange(follows_unranked, !is_rankable(*series.device, *measured));
      if (!follows_unranked) continue;
      auto sizes = unranked_of(*measured);
      // Once a size is skipped so are the larger ones, each with figures of its own.
      if (may_join && unranked.back().status == sizes.status &&
          (measured->status == Status::skipped || unranked.back().reason == sizes.reason)) {
        unranked.back().sizes = format_size(unranked.back().key.size) + " to " + sizes.sizes;
      } else {
        unranked.push_back(std::move(sizes));
      }
    }
  }
  std::ranges::stable_sort(unranked, std::greater<>(), &UnrankedSizes::is_failure);
  return unranked;
}

Facts machine_facts(const Result& result) {
  const Machine& machine = result.machine;
  std::vector<std::string> settings;
  for (const auto& [name, value] : machine.environment) {
    settings.push_back(fmt::format("{}={}", name, value));
  }
  Facts facts{{"CPU", machine.cpu},
              {"cores", machine.cores > 0 ? std::to_string(machine.cores) : ""},
              {"memory", machine.memory_bytes > 0 ? format_bytes(machine.memory_bytes) : ""},
              {"system", machine.os},
              {"date", machine.date},
              {"settings", join(settings, " ")},
              {"version", result.tool.version},
              {"command", join(result.tool.command_line, " ")}};
  for (const auto& warning : result.warnings) facts.emplace_back("warning", warning);
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

Facts roof_facts(const Roofs& roofs) {
  const auto show = [](const std::optional<double>& roof, std::string (*format)(double)) {
    return roof ? format(*roof) : "-";
  };
  return {{"memory", show(roofs.memory_bytes_per_s, format_bandwidth)},
          {"f32", show(roofs.f32_flops_per_s, format_flop_rate)},
          {"f64", show(roofs.f64_flops_per_s, format_flop_rate)},
          {"to device", show(roofs.to_device_bytes_per_s, format_bandwidth)},
          {"readback", show(roofs.readback_bytes_per_s, format_bandwidth)},
          {"launch", show(roofs.launch_s, format_seconds)}};
}

}  // namespace clcompare
