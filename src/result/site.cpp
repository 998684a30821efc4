#include "clcompare/result/site.hpp"

#include <algorithm>

namespace clcompare {

bool is_same_site(const Site& one, const Site& other) {
  return one.place == other.place && one.callers == other.callers && one.call == other.call;
}

void add_site(std::vector<Site>& sites, const Site& site, std::int64_t count, double seconds) {
  constexpr std::size_t most_sites = 1024;
  const auto known =
      std::ranges::find_if(sites, [&](const Site& other) { return is_same_site(site, other); });
  if (known != sites.end()) {
    known->count += count;
    known->seconds += seconds;
  } else if (sites.size() < most_sites) {
    sites.push_back({site.place, site.callers, site.call, count, seconds});
  }
}

}  // namespace clcompare
