#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "clcompare/analysis/comparison.hpp"

namespace clcompare {

/// More sizes than this make a sweep.
inline constexpr std::size_t few_sizes = 3;

/// Cases that differ only in size.
struct Series {
  const Device* device = nullptr;
  std::vector<const Case*> cases;  ///< ascending in size, whatever their status; never empty
};

/// The series that do the same work, one for each device, in the order of the devices.
struct Benchmark {
  std::string workload;
  std::string variant;
  Precision precision = Precision::f32;
  Transfer transfer = Transfer::pinned;
  std::vector<Series> series;  ///< native's stands in every benchmark that it is the match for
};

// Both keep the order in which the result first names things, and point into the result.
std::vector<Series> all_series(const ResultIndex& index);
std::vector<Benchmark> all_benchmarks(const ResultIndex& index);

/// Null if the series has no case of that size.
const Case* case_at(const Series& series, std::int64_t size);

/// The case that speaks for a series: the largest that can be held against the baseline, else the
/// largest that is ok. Null if none is ok.
const Case* leading_case(const ResultIndex& index, const Series& series);

}  // namespace clcompare
