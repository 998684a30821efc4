// The model sees a GPU as seven parts that work side by side. Each is kept busy at a rate:
//
// - arithmetic, by instructions (however few lanes are busy) and costly functions, at the f32 and
//   function roofs;
// - special units, by doubles at the f64 roof, and by rsqrt and native_ functions at an eighth of
//   the f32 roof;
// - a compute unit's memory, by passes through its banks for __local and cached data, at the local
//   memory roof;
// - the shared cache, by writes and by segments that a compute unit lacks, at a share of the f32
//   roof;
// - memory, by a launch's different segments and its scattered reads, at those two roofs;
// - atomics, by their turns and the queue at the busiest cache line, at the two atomics roofs;
// - places for warps, by each warp that waits for a read, a result or a barrier. The warps that fit
//   at once share the latency.

#include "clcompare/analysis/kernel_cost.hpp"

#include <algorithm>
#include <cmath>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/occupancy.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t usual_cache_bytes = 16 * mebi;

// No roof measures these. They were fitted to the timings of tests/slow_kernels/known on an H100
// and an H200.
constexpr double flops_for_a_cached_byte = 12;  ///< sets the bandwidth of the shared cache
constexpr double integer_division_instructions = 30;
constexpr double barrier_instructions = 4;
constexpr double fast_function_instructions = 8;
constexpr double local_atomic_passes = 2;
constexpr double near_private_bytes = 128;  ///< what the near cache holds for each work-item
constexpr double private_writes_passed_on = 0.5;

// How long a warp waits. GPUs' clocks differ far less than their widths do.
constexpr double cycle_s = 0.5e-9;
constexpr double issue_cycles = 1.2;     ///< between two instructions of one warp
constexpr double dependence_cycles = 3;  ///< more, if the second needs the first
constexpr double near_read_cycles = 30;
constexpr double barrier_latency_cycles = 30;
constexpr double group_start_cycles = 500;
constexpr double cycles_between_groups = 160;  ///< that start in one compute unit
constexpr double cached_latency_share = 0.45;  ///< the shared cache's, of the memory's

/// The resources overlap, though never wholly. The time is this norm of their loads, which lies
/// between the largest of them and their sum.
constexpr double overlap_power = 3;

struct Model {
  Roofs roofs;
  double lanes;
  double cache_bytes;     ///< of the cache that all compute units share
  double resident_items;  ///< the work-items that are under way at one time
  double launches;
  bool data_stays_in_cache;  ///< from one run to the next
  bool serialises_constants;
  bool has_banks;  ///< Mali keeps local memory in its ordinary cache
};

double& at(Load& load, Resource resource) { return load.at(static_cast<std::size_t>(resource)); }

/// The time of the costly functions in one lane of each warp, by the roofs of their kinds.
double kinds_of_functions_s(const Roofs& roofs, const Counts& counts) {
  return counts.divisions / *roofs.divide_ops_per_s + counts.exponentials / *roofs.exp_ops_per_s +
         counts.sines / *roofs.sin_ops_per_s + counts.powers / *roofs.pow_ops_per_s;
}

/// The roofs are for vectors, which a CPU works out many times faster than single floats.
bool is_on_single_floats(const FunctionUse& call) {
  const Counts& counts = call.counts;
  return call.width == 1 &&
         counts.divisions + counts.exponentials + counts.sines + counts.powers > 0;
}

double function_s(const Roofs& roofs, const FunctionUse& call) {
  const auto own = roofs.calls_per_s.find(call.name);
  if (own == roofs.calls_per_s.end() || own->second <= 0 || !is_on_single_floats(call))
    return kinds_of_functions_s(roofs, call.counts);
  // The divisions that a compiler makes cheaper count as less than their calls.
  return (call.name == "/" ? call.counts.divisions : call.calls) / own->second;
}

double functions_s(const Roofs& roofs, const InspectedLine& line) {
  double seconds = kinds_of_functions_s(roofs, line.counts);
  for (const FunctionUse& call : line.calls)
    seconds += function_s(roofs, call) - kinds_of_functions_s(roofs, call.counts);
  return std::max(0.0, seconds);
}

