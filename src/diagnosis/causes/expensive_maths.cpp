#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/wording.hpp"
#include "diagnosis/line_rules.hpp"

namespace clcompare {
namespace {

constexpr std::array float_functions{&Counts::divisions, &Counts::exponentials, &Counts::sines,
                                     &Counts::powers};

/// A few multiplications or a native_ function take the place of each.
void simplify_maths(const InspectedKernel& /*kernel*/, InspectedLine& line) {
  Counts& counts = line.counts;
  counts.instructions += 2 * (counts.integer_divisions + counts.powers + counts.divisions);
  counts.fast_functions += 0.5 * (counts.sines + counts.powers + counts.exponentials);
  for (const auto function : float_functions) counts.*function = 0;
  counts.integer_divisions = counts.long_instructions = 0;
}

std::string cure_for(const std::string& function) {
  if (function.starts_with("pow") || function == "rootn")
    return "For a fixed exponent, write products and roots: x*x*x, or rsqrt(x)/x for pow(x, "
           "-1.5f).";
  if (function.starts_with("64-bit"))
    return "Use int or uint where the values fit: size_t, long and ulong have 64 bits.";
  if (function.starts_with("integer"))
    return "Make the divisor a constant (a macro, not an argument), best a power of two, or keep a "
           "counter that wraps round.";
  if (function == "/") return "Work out 1/x once, and multiply by it.";
  return "Take what does not change out of the loop, or read it from a table. If less accuracy "
         "will do, use the native_ form where there is one, such as native_sin.";
}

Explanation explain_maths(const InspectedKernel& kernel, const InspectedLine& line) {
  const Inspection& inspection = kernel.inspection;
  std::vector<std::string> names = line.functions;
  if (names.size() > 1) std::erase(names, "64-bit arithmetic");
  std::vector<std::string> cures;
  for (const std::string& name : names) {
    if (std::ranges::count(cures, cure_for(name)) == 0) cures.push_back(cure_for(name));
  }
  std::ranges::replace(names, std::string("/"), std::string("division"));
  Inspection alone{.sample = inspection.sample, .lines = {{.counts = line.counts}}};
  const double costly_s = cost_of(kernel.device, alone).seconds;
  simplify_maths(kernel, alone.lines.front());
  return {
      fmt::format("`{}` spends its time on costly arithmetic: {}.", inspection.kernel, join(names)),
      fmt::format("The arithmetic of line {} takes about {} as long as plain multiplications and "
                  "additions in its place would.",
                  line.line, format_factor(costly_s / cost_of(kernel.device, alone).seconds)),
      join(cures, " ")};
}

std::optional<OtherBuild> relax_maths(const Inspection& inspection) {
  const Counts total = total_counts(inspection);
  const bool has_float_functions =
      std::ranges::any_of(float_functions, [&](auto function) { return total.*function > 0; });
  return has_float_functions ? std::optional(OtherBuild{"-cl-fast-relaxed-math"}) : std::nullopt;
}

}  // namespace

const LineRule expensive_maths_rule{.code = FindingCode::expensive_maths,
                                    .fault = "costly arithmetic",
                                    .fix_counts = simplify_maths,
                                    .explain = explain_maths,
                                    .holds_on_cpu = true,
                                    .experiment = relax_maths};

}  // namespace clcompare
