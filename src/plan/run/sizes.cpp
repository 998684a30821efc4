#include "clcompare/plan/sizes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/core/host.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

/// A CPU device holds the data twice, a reference may hold a third copy, and the system needs room.
constexpr int host_memory_divisor = 4;

/// When a GPU is full, most drivers move buffers to the host's memory and say nothing.
constexpr double usable_share_of_gpu = 0.875;

std::int64_t round_down(std::int64_t size, const SizeLimits& limits) {
  return size / limits.multiple_of * limits.multiple_of;
}

std::optional<std::string> memory_problem(const Instance& instance, const Device& device) {
  static const std::int64_t host_share_bytes = usable_memory_bytes() / host_memory_divisor;
  double total_bytes = 0;
  for (const auto& buffer : instance.buffers) {
    if (!buffer.shared && device.type == DeviceType::native) continue;
    total_bytes += size_bytes(buffer);
  }
  if (total_bytes > host_share_bytes) {
    return fmt::format("it needs {} of memory, more than a quarter of the host's ({})",
                       format_bytes(total_bytes), format_bytes(host_share_bytes));
  }
  if (total_bytes > device.memory_bytes) {
    return fmt::format("it needs {} of memory, and the device has {}", format_bytes(total_bytes),
                       format_bytes(device.memory_bytes));
  }
  if (device.type == DeviceType::gpu && total_bytes > usable_share_of_gpu * device.memory_bytes) {
    return fmt::format(
        "it needs {} of the device's {} of memory, which leaves the driver and the display too "
        "little",
        format_bytes(total_bytes), format_bytes(device.memory_bytes));
  }
  for (const auto& buffer : instance.buffers) {
    if (static_cast<double>(size_bytes(buffer)) <= device.max_allocation_bytes) continue;
    return fmt::format(
        "buffer \"{}\" needs {} of memory, and the device allocates at most {} at once",
        buffer.name, format_bytes(size_bytes(buffer)), format_bytes(device.max_allocation_bytes));
  }
  return std::nullopt;
}

bool fits(const Job& job, const Device& device, const Task& task) {
  try {
    return !memory_problem(instantiate(job, choice_for(task)), device);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Choice choice_for(const Task& task) {
  return {.variant = task.variant,
          .n = task.size,
          .precision = task.precision,
          .overrides = task.overrides,
          .local = task.local,
          .extra_options = task.extra_options};
}

std::optional<std::string> outside_limits(const Job& job, std::int64_t size) {
  const auto& limits = job.size;
  const auto largest = round_down(limits.max.value_or(INT64_MAX), limits);
  const auto explain = [&](const std::string& rule, std::int64_t nearest_size) {
    return fmt::format("{} needs n to be {}, not {}: the nearest valid size is {}", job.name, rule,
                       format_size(size), format_size(nearest_size));
  };
  if (size < limits.min) return explain("at least " + format_size(limits.min), limits.min);
  if (size > largest) return explain("at most " + format_size(largest), largest);
  if (size % limits.multiple_of == 0) return std::nullopt;
  return explain("a multiple of " + format_size(limits.multiple_of),
                 round_down(size + limits.multiple_of / 2, limits));
}

std::int64_t largest_size_that_fits(const Job& job, const Device& device, Task task) {
  if (fits(job, device, task)) return task.size;
  const auto step = job.size.multiple_of;
  std::int64_t fitting = 0;
  std::int64_t too_large = task.size / step;
  while (too_large - fitting > 1) {
    const auto middle = fitting + (too_large - fitting) / 2;
    task.size = std::max(middle * step, job.size.min);
    (fits(job, device, task) ? fitting : too_large) = middle;
  }
  return fitting * step;
}

std::optional<std::string> beyond_memory(const Job& job, const Device& device, const Task& task) {
  const auto problem = memory_problem(instantiate(job, choice_for(task)), device);
  if (!problem) return std::nullopt;
  const auto largest = largest_size_that_fits(job, device, task);
  if (largest < job.size.min) return *problem;
  return fmt::format("{}; the largest size that fits is n = {}", *problem, format_size(largest));
}

bool can_run_at(const Job& job, const Task& task) {
  if (outside_limits(job, task.size)) return false;
  try {
    const auto dispatches = instantiate(job, choice_for(task)).dispatches;
    return !dispatches.empty() && std::ranges::all_of(dispatches, [](const Dispatch& dispatch) {
      return std::equal(dispatch.local.begin(), dispatch.local.end(), dispatch.global.begin(),
                        [](auto local, auto global) { return global % local == 0; });
    });
  } catch (const InputError&) {
    return false;
  }
}

std::vector<std::int64_t> ladder(const SizeLimits& limits, std::int64_t first, std::int64_t last,
                                 int most) {
  first = round_down(std::max(first, limits.min) - 1, limits) + limits.multiple_of;
  last = round_down(std::min(last, limits.max.value_or(last)), limits);
  if (first > last) return {};
  const double doublings = std::log2(static_cast<double>(last) / first);
  const int shift = std::max(1, static_cast<int>(std::ceil(doublings / (most - 1))));
  std::vector<std::int64_t> sizes{first, last};
  // Rungs hang from the top, where they cost most. One close to the bottom would add nothing.
  for (auto size = last >> shift; size > 1.4 * first; size >>= shift)
    sizes.push_back(round_down(size, limits));
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

std::optional<std::int64_t> size_between(const SizeLimits& limits, std::int64_t low,
                                         std::int64_t high) {
  constexpr int significant_bits = 5;
  const auto middle = static_cast<std::uint64_t>(std::llround(std::sqrt(1.0 * low * high)));
  const int dropped = std::max(0, static_cast<int>(std::bit_width(middle)) - significant_bits);
  const auto rounded = round_down(std::llround(std::ldexp(middle, -dropped)) << dropped, limits);
  const auto size = std::max(rounded, round_down(low, limits) + limits.multiple_of);
  return size < high ? std::optional(size) : std::nullopt;
}

}  // namespace clcompare
