#include "clcompare/result/site.hpp"

#include <algorithm>

namespace clcompare {

bool is_same_site(const Site& one, const Site& other) {
  return one.place == other.place && one.callers == other.callers && one.call == other.call;
}

void add_site(std::vector<Site>& sites, const Site& site, std::int64_t count, double seconds) {
  constexpr std::size_t most_sites = 1024;
  const auto find = [&](const Site& wanted) {
    return std::ranges::find_if(sites,
                                [&](const Site& other) { return is_same_site(wanted, other); });
  };
  auto entry = find(site);
  if (entry == sites.end()) {
    // Past the limit, calls lose their line. They still count, or other lines would get their
    // share.
    const Site added = sites.size() < most_sites ? Site{site.place, site.callers, site.call}
                                                 : Site{.call = site.call};
    entry = find(added);
    if (entry == sites.end()) entry = sites.insert(entry, added);
  }
  entry->count += count;
  entry->seconds += seconds;
}

}  // namespace clcompare
