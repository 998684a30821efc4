#include "clcompare/job/slices.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t slice_alignment = 1024;
constexpr std::int64_t most_slices = 16;

/// A shorter copy spends more time starting than the overlap can win.
constexpr std::int64_t shortest_slice_bytes = 4 * mebi;

bool is_copied(const Buffer& buffer) { return is_uploaded(buffer) || is_read_back(buffer); }

/// Copied buffers are shared out among the slices. Other filled ones are the same in each.
bool adds_up(const Buffer& whole, std::size_t index, const std::vector<Instance>& slices) {
  std::int64_t total = 0;
  for (const auto& slice : slices) {
    const auto count = slice.buffers[index].count;
    if (!is_copied(whole) && whole.fill && count > whole.count) return false;
    total += count;
  }
  return !is_copied(whole) || total == whole.count;
}

}  // namespace

std::vector<Instance> slice_instance(const Job& job, Choice choice, const Instance& whole) {
  const auto& name = whole.split.value();
  const auto extent = whole.names.at(name);
  std::int64_t copied_bytes = 0;
  for (const auto& buffer : whole.buffers)
    copied_bytes += is_copied(buffer) ? size_bytes(buffer) : 0;
  const auto wanted = std::clamp<std::int64_t>(copied_bytes / shortest_slice_bytes, 2, most_slices);
  const auto alignment = std::lcm(slice_alignment, name == "n" ? job.size.multiple_of : 1);
  const auto step = ((extent - 1) / (wanted * alignment) + 1) * alignment;

  std::vector<Instance> slices;
  for (std::int64_t start = 0; start < extent; start += step) {
    choice.overrides[name] = std::min(step, extent - start);
    slices.push_back(instantiate(job, choice));
  }
  for (std::size_t i = 0; i < whole.buffers.size(); ++i) {
    if (adds_up(whole.buffers[i], i, slices)) continue;
    throw InputError(fmt::format(
        "{}: split = \"{}\" needs the count of buffer \"{}\" to be in proportion to {}; mark an "
        "input that every slice needs whole with resident = true",
        job.name, name, whole.buffers[i].name, name));
  }
  return slices;
}

}  // namespace clcompare
