#include <algorithm>

#include "trace/summary.hpp"

namespace clcompare {

std::vector<TracedCall> tabulate_calls(const std::vector<ProcessLog>& logs) {
  std::vector<TracedCall> calls(std::tuple_size_v<decltype(layer::Header::tallies)>);
  for (const ProcessLog& log : logs) {
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const layer::Tally& tally = log.header.tallies.at(i);
      if (tally.count == 0) continue;
      calls[i] = {tally.name.data(), calls[i].count + tally.count, calls[i].errors + tally.errors,
                  calls[i].total_s + 1e-9 * tally.total_ns};
    }
  }
  std::erase_if(calls, [](const TracedCall& call) { return call.count == 0; });
  std::ranges::stable_sort(calls, std::greater<>(), &TracedCall::total_s);
  return calls;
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
    if (global == kernel.global && local == kernel.local) kernel.like_typical_s += kind.total_s;
  }
  std::ranges::stable_sort(kernels, std::greater<>(), &TracedKernel::total_s);
  return kernels;
}

}  // namespace clcompare
