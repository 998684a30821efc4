#include "clcompare/analysis/kernel_cost.hpp"

#include <algorithm>
#include <cmath>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

/// A roof that is not measured is taken to be a usual fraction of the f32 roof.
struct UsualRatio {
  RoofField roof;
  double on_gpu;
  double on_cpu;
};

constexpr auto usual_ratios = std::to_array<UsualRatio>({
    {&Roofs::local_bytes_per_s, 0.5, 1},
    {&Roofs::divide_ops_per_s, 0.047, 0.03},
    {&Roofs::exp_ops_per_s, 0.045, 0.015},
    {&Roofs::sin_ops_per_s, 0.018, 0.003},
    {&Roofs::pow_ops_per_s, 0.0055, 0.0005},
    {&Roofs::scattered_reads_per_s, 0.0006, 0.0008},
    {&Roofs::spread_atomics_per_s, 0.01, 0.0007},
});

/// One address takes an atomic operation at the pace of the clock, however wide the device.
constexpr double usual_contended_atomics_on_gpu = 1.3e9;
constexpr double usual_contended_atomics_on_cpu = 4e7;

constexpr double usual_flops_of_a_core = 1e11;
constexpr double usual_flops_for_a_byte = 30;
constexpr std::int64_t usual_cache_bytes = 16 * mebi;

// No roof measures these. They were fitted to the timings of tests/slow_kernels/known on an H100.
constexpr double flops_for_a_cached_byte = 12;  ///< sets the bandwidth of the shared cache
constexpr double integer_division_instructions = 30;
constexpr double barrier_instructions = 4;
constexpr double fast_function_instructions = 8;
constexpr double local_atomic_passes = 2;
constexpr double near_private_bytes = 128;  ///< what the near cache holds for each work-item
constexpr double private_writes_passed_on = 0.5;

/// The resources overlap, though never wholly. The time is this norm of their loads, which lies
/// between the largest of them and their sum.
constexpr double overlap_power = 3;

}  // namespace

Roofs with_usual_roofs(const Device& device) {
  const bool is_cpu = runs_on_host(device);
  Roofs roofs = device.roofs;
  const auto fill = [](std::optional<double>& roof, double usual) { roof = roof.value_or(usual); };
  fill(roofs.f32_flops_per_s,
       is_cpu ? usual_flops_of_a_core * std::max<double>(1, device.compute_units)
              : *typical_gpu().roofs.f32_flops_per_s);
  const double f32 = *roofs.f32_flops_per_s;
  fill(roofs.f64_flops_per_s, f32 / 2);
  fill(roofs.memory_bytes_per_s, f32 / usual_flops_for_a_byte);
  fill(roofs.contended_atomics_per_s,
       is_cpu ? usual_contended_atomics_on_cpu : usual_contended_atomics_on_gpu);
  for (const UsualRatio& ratio : usual_ratios)
    fill(roofs.*ratio.roof, f32 * (is_cpu ? ratio.on_cpu : ratio.on_gpu));
  return roofs;
}

namespace {

struct Model {
  Roofs roofs;
  double lanes;
  double cache_bytes;        ///< of the cache that all compute units share
  double resident_items;     ///< the work-items that are under way at one time
  bool data_stays_in_cache;  ///< from one run to the next
  bool serialises_constants;
  bool has_banks;  ///< Mali keeps local memory in its ordinary cache
};

double& at(Load& load, Resource resource) { return load.at(static_cast<std::size_t>(resource)); }

/// The time of the costly functions, for `lanes` lanes of each warp.
double functions_s(const Roofs& roofs, const Counts& counts, double lanes) {
  return lanes *
         (counts.divisions / *roofs.divide_ops_per_s + counts.exponentials / *roofs.exp_ops_per_s +
          counts.sines / *roofs.sin_ops_per_s + counts.powers / *roofs.pow_ops_per_s);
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
    at(load, Resource::atomics) += counts.atomic_queue / *roofs.contended_atomics_per_s +
                                   counts.atomic_turns * 8 / *roofs.spread_atomics_per_s;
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
      functions_s(model.roofs, counts, model.lanes);
  at(load, Resource::functions) =
      instruction_s * fast_function_instructions * counts.fast_functions +
      2 * model.lanes * counts.double_instructions / *model.roofs.f64_flops_per_s;
  for (const ArrayUse& use : line.arrays) add_gpu_array(model, use, load);
  return load;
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
      functions_s(roofs, counts, lanes);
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

KernelCost cost_under(const Roofs& roofs, const Device& device, const Inspection& inspection) {
  constexpr double items_in_a_unit = 2048;
  const auto caches = cache_roofs(roofs);
  const auto cache_bytes =
      static_cast<double>(caches.empty() ? usual_cache_bytes : caches.back().size_bytes);
  const Model model{roofs,
                    static_cast<double>(inspection.sample.lanes),
                    cache_bytes,
                    items_in_a_unit * static_cast<double>(core_count(device)),
                    static_cast<double>(inspection.working_set_bytes) <= cache_bytes,
                    serialises_constants(device),
                    !is_mali(device)};
  KernelCost cost;
  std::vector<Load> loads;
  for (const InspectedLine& line : inspection.lines) {
    loads.push_back(runs_on_host(device) ? cpu_load(model, line) : gpu_load(model, line));
    for (std::size_t i = 0; i < resource_count; ++i) cost.load[i] += loads.back()[i];
  }
  for (const double seconds : cost.load) cost.seconds += std::pow(seconds, overlap_power);
  cost.seconds = std::pow(cost.seconds, 1 / overlap_power);
  for (Load& load : loads) {
    LineCost& line = cost.lines.emplace_back();
    for (std::size_t i = 0; i < resource_count && cost.seconds > 0; ++i)
      line.seconds += load[i] *= std::pow(cost.load[i] / cost.seconds, overlap_power - 1);
    line.main_resource = static_cast<Resource>(std::ranges::max_element(load) - load.begin());
  }
  return cost;
}

}  // namespace

Device typical_gpu() {
  constexpr double flops_per_s = 3e13;
  return {.id = "model",
          .name = "a typical GPU",
          .type = DeviceType::gpu,
          .compute_units = 64,
          .roofs = {.memory_bytes_per_s = flops_per_s / usual_flops_for_a_byte,
                    .f32_flops_per_s = flops_per_s,
                    .f64_flops_per_s = flops_per_s / 32}};
}

bool serialises_constants(const Device& device) {
  return device.platform.starts_with("NVIDIA") || device.name == typical_gpu().name;
}

KernelCost cost_of(const Device& device, const Inspection& inspection) {
  return cost_under(with_usual_roofs(device), device, inspection);
}

std::string describe_cost(const InspectedLine& line, const LineCost& cost) {
  const Counts& counts = line.counts;
  if (cost.main_resource == Resource::arithmetic || cost.main_resource == Resource::functions)
    return counts.double_instructions > counts.instructions / 2 ? "arithmetic on doubles"
                                                                : "arithmetic";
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
  std::vector<RoofField> fields;
  for (const RoofKind& kind : roof_kinds()) {
    if (kind.is_usual || !(usual.*kind.field)) continue;
    Roofs halved = usual;
    *(halved.*kind.field) /= 2;
    if (cost_under(halved, device, inspection).seconds > 1.25 * usual_s)
      fields.push_back(kind.field);
  }
  return fields;
}

}  // namespace clcompare
