#include "clcompare/core/sizes.hpp"

#include <cmath>
#include <cstdlib>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

SizeRequest request_or_nothing(std::string_view text) {
  try {
    return parse_size_request(text);
  } catch (const InputError&) {
    return {};
  }
}

double quantity_or_zero(std::string_view text, std::string_view unit) {
  try {
    return parse_quantity(text, unit);
  } catch (const InputError&) {
    return 0;
  }
}

}  // namespace
}  // namespace clcompare

// Sizes are positive and ascending, and read back as they are printed. Quantities are finite.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clcompare;
  std::int64_t previous = 0;
  for (const auto n : request_or_nothing({data, size}).sizes) {
    if (n <= previous || parse_size(format_size(n)) != n) std::abort();
    previous = n;
  }
  for (const char* unit : {"B/s", "FLOP/s", "s"}) {
    const double quantity = quantity_or_zero({data, size}, unit);
    if (!std::isfinite(quantity) || quantity < 0) std::abort();
  }
  return 0;
}
