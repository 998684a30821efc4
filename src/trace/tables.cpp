#include <algorithm>

#include <fmt/core.h>

#include "clcompare/opencl/error_names.hpp"
#include "trace/summary.hpp"

namespace clcompare {

std::vector<TracedCall> tabulate_calls(const std::vector<ProcessLog>& logs) {
  std::vector<TracedCall> calls;
  for (const ProcessLog& log : logs) {
    for (const layer::Tally& tally : log.header.tallies) {
      if (tally.count == 0) continue;
      auto call = std::ranges::find(calls, tally.name.data(), &TracedCall::name);
      if (call == calls.end()) call = calls.insert(call, {tally.name.data()});
      call->count += tally.count;
      call->errors += tally.errors;
      call->total_s += 1e-9 * tally.total_ns;
    }
  }
  std::ranges::stable_sort(calls, std::greater<>(), &TracedCall::total_s);
  return calls;
}

std::vector<TracedFailure> tabulate_failures(const std::vector<ProcessLog>& logs,
                                             const FailureSites& sites) {
  std::multimap<std::int64_t, TracedFailure> by_time;
  for (const ProcessLog& log : logs) {
    for (const layer::FailureTally& tally : log.header.failures) {
      if (tally.count == 0) continue;
      const auto error =
          opencl::error_name(tally.error).value_or(fmt::format("error {}", tally.error));
      by_time.insert(
          {tally.first_ns,
           {log.header.tallies.at(tally.function).name.data(), error, tally.count,
            tally.kernel.data(), sites.contains(&tally) ? sites.at(&tally) : std::vector<Site>()}});
    }
  }
  std::vector<TracedFailure> failures;
  for (const auto& entry : by_time) {
    const TracedFailure& failure = entry.second;
    const auto same = std::ranges::find_if(failures, [&](const TracedFailure& known) {
      return std::tie(known.call, known.error, known.kernel) ==
             std::tie(failure.call, failure.error, failure.kernel);
    });
    if (same == failures.end()) {
      failures.push_back(failure);
    } else {
      same->count += failure.count;
      for (const Site& site : failure.sites) add_site(same->sites, site, site.count, 0);
    }
  }
  return failures;
}

std::vector<TracedKernel> tabulate_kernels(const std::vector<KindTotal>& kinds) {
  std::vector<TracedKernel> kernels;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const KindTotal& kind : kinds) {
    const auto [place, is_new] = places.try_emplace({kind.kernel(), kind.device()}, kernels.size());
    const auto global = used_dimensions(kind.note->ranges.global);
    const auto local = used_dimensions(kind.note->ranges.local);
    if (is_new) {
      kernels.push_back({.name = kind.kernel(),
                         .device = kind.device(),
                         .typical_s = kind.durations.median_s,
                         .global = global,
                         .local = local,
                         .simd_width = std::max<std::int64_t>(1, kind.note->simd_width)});
    }
    TracedKernel& kernel = kernels[place->second];
    kernel.launches += kind.launches;
    kernel.timed_launches += kind.durations.timed;
    kernel.total_s += kind.total_s;
    for (const Site& site : kind.sites) add_site(kernel.sites, site, site.count, site.seconds);
    if (global == kernel.global && local == kernel.local) kernel.like_typical_s += kind.total_s;
  }
  std::ranges::stable_sort(kernels, std::greater<>(), &TracedKernel::total_s);
  return kernels;
}

}  // namespace clcompare
