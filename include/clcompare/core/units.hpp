#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clcompare {

inline constexpr std::int64_t kibi = 1024;
inline constexpr std::int64_t mebi = 1024 * kibi;
inline constexpr std::int64_t gibi = 1024 * mebi;

/// Three significant digits, with no exponent: "0.0123", "45.6", "13000".
std::string format_number(double value);

std::string format_seconds(double seconds);        ///< "15.3 ms"
std::string format_bytes(double bytes);            ///< "96 MiB"
std::string format_bandwidth(double bytes_per_s);  ///< "53.7 GB/s"
std::string format_flop_rate(double flops_per_s);  ///< "65.6 TFLOP/s"
std::string format_op_rate(double ops_per_s);      ///< "33.1 Top/s"

/// A size, exactly, as --size reads it: "64Mi", "10M", "4099".
std::string format_size(std::int64_t size);

/// The work-items of an OpenCL range; 1 for none.
std::int64_t items_in(const std::vector<std::int64_t>& range);

/// An OpenCL range, as --local reads it: "16x16".
std::string format_range(const std::vector<std::int64_t>& range);

}  // namespace clcompare