/// The share of accesses to an array of `array_bytes`, at random places, that a cache misses.
double miss_share(double cache_bytes, double array_bytes) {
  return array_bytes > cache_bytes ? 1 - cache_bytes / array_bytes : 0;
}

/// The passes through a compute unit's own memory.
double passes_of(const Model& model, const ArrayUse& use) {
  const Counts& counts = use.counts;
  if (use.space == MemorySpace::constant && !model.serialises_constants)
    return std::min(counts.global_passes, std::max(counts.global_requests, counts.segments / 4));
  if (use.space == MemorySpace::local && !model.has_banks)
    return std::min(counts.local_passes, counts.ideal_local_passes);
  return counts.global_passes + counts.local_passes;
}

/// The simulator sees one warp's rivals for an address. On a GPU all that are under way compete,
/// and each that succeeds makes the others try again.
double retry_factor(const Model& model, const ArrayUse& use) {
  const Counts& counts = use.counts;
  if (counts.swap_loops <= 0 || counts.needed_bytes <= 0) return 1;
  const double addresses = counts.needed_bytes / static_cast<double>(use.element_bytes);
  const double rivals =
      std::min(counts.swap_loops, model.launches * model.resident_items) / addresses;
  return std::max(1.0, counts.swap_loops * rivals / counts.atomics);
}

void add_gpu_array(const Model& model, const ArrayUse& use, Load& load) {
  const Roofs& roofs = model.roofs;
  const Counts& counts = use.counts;
  const double pass_s = 128 / *roofs.local_bytes_per_s;
  const double cached_segment_s = segment_bytes * flops_for_a_cached_byte / *roofs.f32_flops_per_s;
  const double segment_s = segment_bytes / *roofs.memory_bytes_per_s;
  const auto array_bytes = static_cast<double>(use.array_bytes);
  at(load, Resource::near_memory) += passes_of(model, use) * pass_s;
  if (use.space == MemorySpace::private_array) {
    const double beyond_near = std::max(use.kind == UseKind::read ? 0 : private_writes_passed_on,
                                        miss_share(near_private_bytes, array_bytes));
    at(load, Resource::near_memory) += counts.private_segments / 4 * pass_s;
    at(load, Resource::shared_cache) += counts.private_segments * beyond_near * cached_segment_s;
    at(load, Resource::memory) += counts.private_segments * segment_s *
                                  miss_share(model.cache_bytes, array_bytes * model.resident_items);
  } else if (use.space == MemorySpace::local) {
    at(load, Resource::near_memory) += counts.atomic_turns * local_atomic_passes * pass_s;
  } else {
    // To write part of a segment, the cache must read it first.
    const double partial =
        use.kind == UseKind::write ? std::max(0.0, counts.segments - counts.ideal_segments) : 0;
    at(load, Resource::shared_cache) += (counts.fetched_segments + partial) * cached_segment_s;
    at(load, Resource::atomics) +=
        retry_factor(model, use) * (counts.atomic_queue / *roofs.contended_atomics_per_s +
                                    counts.atomic_turns * 8 / *roofs.spread_atomics_per_s);
    if (!model.data_stays_in_cache)
      at(load, Resource::memory) += counts.memory_segments * segment_s;
    if (is_scattered(use))
      at(load, Resource::memory) += counts.fetched_segments *
                                    miss_share(model.cache_bytes, array_bytes) /
                                    *roofs.scattered_reads_per_s;
  }
}

Load gpu_load(const Model& model, const InspectedLine& line) {
  const Counts& counts = line.counts;
  const double instruction_s = 2 * model.lanes / *model.roofs.f32_flops_per_s;
  Load load{};
  at(load, Resource::arithmetic) =
      instruction_s * (counts.instructions + counts.long_instructions +
                       integer_division_instructions * counts.integer_divisions +
                       barrier_instructions * counts.barriers) +
      model.lanes * functions_s(model.roofs, line);
  at(load, Resource::functions) =
      instruction_s * fast_function_instructions *
          (counts.fast_functions + counts.double_conversions) +
      2 * model.lanes * counts.double_instructions / *model.roofs.f64_flops_per_s;
  for (const ArrayUse& use : line.arrays) add_gpu_array(model, use, load);
  return load;
}

