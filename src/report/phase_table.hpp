#pragma once

#include "report/run.hpp"

// The three phases of cases, as bars and as figures.

namespace clcompare::report {

inline constexpr const char* phase_guide =
    "A bar shows the time for ▓ copying to the device, █ the kernel, and ░ copying back. Shorter "
    "is "
    "faster, and » marks a bar cut short. n is the size of the problem; 1Ki is 1024, and 1Mi is "
    "1024Ki.";

inline constexpr const char* mapped_note =
    "A mapped row is the same round trip with mapped buffers in place of the copies, timed as a "
    "whole. The verdict goes by it.";

/// Among the devices that can be ranked at this size.
double fastest_round_trip_s(const CommonBenchmark& common, std::int64_t size);

/// The device, the bar, the phases, the total and the ratio.
std::vector<Column> phase_columns(const CommonBenchmark& common);

/// Why a case's phases may not add up to its total. Empty if they do, within 5%.
std::string explain_sum_of_phases(const Case& measured);

/// Its bar is to the scale of all the devices' at that size.
Row phase_row(const CommonBenchmark& common, const CommonBenchmark::Entry& entry,
              const Case& measured);

/// The row that follows it, if the case is judged by its round trip with mapped buffers.
std::optional<Row> mapped_row(const CommonBenchmark& common, const CommonBenchmark::Entry& entry,
                              const Case& measured);

}  // namespace clcompare::report
