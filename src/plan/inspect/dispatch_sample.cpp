#include "plan/inspect/dispatch_sample.hpp"

#include <algorithm>
#include <numeric>

namespace clcompare {
namespace {

constexpr std::size_t most_sampled = 4;

double items_of(const Dispatch& dispatch) {
  return std::accumulate(dispatch.global.begin(), dispatch.global.end(), 1.0, std::multiplies<>());
}

bool differs_only_in_buffers(const Dispatch& a, const Dispatch& b) {
  return a.global == b.global && a.local == b.local && a.offset == b.offset &&
         std::ranges::equal(a.arguments, b.arguments,
                            [](const Argument& one, const Argument& other) {
                              return std::holds_alternative<BufferArgument>(one) || one == other;
                            });
}

}  // namespace

std::vector<std::size_t> dispatches_of(const Instance& instance, std::size_t launch) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < instance.dispatches.size(); ++i) {
    if (instance.dispatches[i].launch == launch) indices.push_back(i);
  }
  return indices;
}

std::vector<SampledDispatch> sample_dispatches(const Instance& instance,
                                               const std::vector<std::size_t>& all,
                                               bool is_steered_by_outputs) {
  const auto& dispatches = instance.dispatches;
  const bool are_alike = std::ranges::all_of(all, [&](std::size_t index) {
    return differs_only_in_buffers(dispatches[index], dispatches[all.front()]);
  });
  if (are_alike && !is_steered_by_outputs) return {{all.front(), static_cast<double>(all.size())}};
  std::vector<SampledDispatch> sample;
  if (all.size() <= most_sampled) {
    for (const std::size_t index : all) sample.push_back({index});
    return sample;
  }
  // Cut all their work-items into equal parts, and take the dispatch in the middle of each.
  double part_items = 0;
  for (const std::size_t index : all) part_items += items_of(dispatches[index]) / most_sampled;
  double to_middle = part_items / 2;
  for (const std::size_t index : all) {
    const double items = items_of(dispatches[index]);
    int parts = 0;
    for (to_middle -= items; to_middle < 0; to_middle += part_items) ++parts;
    if (parts > 0) sample.push_back({index, parts * part_items / items});
  }
  return sample;
}

std::vector<std::size_t> unsampled_ends(const Instance& instance,
                                        const std::vector<std::size_t>& all,
                                        const std::vector<SampledDispatch>& sample) {
  std::vector<std::size_t> ends{all.front(), all.back()};
  std::erase_if(ends, [&](std::size_t end) {
    return std::ranges::any_of(sample, [&](const SampledDispatch& sampled) {
      return differs_only_in_buffers(instance.dispatches[end], instance.dispatches[sampled.index]);
    });
  });
  return ends;
}

std::vector<std::size_t> written_before(const Instance& instance, std::size_t dispatch,
                                        const std::vector<std::size_t>& arguments) {
  std::vector<std::size_t> buffers;
  const auto& own = instance.dispatches[dispatch].arguments;
  for (const std::size_t place : arguments) {
    const auto* buffer = place < own.size() ? std::get_if<BufferArgument>(&own[place]) : nullptr;
    if (buffer == nullptr || is_only_read(instance.buffers[buffer->storage])) continue;
    const auto takes_it = [&](const Dispatch& earlier) {
      return std::ranges::count(earlier.arguments, own[place]) > 0;
    };
    if (std::any_of(instance.dispatches.begin(), instance.dispatches.begin() + dispatch, takes_it))
      buffers.push_back(buffer->storage);
  }
  return buffers;
}

}  // namespace clcompare