/// For how long all warps together wait for a use's reads.
double read_waits_s(const Model& model, const ArrayUse& use) {
  const Counts& counts = use.counts;
  double from_memory = 0;
  if (is_scattered(use)) {
    from_memory = miss_share(model.cache_bytes, static_cast<double>(use.array_bytes));
  } else if (!model.data_stays_in_cache && counts.fetched_segments > 0) {
    from_memory = std::min(1.0, counts.memory_segments / counts.fetched_segments);
  }
  return counts.near_waits * near_read_cycles * cycle_s +
         counts.far_waits * *model.roofs.memory_latency_s *
             std::lerp(cached_latency_share, 1.0, from_memory);
}

/// For how long all warps together hold their places for a line, but for its reads.
double other_waits_s(const Model& model, const Counts& counts, const Load& load) {
  const double instruction_s = 2 * model.lanes / *model.roofs.f32_flops_per_s;
  const double instructions = load[static_cast<std::size_t>(Resource::arithmetic)] / instruction_s +
                              counts.double_instructions + 4 * counts.fast_functions;
  const double chained = counts.instructions > 0
                             ? std::min(1.0, counts.chained_instructions / counts.instructions)
                             : 0;
  return cycle_s *
         (instructions * (issue_cycles + dependence_cycles * chained) +
          barrier_latency_cycles * counts.barriers + counts.barrier_cycles + counts.idle_cycles);
}

Load cpu_load(const Model& model, const InspectedLine& line) {
  // Drivers seldom fill a CPU's vectors, and one element at a time reaches about this share.
  constexpr double scalar_share = 1.0 / 8;
  constexpr double near_cache_bytes = mebi;
  const Roofs& roofs = model.roofs;
  const Counts& counts = line.counts;
  const double lanes = counts.instructions > 0 ? counts.busy_lanes / counts.instructions : 0;
  const double instruction_s = 2 * lanes / (scalar_share * *roofs.f32_flops_per_s);
  Load load{};
  at(load, Resource::arithmetic) =
      instruction_s *
          (counts.instructions + counts.double_instructions + 4 * counts.fast_functions +
           integer_division_instructions * counts.integer_divisions) +
      lanes * functions_s(roofs, line);
  for (const auto& use : line.arrays) {
    const Counts& own = use.counts;
    const double queued =
        own.atomic_turns > 0 ? own.atomic_queue * own.atomics / own.atomic_turns : 0;
    at(load, Resource::atomics) +=
        queued / *roofs.contended_atomics_per_s + own.atomics / *roofs.spread_atomics_per_s;
    at(load, Resource::memory) += own.needed_bytes / *roofs.memory_bytes_per_s;
    // Most such jumps end in a cache, at a third of the cost of one that reaches memory.
    at(load, Resource::shared_cache) +=
        own.line_jumps * miss_share(near_cache_bytes, static_cast<double>(use.array_bytes)) /
        (3 * *roofs.scattered_reads_per_s);
  }
  return load;
}

Load load_of(const Device& device, const Model& model, const InspectedLine& line) {
  return runs_on_host(device) ? cpu_load(model, line) : gpu_load(model, line);
}

double arithmetic_s(Load load) {
  return at(load, Resource::arithmetic) + at(load, Resource::functions);
}

std::vector<double> call_shares(const Device& device, const Model& model, const InspectedLine& line,
                                const Load& load) {
  std::vector<double> shares;
  for (const FunctionUse& call : line.calls) {
    InspectedLine alone{.counts = call.counts, .calls = {call}};
    // These only carry the line's mean of busy lanes.
    alone.counts.instructions = 1e-9 * line.counts.instructions;
    alone.counts.busy_lanes = 1e-9 * line.counts.busy_lanes;
    shares.push_back(arithmetic_s(load) > 0
                         ? arithmetic_s(load_of(device, model, alone)) / arithmetic_s(load)
                         : 0);
  }
  return shares;
}

