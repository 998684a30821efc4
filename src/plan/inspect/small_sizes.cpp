#include "plan/inspect/small_sizes.hpp"

#include <algorithm>
#include <bit>

#include "clcompare/plan/sizes.hpp"

namespace clcompare {
namespace {

/// Whether any launch has more than one work-group. Empty if the job cannot run at that size.
std::optional<bool> has_several_groups(const Job& job, const Choice& choice) {
  if (outside_limits(job, choice.n)) return std::nullopt;
  try {
    std::optional<bool> has_several;
    for (const Dispatch& dispatch : instantiate(job, choice).dispatches) {
      const auto local = group_of(dispatch);
      if (!std::ranges::equal(dispatch.global, local,
                              [](auto all, auto own) { return all % own == 0; }))
        return std::nullopt;
      has_several = has_several.value_or(false) || dispatch.global != local;
    }
    return has_several;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<std::int64_t> small_sizes(const Job& job, Choice choice) {
  if (!job.size.has_n || job.size.is_tied_to_data) return {};
  const std::int64_t own = choice.n;
  std::vector<std::int64_t> sizes;
  for (auto power = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(own) / 2); power > 1;
       power /= 2) {
    const std::int64_t alike = power + own % power;
    for (const std::int64_t size : {alike, alike - alike % job.size.multiple_of}) {
      choice.n = size;
      const auto has_several = has_several_groups(job, choice);
      if (!has_several) continue;
      sizes.push_back(size);
      if (!*has_several) return sizes;
      break;
    }
  }
  return sizes;
}

}  // namespace clcompare
