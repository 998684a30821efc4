#include "clcompare/analysis/series.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace clcompare {
namespace {

std::int64_t size_of(const Case* measured) { return measured->key.size; }

/// What the cases of a series have in common.
CaseKey sizeless(CaseKey key) {
  key.size = 0;
  return key;
}

}  // namespace

std::vector<Series> all_series(const ResultIndex& index) {
  std::vector<Series> all;
  std::map<CaseKey, std::size_t> places;
  for (const Case& measured : index.result().cases) {
    const auto [place, is_new] = places.emplace(sizeless(measured.key), all.size());
    if (is_new) all.push_back({&index.device(measured.key.device), {}});
    all[place->second].cases.push_back(&measured);
  }
  for (Series& series : all) std::ranges::stable_sort(series.cases, {}, size_of);
  return all;
}

std::vector<Benchmark> all_benchmarks(const ResultIndex& index) {
  const std::vector<Series> all = all_series(index);
  std::vector<Benchmark> benchmarks;
  std::map<CaseKey, std::size_t> places;
  const auto enter = [&](const Series& series) {
    CaseKey key = sizeless(series.cases.front()->key);
    key.device.clear();
    const auto [place, is_new] = places.emplace(key, benchmarks.size());
    if (is_new) benchmarks.push_back({key.workload, key.variant, key.precision, key.transfer, {}});
    benchmarks[place->second].series.push_back(series);
  };

  std::map<CaseKey, const Series*> natives;
  for (const Series& series : all) {
    if (series.device->type == DeviceType::native) {
      CaseKey key = sizeless(series.cases.front()->key);
      key.transfer = Transfer::none;
      natives.emplace(key, &series);
    } else {
      enter(series);
    }
  }
  std::set<const Series*> matched;
  for (Benchmark& benchmark : benchmarks) {
    const auto variant = index.native_variant(benchmark.workload, benchmark.variant);
    const auto native = natives.find({benchmark.workload, variant.value_or(""), native_id, 0,
                                      benchmark.precision, Transfer::none});
    if (native != natives.end()) {
      benchmark.series.push_back(*native->second);
      matched.insert(native->second);
    }
    std::ranges::sort(benchmark.series, {}, &Series::device);
  }
  for (const Series& series : all) {
    if (series.device->type == DeviceType::native && !matched.contains(&series)) enter(series);
  }
  return benchmarks;
}

const Case* case_at(const Series& series, std::int64_t size) {
  const auto found = std::ranges::lower_bound(series.cases, size, {}, size_of);
  return found != series.cases.end() && size_of(*found) == size ? *found : nullptr;
}

const Case* leading_case(const ResultIndex& index, const Series& series) {
  const Case* timed = nullptr;
  const Case* compared = nullptr;
  for (const Case* measured : series.cases) {
    if (is_timed(*measured)) timed = measured;
    if (compare_with_baseline(index, *measured, Scenario::round_trip)) compared = measured;
  }
  return compared != nullptr ? compared : timed;
}

}  // namespace clcompare
