#include "report/chart_data.hpp"

#include <algorithm>
#include <cmath>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/result/json.hpp"

namespace clcompare::report {
namespace {

Json roofs_data(const Device& device) {
  const Roofs& roofs = device.roofs;
  Json slopes = Json::array();
  const auto add_slope = [&](const char* kind, const std::optional<double>& rate) {
    if (rate) slopes.push_back({{"kind", kind}, {"bytes_per_s", *rate}});
  };
  add_slope("memory", roofs.memory_bytes_per_s);
  add_slope("link", roofs.to_device_bytes_per_s);
  for (const auto& level : cache_roofs(roofs)) add_slope("cache", level.bytes_per_s);
  Json ceilings = Json::array();
  for (const auto precision : {Precision::f32, Precision::f64}) {
    if (const auto rate = flop_roof(roofs, precision)) {
      ceilings.push_back({{"kind", precision}, {"flops_per_s", *rate}});
    }
  }
  Json data{{"slopes", slopes}, {"ceilings", ceilings}};
  for (const char* curve : {"working_sets", "intensities", "to_device", "readback"}) {
    data[curve] = Json::array();
  }
  const auto add_point = [&](const char* curve, double x, double y) {
    if (x > 0 && y > 0 && std::isfinite(y)) data[curve].push_back({{"x", x}, {"y", y}});
  };
  for (const auto& at : roofs.working_sets)
    add_point("working_sets", at.size_bytes, at.bytes_per_s);
  for (const auto& at : roofs.intensities)
    add_point("intensities", at.flops_per_byte, at.flops_per_s);
  for (const auto& at : roofs.transfers) {
    add_point("to_device", at.size_bytes, at.size_bytes / at.to_device_s);
    add_point("readback", at.size_bytes, at.size_bytes / at.readback_s);
  }
  return data;
}

/// A series at its largest size. It has no `kernel` point if its work is not counted.
Json roofline_point(const Device& device, const Case& measured) {
  Json point{{"workload", measured.key.workload},
             {"name", series_name(measured.key)},
             {"at_size", at_size(measured)}};
  const auto place = place_on_roofline(device, measured);
  if (!place || !place->flops_per_byte) return point;
  point["kernel"] = {{"x", place->flops_per_byte}, {"y", place->flops_per_s}};
  point["share"] = format_share(place->share_of_roof);
  point["kernel_bound"] = place->kernel_bound;
  point["round_trip_bound"] = place->round_trip_bound;
  if (device.type != DeviceType::native) {
    // Only against the bytes that cross the link is the link's roof a limit.
    const double copied_bytes = 1.0 * measured.to_device_bytes + measured.readback_bytes;
    const bool copies = !measured.zero_copy && copied_bytes > 0;
    point["round_trip"] = {{"x", *measured.flops / (copies ? copied_bytes : *measured.bytes)},
                           {"y", *measured.flops / measured.total->median_s}};
  }
  return point;
}

/// "2.1x slower", "baseline", or "-".
std::string standing_of(const ResultIndex& index, const Case& measured, Scenario scenario) {
  const Device* baseline = index.baseline_device(measured.key.workload);
  if (baseline != nullptr && baseline->id == measured.key.device) return "baseline";
  const auto comparison = compare_with_baseline(index, measured, scenario);
  return comparison ? describe_ratio(*comparison) : "-";
}

Json case_data(const ResultIndex& index, const Case& measured) {
  Json data{{"size", measured.key.size},
            {"size_text", format_size(measured.key.size)},
            {"at_size", at_size(measured)},
            {"zero_copy", measured.zero_copy},
            {"check", measured.check}};
  if (measured.to_device) data["to_device_s"] = measured.to_device->median_s;
  if (measured.readback) data["readback_s"] = measured.readback->median_s;
  const auto add_scenario = [&](const char* key, const Case& shown, Scenario scenario) {
    const Timing& timing = scenario == Scenario::resident ? *shown.kernel : best_round_trip(shown);
    data[key] = {{"median_s", timing.median_s},
                 {"low_s", timing.low_s},
                 {"high_s", timing.high_s},
                 {"standing", standing_of(index, shown, scenario)}};
    if (const auto comparison = compare_with_baseline(index, shown, scenario)) {
      data[key]["speedup"] = comparison->speedup;
    }
  };
  add_scenario("kernel", measured, Scenario::resident);
  add_scenario("total", measured, Scenario::round_trip);
  // The phases belong to the copying run, even where `total` is that of mapped buffers.
  if (is_judged_mapped(measured))
    add_scenario("copying", with_copies_only(measured), Scenario::round_trip);
  return data;
}

Json series_data(const Run& run, const Series& series, const Verdict& verdict) {
  Json cases = Json::array();
  for (const Case* measured : series.cases) {
    if (is_rankable(*series.device, *measured)) cases.push_back(case_data(run.index, *measured));
  }
  const CaseKey& key = series.cases.front()->key;
  Json crossovers = Json::array();
  for (const Crossover& at : run.result.crossovers) {
    if (at.size &&
        key == CaseKey{at.workload, at.variant, at.device, key.size, at.precision, at.transfer})
      crossovers.push_back({{"scenario", at.scenario}, {"size", at.size}, {"reason", at.reason}});
  }
  return {{"device", run.places.at(key.device)},
          {"is_baseline", key.device == verdict.baseline},
          {"judged_size", verdict.size},
          {"cases", cases},
          {"crossovers", crossovers}};
}

}  // namespace

std::string chart_data(const std::vector<Run>& runs) {
  Json data{{"devices", Json::array()}, {"benchmarks", Json::array()}};
  Runs all;
  for (const Run& run : runs) {
    for (const auto& [id, place] : run.places) {
      const Device& device = run.index.device(id);
      data["devices"][place] = {{"run", all.size()},
                                {"is_native", device.type == DeviceType::native},
                                {"roofs", roofs_data(device)},
                                {"points", Json::array()}};
    }
    for (const Series& series : all_series(run.index)) {
      const auto largest = std::find_if(series.cases.rbegin(), series.cases.rend(),
                                        [&](auto* at) { return is_rankable(*series.device, *at); });
      if (largest == series.cases.rend()) continue;
      data["devices"][run.places.at(series.device->id)]["points"].push_back(
          roofline_point(*series.device, **largest));
    }
    all.push_back(&run);
  }
  for (const CommonBenchmark& common : common_benchmarks(all)) {
    Json& benchmark = data["benchmarks"].emplace_back(
        Json{{"workload", common.workload}, {"title", common.title}});
    const auto& meanings = common.entries.front().run->result.size_meanings;
    benchmark["size_meaning"] =
        meanings.contains(common.workload) ? meanings.at(common.workload) : "problem size";
    for (const auto& [run, judged] : common.entries) {
      for (const Series& series : judged->benchmark.series)
        benchmark["series"].push_back(series_data(*run, series, judged->verdict));
    }
  }
  return dump(data);
}

}  // namespace clcompare::report
