#include "clcompare/analysis/wording.hpp"

#include <fmt/core.h>

#include "clcompare/core/units.hpp"

namespace clcompare {

std::string format_factor(double factor) {
  if (factor < 1.095) return fmt::format("{:.2f}x", factor);
  if (factor < 9.95) return fmt::format("{:.1f}x", factor);
  if (factor < 100) return fmt::format("{:.0f}x", factor);
  return format_number(factor) + "x";
}

std::string format_share(double share) {
  if (share > 0 && share < 0.01) return "<1%";
  if (share > 0.99 && share < 1) return "99%";
  return fmt::format("{:.0f}%", 100 * share);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace clcompare
