#include <algorithm>

#include "job/limits.hpp"
#include "job/reading.hpp"

namespace clcompare {
namespace {

std::vector<Expression> read_range(const Node& list) {
  constexpr int most_dimensions = 3;
  std::vector<Expression> range;
  for (const auto& item : list.items(most_dimensions)) range.push_back(item.expression());
  if (range.empty()) fail_at(list.where, "{} needs one, two or three entries", list.key);
  return range;
}

LaunchDefinition read_launch(const Node& table, const JobContext& context,
                             const std::vector<BufferDefinition>& buffers) {
  table.allow_only({"kernel", "args", "global", "local", "offset", "stage", "source", "options"});
  const auto& kernel = table.at("kernel");
  require_identifier(kernel.text(), kernel.where);
  LaunchDefinition launch{.launch = {kernel.text(), table.where},
                          .arguments = read_arguments(table.find("args"), context, buffers),
                          .global = read_range(table.at("global"))};
  if (const auto* stage = table.find("stage")) launch.stage = read_enum<Stage>(*stage);
  const auto read_like_global = [&](const char* key) {
    const Node* list = table.find(key);
    auto range = list == nullptr ? std::vector<Expression>() : read_range(*list);
    if (list == nullptr || range.size() == launch.global.size()) return range;
    fail_at(list->where, "{} and global need the same number of dimensions, not {} and {}", key,
            range.size(), launch.global.size());
  };
  launch.local = read_like_global("local");
  launch.offset = read_like_global("offset");
  return launch;
}

Swap read_swap(const Node& pair, const std::vector<BufferDefinition>& buffers) {
  if (pair.kind != Node::Kind::list || pair.children.size() != 2) {
    fail_at(pair.where, "swap is a list of pairs of buffers, as in swap = [[\"grid\", \"next\"]]");
  }
  Swap swap{find_buffer(pair.children[0].text(), buffers, pair.where),
            find_buffer(pair.children[1].text(), buffers, pair.where), pair.where};
  if (swap.first == swap.second) fail_at(pair.where, "a swap needs two different buffers");
  return swap;
}

/// A buffer that the host reads or writes between passes.
std::size_t read_loop_buffer(const Node& name, const RepeatDefinition& repeat,
                             const std::vector<BufferDefinition>& buffers) {
  const std::size_t index = find_buffer(name.text(), buffers, name.where);
  const auto is_swapped = [&](const Swap& swap) {
    return swap.first == index || swap.second == index;
  };
  if (buffers[index].fixed.access == Access::in || std::ranges::any_of(repeat.swaps, is_swapped)) {
    fail_at(name.where,
            "until and reset need a buffer that the kernels write and that is not "
            "swapped, and \"{}\" is not one",
            name.text());
  }
  return index;
}

UntilDefinition read_until(const Node& table, const RepeatDefinition& repeat,
                           const std::vector<BufferDefinition>& buffers) {
  table.allow_only({"buffer", "equals", "below"});
  const Node* equals = table.find("equals");
  const Node* below = table.find("below");
  if ((equals == nullptr) == (below == nullptr)) {
    fail_at(table.where,
            "until needs either equals or below, as in until = "
            "{{ buffer = \"changed\", equals = 0 }}");
  }
  const std::size_t index = read_loop_buffer(table.at("buffer"), repeat, buffers);
  if (buffers[index].type.struct_type || buffers[index].fixed.image)
    fail_at(table.where, "until needs a buffer of numbers, and not of structs or pixels");
  return {index, below != nullptr, read_number(below != nullptr ? *below : *equals), table.where};
}

}  // namespace

std::vector<LaunchDefinition> read_launches(const Node& list, const JobContext& context,
                                            const std::vector<BufferDefinition>& buffers) {
  std::vector<LaunchDefinition> launches;
  for (const auto& table : list.items(limits::launch_tables)) {
    launches.push_back(read_launch(table, context, buffers));
  }
  if (launches.empty()) fail_at(list.where, "the job needs at least one [[launch]]");
  return launches;
}

RepeatDefinition read_repeat(const Node& table, const std::vector<BufferDefinition>& buffers) {
  table.allow_only({"times", "index", "swap", "until", "reset"});
  RepeatDefinition repeat{table.at("times").expression(), table.text_or("index")};
  if (const auto* index = table.find("index")) require_identifier(repeat.index, index->where);
  if (const auto* swaps = table.find("swap")) {
    for (const auto& pair : swaps->items(limits::names_in_table)) {
      repeat.swaps.push_back(read_swap(pair, buffers));
    }
  }
  if (const auto* until = table.find("until")) repeat.until = read_until(*until, repeat, buffers);
  if (const auto* resets = table.find("reset")) {
    for (const auto& name : resets->items(limits::names_in_table)) {
      if (!buffers[repeat.resets.emplace_back(read_loop_buffer(name, repeat, buffers))].fill)
        fail_at(name.where, "\"{}\" needs a fill to be reset to", name.text());
    }
  }
  return repeat;
}

}  // namespace clcompare
