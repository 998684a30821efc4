// Gives each work-item the work of four, statement by statement. Their loads are then under way
// together, and what they have in common is loaded or computed once. An element beyond the range
// repeats the work-item's first, and stores nothing.

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/text.hpp"
#include "rewrite/adding.hpp"
#include "rewrite/flow.hpp"
#include "rewrite/indexes.hpp"
#include "rewrite/lockstep.hpp"
#include "rewrite/places.hpp"
#include "rewrite/tokens.hpp"

namespace clcompare::rewrite {
namespace {

constexpr int elements_each = 4;

struct Repeating {
  const Kernel& kernel;
  const Lockstep& lockstep;
  FreshNames names;
  std::string ids, element;          ///< names of variables
  std::set<const Variable*> arrays;  ///< the variables that get a value for each element
  Edits uses;                        ///< of those, and of the ids
  Edits edits;
  Surroundings lines;

  std::string each() const {
    return fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", element, elements_each);
  }
  std::string if_own() const {
    return fmt::format("if ({0} == 0 || {1}[{0}] != {1}[0])", element, ids);
  }
  std::string text(const Node& node) const { return edited_text(node.range, uses); }
};

bool find_arrays(Repeating& repeating) {
  constexpr std::int64_t most_bytes = 128;
  for (const Variable* variable : repeating.lockstep.varying) {
    if (variable->declarator == nullptr) return false;
    const Node* declaration = variable->declarator->parent;
    if (std::ranges::count(repeating.lockstep.repeated, declaration) == 0) continue;
    if (variable->name_range.file == nullptr || variable->type.bytes > most_bytes ||
        variable->type.kind == TypeKind::other || is_measured(repeating.kernel, *variable) ||
        variable->type.space != AddressSpace::private_memory)
      return false;
    repeating.arrays.insert(variable);
  }
  return true;
}

/// A limit is tested for the first element, which is the least.
bool index_uses(Repeating& repeating) {
  const Lockstep& lockstep = repeating.lockstep;
  for (const Node* node : nodes_in(*repeating.kernel.function.body)) {
    const bool is_id = std::ranges::count(lockstep.ids, node) > 0;
    if (!is_id && (node->kind != NodeKind::variable || !repeating.arrays.contains(node->variable)))
      continue;
    if (!has_text(*node)) return false;
    const auto holds_it = [&](const Node* outer) { return contains(*outer, *node); };
    const bool is_repeated = std::ranges::any_of(lockstep.repeated, holds_it);
    const Edit edit = replace(node->range, fmt::format("{}[{}]", is_id ? repeating.ids : node->name,
                                                       is_repeated ? repeating.element : "0"));
    Edits& edits = is_repeated ? repeating.uses : repeating.edits;
    if (std::ranges::count(edits, edit.offset, &Edit::offset) == 0) edits.push_back(edit);
  }
  return true;
}

bool remove_const(const Variable& variable, Edits& edits) {
  const Range& declaration = variable.declarator->parent->range;
  const bool is_pointer = variable.type.kind == TypeKind::pointer;
  const Range place = is_pointer ? token_before(variable.name_range)
                                 : Range{declaration.file, declaration.begin,
                                         (*variable.declarator->parent)[0].range.begin};
  const auto tokens = tokens_in(place);
  const auto word = std::ranges::find(tokens, "const");
  if (word == tokens.end()) return false;
  Range range = range_of_token(*place.file, *word);
  range.end = token_after(range).begin;
  edits.push_back(replace(range, ""));
  return true;
}

bool repeat_declaration(const Node& declaration, Repeating& repeating) {
  for (const Node* declarator : declaration.children) {
    const Variable& variable = *declarator->variable;
    const Node* value = declarator->children.empty() ? nullptr : declarator->children[0];
    if (value != nullptr &&
        (!has_text(*value) || (declaration.children.size() > 1 && !is_pure(*value))))
      return false;
    if (!repeating.arrays.contains(&variable)) continue;
    const auto is_blank = [](const Range& extent) { return tokens_in(extent).empty(); };
    if (std::ranges::any_of(variable.extents, is_blank) ||
        (variable.type.is_const && !remove_const(variable, repeating.edits)))
      return false;
    const Range& name = variable.name_range;
    repeating.edits.push_back(insert_at(*name.file, name.end, fmt::format("[{}]", elements_each)));
    if (value == nullptr) continue;
    if (!effects_of(*value).stores.empty()) return false;
    if (text_of(*value).starts_with('{')) {
      if (is_varying(*value, repeating.lockstep) || !is_pure(*value)) return false;
      repeating.edits.push_back(
          replace(value->range, "{" + join(Lines(elements_each, text_of(*value)), ", ") + "}"));
      continue;
    }
    if (variable.type.kind == TypeKind::array || view_of(token_after(name)) != "=") return false;
    repeating.edits.push_back(replace({name.file, name.end, variable.range.end}, ""));
    repeating.lines.after[&declaration].push_back(
        fmt::format("{} {}[{}] = {};", repeating.each(), variable.name, repeating.element,
                    edited_text(value->outer, repeating.uses)));
  }
  return true;
}

/// Computes the values of `place = value` for all elements before it stores any.
bool split_store(const Node& statement, Repeating& repeating) {
  if (statement.kind != NodeKind::expression_statement || statement[0].kind != NodeKind::assignment)
    return false;
  const Node& place = statement[0][0];
  const Node& value = statement[0][1];
  const std::string& op = statement[0].op;
  if (!can_edit(place) || !can_edit(value) || !is_pure(place) || !is_pure(value) ||
      !is_plain_number(place.type) || effects_of(statement).loads.empty())
    return false;
  const std::string name = repeating.names.take("results");
  const std::string result = fmt::format("{}[{}]", name, repeating.element);
  Lines& before = repeating.lines.before[&statement];
  before.push_back(fmt::format("{} {}[{}];", place.type.name, name, elements_each));
  if (op != "=")
    before.push_back(fmt::format("{} {} = {};", repeating.each(), result, repeating.text(place)));
  before.push_back(fmt::format("{} {} {} {};", repeating.each(), result, op,
                               edited_text(value.outer, repeating.uses)));
  repeating.edits.push_back(
      replace(statement.range,
              fmt::format("{}\n{}{} {} = {};", repeating.each(),
                          indentation_of(statement.range) + indentation_step(*place.function),
                          repeating.if_own(), repeating.text(place), result)));
  return true;
}

bool repeat_statement(const Node& statement, Repeating& repeating) {
  if (!can_surround(statement)) return false;
  if (statement.kind == NodeKind::declaration) return repeat_declaration(statement, repeating);
  const Effects effects = effects_of(statement);
  const bool stores = !effects.stores.empty();
  // An element that skips the statement would go on with other values than the first has.
  const auto is_array = [&](const Variable* one) { return repeating.arrays.contains(one); };
  const bool is_last = &statement == repeating.lockstep.repeated.back() && !loop_around(statement);
  if (stores && !is_last && std::ranges::any_of(effects.writes, is_array)) return false;
  if (stores && split_store(statement, repeating)) return true;
  const std::string step = indentation_step(*statement.function);
  const std::string text = edited_text(statement.outer, repeating.uses);
  const bool is_short = statement.kind == NodeKind::expression_statement && !stores;
  const std::string next_line = "\n" + indentation_of(statement.range) + step;
  repeating.edits.push_back(
      replace(statement.outer, repeating.each() + (stores ? " " + repeating.if_own() : "") +
                                   (is_short ? " " + text : next_line + indented(text, step))));
  // The braces that come with these lines keep an `else` with its own `if`.
  if (!is_short) repeating.lines.before[&statement] = {"#pragma unroll"};
  return true;
}

std::optional<Lines> lines_that_choose_ids(int dimension, bool divides_range,
                                           Repeating& repeating) {
  const std::string id = fmt::format("{}[{}]", repeating.ids, repeating.element);
  const std::string size = fmt::format("get_global_size({})", dimension);
  const std::string offset = fmt::format("get_global_offset({})", dimension);
  Lines lines;
  Lines beyond;
  std::string step = size;
  if (!divides_range) {
    step = repeating.names.take("id_step");
    lines = {fmt::format("const size_t {} = ({} + {}) / {};", step, size, elements_each - 1,
                         elements_each),
             fmt::format("if (get_global_id({}) - {} >= {}) return;", dimension, offset, step)};
    beyond.push_back(fmt::format("{} - {} >= {}", id, offset, size));
  }
  for (const Node* limit : repeating.lockstep.limits) {
    const Node& end = (*limit)[1];
    const auto text = text_outside(end, *repeating.kernel.function.body);
    if (!text) return std::nullopt;
    const std::string& type = (*limit)[0].type.name;
    beyond.push_back(fmt::format("{}{} {} {}", type == "size_t" ? "" : "(" + type + ")", id,
                                 is_one_of(limit->op, {"<", ">="}) ? ">=" : ">",
                                 as_operand({*text, code_of(end).binding}, Binding::shift)));
  }
  lines.push_back(
      fmt::format("size_t {0}[{1}];\n{2} {{\n\t{3} = get_global_id({4}) + {5} * {6};\n"
                  "\tif ({7}) {3} = {0}[0];\n}}",
                  repeating.ids, elements_each, repeating.each(), id, dimension, repeating.element,
                  step, join(beyond, " || ")));
  return lines;
}

Rewrite with_elements(const Kernel& kernel, const Lockstep& lockstep, int dimension,
                      bool divides_range) {
  Repeating repeating{kernel, lockstep, FreshNames(kernel.source)};
  repeating.ids = repeating.names.take("ids");
  repeating.element = repeating.names.take(kernel.source.words.contains("e") ? "lane" : "e");
  const auto start = lines_that_choose_ids(dimension, divides_range, repeating);
  if (!start || !find_arrays(repeating) || !index_uses(repeating)) return {};
  for (const Node* statement : lockstep.repeated) {
    if (!repeat_statement(*statement, repeating)) return {};
  }
  Rewrite rewrite{
      .change = divides_range
                    ? fmt::format("with {} elements for each work-item", elements_each)
                    : fmt::format("with one work-item doing the work of {} in dimension {}",
                                  elements_each, dimension),
      .cures = {FindingCode::redundant_traffic, FindingCode::narrow_access},
      .edits = {add_at_start(kernel.function, *start)}};
  add_edits(rewrite, edits_for(repeating.lines));
  add_edits(rewrite, repeating.edits);
  if (!divides_range) return rewrite;
  rewrite.launch.elements_per_item = elements_each;
  add_condition(rewrite,
                "Before it is divided, the range reaches the limit that the kernel tests.");
  return rewrite;
}

/// Whether a loop that is run once for all elements loads or calls something once for them too.
bool shares_work(const Lockstep& lockstep) {
  for (const Node* statement : lockstep.repeated) {
    const Node* loop = loop_around(*statement);
    if (loop == nullptr) continue;
    for (const Node* node : nodes_in(body_of(*loop))) {
      const bool is_load = node->kind == NodeKind::subscript && !effects_of(*node).loads.empty();
      if ((is_load || node->kind == NodeKind::call) && !is_varying(*node, lockstep)) return true;
    }
  }
  return false;
}

}  // namespace

Rewrites several_elements_rewrites(const Kernel& kernel) {
  constexpr std::size_t most_nodes = 1500;
  if (!can_add_to(kernel.function) || kernel.nodes.size() > most_nodes) return {};
  const bool has_loop =
      std::ranges::any_of(kernel.nodes, [](auto* node) { return is_loop(*node); });
  const bool asks_size = std::ranges::any_of(kernel.nodes, [](const Node* node) {
    return is_call_of(*node, {"get_global_size"}) && (*node)[0].integer.value_or(0) == 0;
  });
  Rewrites rewrites;
  for (int dimension = 0; dimension < std::ssize(kernel.request.global); ++dimension) {
    const auto lockstep = plan_lockstep(kernel, dimension);
    if (!lockstep || kernel.request.global[dimension] < elements_each) continue;
    if (shares_work(*lockstep)) {
      rewrites.push_back(with_elements(kernel, *lockstep, dimension, /*divides_range=*/false));
    } else if (dimension == 0 && !has_loop && !asks_size && !lockstep->limits.empty()) {
      // Work-items that only leave would take as long to start as these short ones take to run.
      rewrites.push_back(with_elements(kernel, *lockstep, dimension, /*divides_range=*/true));
    }
  }
  return rewrites;
}

}  // namespace clcompare::rewrite
