#include "diagnosis/limit.hpp"

#include <fmt/core.h>

#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/analysis/wording.hpp"

namespace clcompare {
namespace {

std::optional<Limit> kernel_limit(const Examined& subject, const std::vector<Finding>& causes) {
  for (const Finding& cause : causes) {
    if (!cause.fault.empty())
      return Limit{cause.fault, "its kernel is held back by " + cause.fault};
  }
  if (!subject.placement) return std::nullopt;
  if (subject.placement->kernel_bound == Bound::latency)
    return Limit{"launching", "its kernel takes little longer than launching it does"};
  const std::string bound = describe_bound(subject.placement->kernel_bound);
  if (is_past_roof(*subject.placement)) {
    return Limit{
        fmt::format("its kernel, past the roof of its {}", bound),
        fmt::format("its kernel is faster than the roof that was measured for its {}", bound)};
  }
  const std::string share = format_share(subject.placement->share_of_roof);
  return Limit{fmt::format("its kernel, at {} of what its {} allows", share, bound),
               fmt::format("its kernel reaches {}{} of the speed that its {} allows",
                           is_near_roof(*subject.placement) ? "" : "only ", share, bound)};
}

}  // namespace

Limit limit_of(const Examined& subject) {
  if (is_too_small(subject.index, subject.measured)) {
    return {"the job is too small",
            "the job is too small to repay the fixed cost of launching and copying"};
  }
  if (kernel_crosses_link(subject.device, subject.measured))
    return {"the link", "its kernel works on the CPU's memory, across the link"};
  if (is_judged_mapped(subject.measured)) {
    const double rest = 1 - subject.kernel_s / subject.measured.mapped_total->median_s;
    if (rest >= 1.0 / 3) {
      return {fmt::format("the rest of the round trip, {} of the time", format_share(rest)),
              fmt::format("its kernel alone takes only {} of the round trip's time",
                          format_share(1 - rest))};
    }
  }
  // The limit is the first finding's, so that a case has one main cause. Copies that were not
  // needed are no limit.
  const auto causes = causes_of(subject);
  const auto kernel = kernel_limit(subject, causes);
  if (causes.empty() || is_judged_mapped(subject.measured) ||
      (causes[0].code != FindingCode::transfer_bound &&
       causes[0].code != FindingCode::pageable_memory))
    return kernel.value_or(Limit{"its kernel", "its kernel takes most of its time"});
  const std::string share = format_share(copies_s(subject.measured) / subject.total_s);
  return {fmt::format("copying, {} of the time", share),
          fmt::format("copying the data there and back takes {} of its time", share),
          kernel ? kernel->clause : ""};
}

}  // namespace clcompare
