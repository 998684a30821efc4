#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace clcompare {

/// What --size asks for: the listed sizes, or a range whose two ends are in `sizes`.
struct SizeRequest {
  std::vector<std::int64_t> sizes;  ///< ascending, with no repeats
  bool is_range = false;
};

// Each of these throws an InputError that gives the cause and the nearest valid choice.

std::int64_t parse_size(std::string_view text);         ///< "4096", "1e6", "16M", "16Mi"
SizeRequest parse_size_request(std::string_view text);  ///< a size, a comma list or "1k..16M"

/// A figure that is not negative, with an optional prefix and `unit`: "64MiB" for the unit "B",
/// "2GiB/s" for "B/s", "1.5 TFLOP/s" for "FLOP/s", "16us" for "s".
double parse_quantity(std::string_view text, std::string_view unit);

}  // namespace clcompare