double overlapped_s(const std::vector<Load>& loads, Load& sums) {
  sums = {};
  for (const Load& load : loads) std::ranges::transform(sums, load, sums.begin(), std::plus<>());
  double sum = 0;
  for (const double seconds : sums) sum += std::pow(seconds, overlap_power);
  return std::pow(sum, 1 / overlap_power);
}

/// The warps that are under way share all the waiting, and a compute unit with no group does
/// nothing.
void add_waits(const Model& model, const Inspection& inspection, double resident_warps,
               double used_units, std::vector<Load>& loads, KernelCost& cost) {
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const InspectedLine& line = inspection.lines[i];
    double reads_s = 0;
    for (const ArrayUse& use : line.arrays) reads_s += read_waits_s(model, use);
    const double others_s = other_waits_s(model, line.counts, loads[i]);
    cost.lines[i].waits_for_reads = reads_s > others_s;
    at(loads[i], Resource::places) = (reads_s + others_s) / resident_warps;
    for (const Resource own : {Resource::arithmetic, Resource::functions, Resource::near_memory})
      at(loads[i], own) /= used_units;
  }
}

/// Starting a group belongs to no line, so all lines share it. However soon groups end, new ones
/// take their places in no less than `least_s`.
void add_starts(double seconds, double least_s, std::vector<Load>& loads) {
  double held_s = 0;
  for (Load& load : loads) held_s += at(load, Resource::places);
  if (held_s <= 0) return;
  for (Load& load : loads)
    at(load, Resource::places) *= std::max(held_s + seconds, least_s) / held_s;
}

KernelCost cost_under(const Roofs& roofs, const Device& device, const Inspection& inspection,
                      bool fills_device = false) {
  const Sample& sample = inspection.sample;
  const Occupancy occupancy = occupancy_of(device, sample);
  // Older results, which have no `registers`, did not count the waits either.
  const bool has_waits = sample.registers > 0 && !runs_on_host(device);
  const double groups = has_waits && !fills_device
                            ? std::min(occupancy.launched_groups, occupancy.room_for_groups)
                            : occupancy.room_for_groups;
  const auto caches = cache_roofs(roofs);
  const auto cache_bytes =
      static_cast<double>(caches.empty() ? usual_cache_bytes : caches.back().size_bytes);
  const Model model{roofs,
                    static_cast<double>(sample.lanes),
                    cache_bytes,
                    groups * occupancy.group_warps * static_cast<double>(sample.lanes),
                    std::max<double>(1, sample.of_launches),
                    static_cast<double>(inspection.working_set_bytes) <= cache_bytes,
                    serialises_constants(device),
                    !is_mali(device)};
  KernelCost cost;
  std::vector<Load> loads;
  for (const InspectedLine& line : inspection.lines) {
    loads.push_back(load_of(device, model, line));
    cost.lines.push_back({.call_shares = call_shares(device, model, line, loads.back())});
  }
  cost.busy_s = overlapped_s(loads, cost.load);
  if (has_waits) {
    const double units = std::max<double>(1, core_count(device));
    const double starts_s = static_cast<double>(sample.of_groups) * cycle_s;
    add_waits(model, inspection, groups * occupancy.group_warps, std::min(1.0, groups / units),
              loads, cost);
    add_starts(starts_s * group_start_cycles / groups, starts_s * cycles_between_groups / units,
               loads);
  }
  cost.seconds = overlapped_s(loads, cost.load);
  for (std::size_t line = 0; line < loads.size() && cost.seconds > 0; ++line) {
    Load& load = loads[line];
    for (std::size_t i = 0; i < resource_count; ++i)
      cost.lines[line].seconds += load[i] *=
          std::pow(cost.load[i] / cost.seconds, overlap_power - 1);
    cost.lines[line].main_resource =
        static_cast<Resource>(std::ranges::max_element(load) - load.begin());
  }
  return cost;
}

