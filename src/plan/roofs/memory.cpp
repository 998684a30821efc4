#include <algorithm>
#include <set>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/core/host.hpp"
#include "clcompare/core/units.hpp"
#include "plan/roofs/probes.hpp"

namespace clcompare {
namespace {

/// The access patterns of cl/probes/memory.toml, by their number of streams.
enum class Pattern { read = 1, copy = 2, add = 3 };

/// The sizes of the bandwidth curve. The last is well beyond the caches.
std::vector<std::int64_t> working_sets_bytes(const Prober& prober) {
  std::set sizes{64 * kibi, 256 * kibi, 4 * mebi, 32 * mebi, uncached_bytes(prober)};
  if (!prober.quick) sizes.insert({mebi, 8 * mebi, 16 * mebi, 64 * mebi, 256 * mebi});
  if (!prober.like_gpu) sizes.insert(16 * kibi);
  return {sizes.begin(), sizes.end()};
}

std::vector<Pattern> patterns_for(const Prober& prober, std::int64_t size_bytes) {
  if (prober.quick && size_bytes >= gibi) return {Pattern::read};  // the cheapest to check
  // With a CPU's streaming stores, a copy needs only half of its working set in the cache.
  const bool may_copy_win =
      prober.is_cpu() ? size_bytes >= 32 * mebi : size_bytes >= 256 * mebi && !prober.quick;
  if (may_copy_win) return {Pattern::read, Pattern::add, Pattern::copy};
  return {Pattern::read, Pattern::add};
}

/// Spare pieces even out the cores' loads, but with several passes they would sit in a cache. It
/// takes many, since PoCL hands a thread hundreds at once.
std::int64_t pieces_for(const Prober& prober, std::int64_t stream_bytes, std::int64_t passes) {
  const std::int64_t cores = prober.compute_units();
  return passes > 1 ? cores : std::clamp(stream_bytes / (4 * kibi), 64 * cores, 4096 * cores);
}

/// `guess_bytes_per_s` sets the length of the first try.
double bandwidth(const Prober& prober, Pattern pattern, std::int64_t size_bytes,
                 double guess_bytes_per_s, Effort effort) {
  const Job job = load_job("probes/memory");
  const int streams = static_cast<int>(pattern);
  // Some GPUs allow no more groups than this along a range's second dimension.
  const std::int64_t most_passes = prober.like_gpu ? 65535 : mebi;
  const double launch_s = prober.launch_s(effort);
  auto passes = std::clamp<std::int64_t>(launch_s * guess_bytes_per_s / size_bytes, 1, most_passes);
  const Case measured = grow_to(launch_s, passes, most_passes, [&](std::int64_t count) {
    Task task = prober.task(size_bytes,
                            {{"streams", streams},
                             {"passes", count},
                             {"pieces", pieces_for(prober, size_bytes / streams, count)},
                             {"group", prober.group()}},
                            effort);
    task.variant = prober.like_gpu ? "tiles" : "pieces";
    return prober.run(job, task);
  });
  return *measured.bytes / fastest_s(measured);
}

/// What each pattern reached on one working set.
struct Level {
  std::int64_t size_bytes = 0;
  std::map<Pattern, double> bytes_per_s;
  double best_bytes_per_s = 0;
};

Level measure_level(const Prober& prober, std::int64_t size_bytes, Level below, Effort effort) {
  auto patterns = patterns_for(prober, size_bytes);
  std::ranges::stable_sort(patterns, std::greater<>(),
                           [&](Pattern pattern) { return below.bytes_per_s[pattern]; });
  Level level{size_bytes};
  for (const Pattern pattern : patterns) {
    // Large sets take long to fill, and among them a larger one is never faster. So a pattern that
    // was no faster on the smaller set than another is here cannot win.
    const double limit = below.size_bytes >= 256 * mebi ? below.bytes_per_s[pattern] : 0;
    if (limit > 0 && limit < 1.03 * level.best_bytes_per_s) continue;
    const double guess = below.best_bytes_per_s > 0
                             ? below.best_bytes_per_s
                             : prober.f32_flops_per_s / 2;  // a first cache's
    level.bytes_per_s[pattern] = bandwidth(prober, pattern, size_bytes, guess, effort);
    level.best_bytes_per_s = std::max(level.best_bytes_per_s, level.bytes_per_s[pattern]);
  }
  return level;
}

/// Climbs from the first cache to memory. A device that is small or slow ends the climb early.
std::vector<Level> climb(const Prober& prober) {
  const auto sizes_bytes = working_sets_bytes(prober);
  std::vector<Level> levels;
  for (const std::int64_t size_bytes : sizes_bytes) {
    const Level below = levels.empty() ? Level{} : levels.back();
    if (!levels.empty() && size_bytes > longest_probe_s * below.best_bytes_per_s) break;
    // A CPU's large cache takes many passes to settle on a set that it cannot hold.
    const bool needs_time =
        size_bytes == sizes_bytes.back() || (prober.is_cpu() && size_bytes >= 256 * mebi);
    const Effort effort = needs_time ? Effort::roof : Effort::point;
    try {
      levels.push_back(measure_level(prober, size_bytes, below, effort));
    } catch (const ProbeFailure& failure) {
      if (failure.status != Status::skipped || levels.empty()) throw;
      break;
    }
  }
  return levels;
}

/// Where a CPU's cache still helps at 256 MiB, one more point shows how soon that ends.
void add_last_step(const Prober& prober, std::vector<Level>& levels) {
  if (!prober.is_cpu() || prober.quick || levels.back().size_bytes != gibi) return;
  const Level below = levels.end()[-2];
  if (below.best_bytes_per_s < 1.15 * levels.back().best_bytes_per_s) return;
  levels.insert(levels.end() - 1, measure_level(prober, 384 * mebi, below, Effort::roof));
}

}  // namespace

std::int64_t uncached_bytes(const Prober& prober) {
  // Filling 1 GiB takes a small CPU seconds. One that reports a small cache is spared that, unless
  // it has cores enough for several such caches.
  const bool is_enough = prober.is_cpu()
                             ? prober.compute_units() <= 8 && host_cache_bytes() <= 64 * mebi
                             : prober.quick;
  return is_enough ? 256 * mebi : gibi;
}

void measure_memory(Prober& prober, Roofs& roofs) {
  auto levels = climb(prober);
  add_last_step(prober, levels);
  for (const Level& level : levels)
    roofs.working_sets.push_back({level.size_bytes, level.best_bytes_per_s});
  roofs.memory_bytes_per_s = levels.back().best_bytes_per_s;
}

void measure_working_set_again(Prober& prober, Roofs& roofs, std::int64_t size_bytes) {
  auto& curve = roofs.working_sets;
  size_bytes = std::min(size_bytes, curve.back().size_bytes);
  const double known_bytes_per_s = *bandwidth_roof(roofs, size_bytes);
  const double bytes_per_s =
      measure_level(prober, size_bytes, {.best_bytes_per_s = known_bytes_per_s},
                    Effort::second_look)
          .best_bytes_per_s;
  if (bytes_per_s <= known_bytes_per_s) return;
  auto point = std::ranges::lower_bound(curve, size_bytes, {}, &WorkingSetPoint::size_bytes);
  if (point->size_bytes != size_bytes) point = curve.insert(point, {size_bytes});
  point->bytes_per_s = bytes_per_s;
  roofs.memory_bytes_per_s = curve.back().bytes_per_s;
}

}  // namespace clcompare
