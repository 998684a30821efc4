#include "clcompare/analysis/sites.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace clcompare {

std::string describe_place(const CodePlace& place) {
  if (place.line > 0) return fmt::format("{}:{}", place.file, place.line);
  if (place.function.empty()) return place.library;
  return fmt::format("`{}` of {}", place.function, place.library);
}

std::string describe_site(const Site& site) {
  const std::string place = describe_place(site.place);
  if (place.empty()) return site.call;
  std::string call = site.call + (site.place.line > 0 ? " at " : " in ") + place;
  if (site.callers.empty()) return call;
  return fmt::format("{} (called from {})", call, describe_place(site.callers.front()));
}

std::vector<Site> joined_sites(const std::vector<std::vector<Site>>& lists) {
  std::vector<Site> sites;
  for (const auto& list : lists) {
    for (const Site& site : list) add_site(sites, site, site.count, site.seconds);
  }
  std::ranges::stable_sort(sites, std::greater<>(), &Site::seconds);
  return sites;
}

}  // namespace clcompare
