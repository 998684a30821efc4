#include "trace/sites/site_lists.hpp"

#include <algorithm>
#include <cmath>

namespace clcompare {
namespace {

std::int64_t calls_at(const std::vector<Site>& sites) {
  std::int64_t calls = 0;
  for (const Site& site : sites) calls += site.count;
  return calls;
}

}  // namespace

void add_site(std::vector<Site>& sites, const SiteSample& sample, double seconds) {
  if (sample.origin != nullptr && sample.weight > 0)
    add_site(sites, sample.origin->site, sample.weight, sample.weight * std::max(0.0, seconds));
}

void finish_sites(std::vector<Site>& sites, std::int64_t calls) {
  constexpr std::size_t most_kept_sites = 8;
  const double scale = 1.0 * calls / std::max<std::int64_t>(1, calls_at(sites));
  for (Site& site : sites) {
    site.count = std::max<std::int64_t>(1, std::llround(scale * site.count));
    site.seconds *= scale;
  }
  std::ranges::stable_sort(sites, std::greater<>(),
                           [](const Site& site) { return std::pair(site.seconds, site.count); });
  sites.resize(std::min(sites.size(), most_kept_sites));
}

void finish_sites(Trace& trace) {
  for (const auto& [key, field] : pattern_fields) {
    Pattern& pattern = trace.patterns.*field;
    if (field != &Patterns::stalls) finish_sites(pattern.sites, pattern.count);
  }
  // A stall may have several waits.
  auto& waits = trace.patterns.stalls.sites;
  finish_sites(waits, calls_at(waits));
  for (Site& site : waits) site.count = std::min(site.count, trace.patterns.stalls.count);
  for (TracedKernel& kernel : trace.kernels) finish_sites(kernel.sites, kernel.launches);
  for (TracedCopies& copies : trace.copies) finish_sites(copies.sites, copies.count);
  for (TracedFailure& failure : trace.failures) finish_sites(failure.sites, failure.count);
  finish_sites(trace.device_sites, calls_at(trace.device_sites));
}

}  // namespace clcompare
