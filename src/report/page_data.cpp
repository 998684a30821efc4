#include "report/page_data.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "clcompare/analysis/caveats.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/result/json.hpp"
#include "report/comparison_text.hpp"
#include "report/digest.hpp"
#include "report/inspection_text.hpp"
#include "report/page_answer.hpp"
#include "report/page_trace.hpp"
#include "report/roof_table.hpp"

namespace clcompare {
namespace {

using SeriesKey = std::tuple<std::string, std::string, std::string, Precision, Transfer>;

/// A run, and where its parts stand among those of all runs.
struct Run {
  const ResultIndex* index = nullptr;
  std::size_t machine = 0;
  std::map<std::string, std::size_t> device_places;
  std::multimap<SeriesKey, const Crossover*> crossovers;

  Json place_of(const std::string& id) const {
    const auto found = device_places.find(id);
    return found == device_places.end() ? Json() : Json(found->second);
  }
};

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
  Json data{{"slopes", slopes}, {"ceilings", ceilings}, {"notes", roofs.notes}};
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

Json device_data(const Device& device, std::size_t machine) {
  Facts facts{
      {"platform", device.platform},
      {"driver", device.driver},
      {"compute units", device.compute_units > 0 ? std::to_string(device.compute_units) : ""},
      {"memory", device.memory_bytes > 0 ? format_bytes(device.memory_bytes) : ""}};
  for (const auto& [name, value] : roof_facts(device.roofs)) {
    facts.emplace_back(name + (name == "launch" ? " latency" : " roof"), value == "-" ? "" : value);
  }
  facts.insert(facts.end(), device.settings.begin(), device.settings.end());
  for (const auto& note : device.roofs.notes) facts.emplace_back("note", note);
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return {{"machine", machine},     {"id", device.id}, {"name", device.name},
          {"type", device.type},    {"facts", facts},  {"roofs", roofs_data(device)},
          {"points", Json::array()}};
}

Json case_data(const ResultIndex& index, const Case& measured) {
  Json data{{"size", measured.key.size},
            {"size_text", format_size(measured.key.size)},
            {"at_size", at_size(measured)},
            {"kernels", describe_launch_times(measured)},
            {"cores", measured.cores_used ? format_cores(*measured.cores_used) : ""},
            {"zero_copy", measured.zero_copy},
            {"check", measured.check}};
  if (measured.to_device) data["to_device_s"] = measured.to_device->median_s;
  if (measured.readback) data["readback_s"] = measured.readback->median_s;
  const auto add_scenario = [&](const char* key, Scenario scenario, const Timing& timing) {
    data[key] = {{"median_s", timing.median_s},
                 {"low_s", timing.low_s},
                 {"high_s", timing.high_s},
                 {"standing", standing_of(index, measured, scenario)}};
    if (const auto comparison = compare_with_baseline(index, measured, scenario)) {
      data[key]["speedup"] = comparison->speedup;
    }
  };
  add_scenario("kernel", Scenario::resident, *measured.kernel);
  add_scenario("total", Scenario::round_trip, *measured.total);
  return data;
}

Json series_data(const Run& run, const Series& series) {
  Json cases = Json::array();
  for (const Case* measured : series.cases) {
    if (is_rankable(*series.device, *measured)) cases.push_back(case_data(*run.index, *measured));
  }
  const CaseKey& key = series.cases.front()->key;
  Json crossovers = Json::array();
  const auto [first, last] = run.crossovers.equal_range(
      {key.workload, key.variant, key.device, key.precision, key.transfer});
  for (auto entry = first; entry != last; ++entry) {
    const Crossover& crossover = *entry->second;
    crossovers.push_back({{"scenario", crossover.scenario},
                          {"size", crossover.size},
                          {"size_text", crossover.size ? format_size(*crossover.size) : ""},
                          {"reason", crossover.reason}});
  }
  return {{"device", run.place_of(key.device)}, {"cases", cases}, {"crossovers", crossovers}};
}

Json verdict_data(const Run& run, const CommonBenchmark::Entry& entry) {
  const Verdict& verdict = entry.verdict;
  Json devices = Json::array();
  for (const auto& device : verdict.devices) {
    devices.push_back({{"device", run.place_of(device.device)},
                       {"resident", device.resident},
                       {"round_trip", device.round_trip},
                       {"cold", device.cold},
                       {"bound", device.bound},
                       {"sentences", device.sentences}});
  }
  return {{"machine", entry.run},
          {"size", verdict.size},
          {"headline", verdict.headline},
          {"baseline", run.place_of(verdict.baseline)},
          {"devices", devices}};
}

Json benchmark_data(const std::vector<Run>& runs, const CommonBenchmark& common) {
  const Verdict& first = common.entries.front().verdict;
  Json data{{"workload", first.workload}, {"title", first.title}, {"size", common.size}};
  data["series"] = Json::array();
  for (const auto& entry : common.entries) {
    data["verdicts"].push_back(verdict_data(runs[entry.run], entry));
    for (const auto& series : entry.benchmark.series) {
      data["series"].push_back(series_data(runs[entry.run], series));
    }
  }
  return data;
}

Json subject_data(const Run& run, const CaseKey& key) {
  return {
      {"workload", key.workload}, {"name", series_name(key)}, {"device", run.place_of(key.device)}};
}

void add_remarks(Json& data, const Run& run) {
  const Result& result = run.index->result();
  for (const auto& finding : result.findings) {
    if (result.trace) break;  // trace_data holds them.
    auto subject = subject_data(run, finding.key);
    subject.update(finding_data(*run.index, finding));
    subject["at_size"] = run.index->at_size(finding.key);
    if (!subject["device"].is_null()) data["findings"].push_back(std::move(subject));
  }
  for (const auto& sizes : find_unranked_sizes(*run.index)) {
    auto subject = subject_data(run, sizes.key);
    subject.update({{"sizes", sizes.sizes},
                    {"status", sizes.status},
                    {"reason", sizes.reason},
                    {"is_failure", sizes.is_failure}});
    data["unranked"].push_back(std::move(subject));
  }
}

Json comparison_data(const Run& run, const EditComparison& comparison) {
  const ComparisonText text = describe_comparison(*run.index, comparison);
  Json versions = Json::array();
  if (comparison.a_s && comparison.b_s) {
    versions.push_back({{"name", comparison.a}, {"seconds", *comparison.a_s}});
    versions.push_back({{"name", comparison.b}, {"seconds", *comparison.b_s}});
  }
  return {{"workload", comparison.workload},
          {"device", run.place_of(comparison.device)},
          {"answer", text.answer},
          {"details", text.details},
          {"log", text.log},
          {"versions", versions}};
}

Json prediction_data(const Run& run, const Prediction& prediction) {
  std::string subject = prediction.workload.empty() ? "the given work" : prediction.workload;
  if (prediction.size > 1) subject += " at n = " + format_size(*prediction.size);
  return {{"machine", run.machine},
          {"id", prediction.device},
          {"device", run.place_of(prediction.device)},
          {"subject", subject},
          {"to_device_s", prediction.to_device_s},
          {"kernel_s", prediction.kernel_s},
          {"readback_s", prediction.readback_s},
          {"total_s", prediction.total_s},
          {"arithmetic", prediction.arithmetic}};
}

void add_inspections(Json& data, const ResultIndex& index) {
  const Result& result = index.result();
  Json& report = data["inspections"].emplace_back(Json{{"model", inspection_model(result)}});
  for (const Inspection& inspection : result.inspections) {
    const Listing listing = listing_of(index, inspection);
    Json lines = Json::array();
    for (const ListedLine& line : listing.lines) {
      lines.push_back({{"number", line.number},
                       {"text", line.text},
                       {"share", line.share},
                       {"note", line.note},
                       {"is_named", line.is_named}});
    }
    report["listings"].push_back(
        {{"title", listing.title}, {"lines", lines}, {"notes", listing.notes}});
  }
}

Run add_run(Json& data, const std::string& label, const ResultIndex& index) {
  const Result& result = index.result();
  Run run{.index = &index, .machine = data["machines"].size()};
  for (const auto& device : result.devices) {
    run.device_places[device.id] = data["devices"].size();
    data["devices"].push_back(device_data(device, run.machine));
  }
  data["machines"].push_back({{"label", label},
                              {"answer", answer_data(index)},
                              {"facts", machine_facts(result)},
                              {"caveats", caveats(index)},
                              {"source_notice", source_notice(result)}});
  if (result.trace) data["traces"].emplace_back(trace_data(index))["machine"] = run.machine;
  if (result.kind == ResultKind::inspect) add_inspections(data, index);
  for (const auto& at : result.crossovers) {
    run.crossovers.emplace(SeriesKey{at.workload, at.variant, at.device, at.precision, at.transfer},
                           &at);
  }
  for (const auto& series : all_series(index)) {
    const auto largest = std::find_if(series.cases.rbegin(), series.cases.rend(),
                                      [&](auto* at) { return is_rankable(*series.device, *at); });
    if (largest == series.cases.rend()) continue;
    auto& device = data["devices"][run.device_places.at(series.device->id)];
    device["points"].push_back(roofline_point(*series.device, **largest));
  }
  add_remarks(data, run);
  for (const auto& comparison : result.comparisons)
    data["comparisons"].push_back(comparison_data(run, comparison));
  for (const auto& prediction : result.predictions)
    data["predictions"].push_back(prediction_data(run, prediction));
  return run;
}

Json roof_table_data(const RoofTable& table, const std::vector<Run>& runs) {
  Json data{{"guide", roof_table_guide}, {"vendor_note", table.vendor_note}};
  for (const auto& [run, device] : table.columns)
    data["columns"].push_back(runs[run].place_of(device->id));
  for (const auto& [kind, cells] : table.lines)
    data["lines"].push_back({{"label", kind->label}, {"meaning", kind->meaning}, {"cells", cells}});
  return data;
}

/// A browser would hide control characters, so they are spelt out, as on the terminal.
void make_printable(Json& json) {
  if (json.is_string()) json = printable_lines(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (auto& part : json) make_printable(part);
}

}  // namespace

std::string page_data(const std::vector<LabelledResult>& runs) {
  Json data;
  for (const char* list : {"machines", "devices", "benchmarks", "findings", "unranked",
                           "predictions", "comparisons", "inspections", "traces"}) {
    data[list] = Json::array();
  }
  const auto indexes = index_runs(runs);
  std::vector<Run> placed;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    placed.push_back(add_run(data, runs[i].label, indexes[i]));
  }
  const auto benchmarks = benchmarks_across_runs(indexes);
  for (const auto& common : benchmarks)
    data["benchmarks"].push_back(benchmark_data(placed, common));
  data["fastest_run"] = describe_fastest_run(runs, benchmarks);
  if (needs_roof_table(runs)) data["roof_table"] = roof_table_data(make_roof_table(runs), placed);
  make_printable(data);
  return dump(data);
}

}  // namespace clcompare