std::string describe_arithmetic(const InspectedLine& line, const LineCost& cost) {
  std::map<std::string, double> shares;
  for (std::size_t i = 0; i < cost.call_shares.size(); ++i)
    shares[line.calls[i].name] += cost.call_shares[i];
  for (const auto& [name, share] : shares) {
    if (share > 0.5) return describe_function(name);
  }
  const Counts& counts = line.counts;
  if (barrier_instructions * counts.barriers > counts.instructions) return "barriers";
  if (counts.loop_instructions > counts.instructions / 2) return "running the loop";
  return counts.double_instructions > counts.instructions / 2 ? "arithmetic on doubles"
                                                              : "arithmetic";
}

}  // namespace

bool serialises_constants(const Device& device) {
  return device.platform.starts_with("NVIDIA") || device.name == typical_gpu().name;
}

KernelCost cost_of(const Device& device, const Inspection& inspection) {
  return cost_under(with_usual_roofs(device), device, inspection);
}

KernelCost cost_on_full_device(const Device& device, const Inspection& inspection) {
  return cost_under(with_usual_roofs(device), device, inspection, /*fills_device=*/true);
}

std::string describe_function(const std::string& name) {
  if (name == "/") return "division";
  return name.find(' ') == std::string::npos ? "`" + name + "`" : name;
}

std::string describe_cost(const InspectedLine& line, const LineCost& cost) {
  const Counts& counts = line.counts;
  const bool holds_place = cost.main_resource == Resource::places;
  if (holds_place && cost.waits_for_reads)
    return counts.local_requests > counts.global_requests ? "waiting for local memory"
                                                          : "waiting for memory";
  if (holds_place || cost.main_resource == Resource::arithmetic ||
      cost.main_resource == Resource::functions)
    return describe_arithmetic(line, cost);
  if (cost.main_resource == Resource::atomics) return "atomic operations";
  if (counts.private_segments > counts.segments) return "private arrays";
  if (cost.main_resource == Resource::near_memory && counts.local_passes > counts.global_passes)
    return "local memory";
  if (std::ranges::any_of(line.arrays, is_scattered)) return "accesses that the data scatters";
  return "global memory";
}

std::vector<RoofField> roofs_that_matter(const Device& device, const Inspection& inspection) {
  const Roofs usual = with_usual_roofs(device);
  const double usual_s = cost_under(usual, device, inspection).seconds;
  // Calls on single floats get rates of their own, so the roofs of their kinds do not matter.
  Roofs known = usual;
  for (const InspectedLine& line : inspection.lines) {
    for (const FunctionUse& call : line.calls) {
      if (is_on_single_floats(call))
        known.calls_per_s.try_emplace(call.name, call.calls / function_s(usual, call));
    }
  }
  std::vector<RoofField> fields;
  for (const RoofKind& kind : roof_kinds()) {
    if (kind.is_usual || !(usual.*kind.field)) continue;
    Roofs worse = known;
    *(worse.*kind.field) *= kind.unit == RoofUnit::seconds ? 2 : 0.5;
    if (cost_under(worse, device, inspection).seconds > 1.25 * usual_s)
      fields.push_back(kind.field);
  }
  return fields;
}

std::vector<std::string> functions_that_matter(const Device& device, const Inspection& inspection) {
  // A function may be many times slower than the model takes it to be before it is measured.
  constexpr double least_share = 0.03;
  const KernelCost cost = cost_of(device, inspection);
  const double all_s = arithmetic_s(cost.load);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < inspection.lines.size(); ++i) {
    const InspectedLine& line = inspection.lines[i];
    const Inspection alone{.sample = inspection.sample, .lines = {line}};
    if (line.calls.empty() || arithmetic_s(cost_of(device, alone).load) < least_share * all_s)
      continue;
    for (const FunctionUse& call : line.calls) {
      if (is_on_single_floats(call) && std::ranges::count(names, call.name) == 0)
        names.push_back(call.name);
    }
  }
  return names;
}

}  // namespace clcompare
