#include <algorithm>
#include <charconv>

#include "job/limits.hpp"
#include "job/reading.hpp"

namespace clcompare {
namespace {

template <typename Value>
std::optional<Value> parse_whole_text(std::string_view text) {
  Value value{};
  const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
  if (read.ec != std::errc{} || read.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

std::size_t find_buffer(const std::string& name, const std::vector<BufferDefinition>& buffers,
                        const std::string& where, std::string_view advice = "") {
  std::vector<std::string> names;
  for (const auto& buffer : buffers) {
    if (buffer.fixed.name == name) return names.size();
    names.push_back(buffer.fixed.name);
  }
  fail_at(where, "unknown buffer \"{}\"{}{}", printable(name), suggestion(name, names), advice);
}

std::vector<std::string_view> split_outside_brackets(std::string_view text) {
  std::vector<std::string_view> parts;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] == ')') --depth;
    if (text[i] != ',' || depth != 0) continue;
    parts.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  parts.push_back(text.substr(start));
  return parts;
}

ArgumentDefinition read_argument(const Node& node, const JobContext& context,
                                 const std::vector<BufferDefinition>& buffers) {
  if (node.kind != Node::Kind::text) {
    fail_at(node.where,
            "an argument is a buffer's name or a value with its type, in quotes: "
            "\"x\", \"int(4)\", \"float(0.5)\" or \"local(256)\"");
  }
  ArgumentDefinition argument{.text = std::string(trim(node.text())), .where = node.where};
  const std::string_view text = argument.text;
  const auto open = text.find('(');
  if (open == std::string_view::npos) {
    const bool may_be_a_value = text.size() <= 1 || !is_identifier(text);
    argument.buffer = find_buffer(argument.text, buffers, node.where,
                                  may_be_a_value ? "; a value needs its type, as in int(n)" : "");
    return argument;
  }
  if (!text.ends_with(')')) {
    fail_at(node.where, "the argument \"{}\" must have the form TYPE(VALUE)", printable(text));
  }
  const auto head = trim(text.substr(0, open));
  const auto inside = text.substr(open + 1, text.size() - open - 2);
  if (head == "local") {
    argument.kind = ArgumentDefinition::Kind::local;
    argument.values.emplace_back(parse_expression(inside, node.where));
    return argument;
  }
  argument.kind = ArgumentDefinition::Kind::scalar;
  argument.type = parse_type_name(head, context, node.where);
  for (const auto part : split_outside_brackets(inside)) {
    argument.values.push_back(parse_number(part, node.where));
  }
  const int lanes = argument.type.lanes;
  if (argument.values.size() != 1 && std::ssize(argument.values) != lanes) {
    fail_at(node.where, "{} takes one value{}, not {}", head,
            lanes == 1 ? "" : fmt::format(" or {}", lanes), argument.values.size());
  }
  return argument;
}

std::vector<Expression> read_range(const Node& list) {
  constexpr int most_dimensions = 3;
  std::vector<Expression> range;
  for (const auto& item : list.items(most_dimensions)) range.push_back(item.expression());
  if (range.empty()) fail_at(list.where, "{} needs one, two or three entries", list.key);
  return range;
}

LaunchDefinition read_launch(const Node& table, const JobContext& context,
                             const std::vector<BufferDefinition>& buffers) {
  table.allow_only({"kernel", "args", "global", "local", "stage"});
  const auto& kernel = table.at("kernel");
  require_identifier(kernel.text(), kernel.where);
  LaunchDefinition launch{.launch = {kernel.text(), table.where},
                          .arguments = read_arguments(table.find("args"), context, buffers),
                          .global = read_range(table.at("global"))};
  if (const auto* stage = table.find("stage")) launch.stage = read_enum<Stage>(*stage);
  if (const auto* local = table.find("local")) {
    launch.local = read_range(*local);
    if (launch.local.size() != launch.global.size()) {
      fail_at(local->where, "local and global need the same number of dimensions, not {} and {}",
              launch.local.size(), launch.global.size());
    }
  }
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

}  // namespace

Number parse_number(std::string_view text, const std::string& where) {
  text = trim(text);
  if (const auto integer = parse_whole_text<std::int64_t>(text)) {
    return static_cast<long double>(*integer);
  }
  if (const auto large = parse_whole_text<std::uint64_t>(text)) {
    return static_cast<long double>(*large);
  }
  auto digits = text.substr(text.starts_with('+') ? 1 : 0);
  if (digits.ends_with('f') || digits.ends_with('F')) digits.remove_suffix(1);
  if (const auto decimal = parse_whole_text<double>(digits); decimal && !is_identifier(text)) {
    return static_cast<long double>(*decimal);
  }
  return parse_expression(text, where);
}

std::vector<ArgumentDefinition> read_arguments(const Node* list, const JobContext& context,
                                               const std::vector<BufferDefinition>& buffers) {
  std::vector<ArgumentDefinition> arguments;
  if (list == nullptr) return arguments;
  for (const auto& item : list->items(limits::arguments)) {
    arguments.push_back(read_argument(item, context, buffers));
  }
  return arguments;
}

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
  table.allow_only({"times", "index", "swap"});
  RepeatDefinition repeat{table.at("times").expression(), table.text_or("index")};
  if (const auto* index = table.find("index")) require_identifier(repeat.index, index->where);
  if (const auto* swaps = table.find("swap")) {
    for (const auto& pair : swaps->items(limits::names_in_table)) {
      repeat.swaps.push_back(read_swap(pair, buffers));
    }
  }
  return repeat;
}

}  // namespace clcompare
