// Keeps in a variable what a loop reads or writes at one place of memory, pass after pass.

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/text.hpp"
#include "rewrite/adding.hpp"
#include "rewrite/indexes.hpp"
#include "rewrite/kernel.hpp"
#include "rewrite/places.hpp"

namespace clcompare::rewrite {
namespace {

/// Tests that must all hold, to be made just before a loop.
using EntryTests = std::vector<std::string>;

struct KeptLoop {
  const Kernel& kernel;
  const Node& loop;
  Effects effects;
  Nodes outdated;  ///< places whose newest values the loops around this one keep in variables
  std::map<EntryTests, std::string> flags;  ///< the variables that hold the results of tests
};

struct RunningValues {
  Rewrite rewrite;
  FreshNames names;
  Surroundings lines;
  Nodes replaced;
  Nodes written;  ///< those of them whose variables change
  int count = 0;
};

/// The text of a part of the head of `inner`, for use before the kept loop.
std::optional<std::string> head_text(const Node& part, const Node& inner, const KeptLoop& kept) {
  const auto is_inside = [&](const Node* place) { return contains(part, *place); };
  if (!is_pure(part) || std::ranges::any_of(kept.outdated, is_inside)) return std::nullopt;
  if (&inner != &kept.loop &&
      risk_to_address(effects_outside(part, kept.loop), kept.effects) != Risk::none)
    return std::nullopt;
  const auto text = text_outside(part, kept.loop);
  return text ? std::optional(as_operand({*text, code_of(part).binding}, Binding::shift)) : text;
}

/// Adds the test of whether a loop makes its first pass.
bool add_entry_test(const Node& inner, const KeptLoop& kept, EntryTests& tests) {
  if (inner.kind == NodeKind::do_loop) return true;
  const auto counted = as_counted_loop(inner);
  if (counted && passes_of(*counted) > 0) return true;
  if (inner.kind != NodeKind::for_loop || inner[0].children.size() != 1) return false;
  const Node& start = inner[0][0];
  const Node& condition = inner[1];
  if (start.children.empty() || (start.kind != NodeKind::declarator && start.op != "=") ||
      !is_one_of(condition.op, {"<", "<=", ">", ">=", "!="}))
    return false;
  const Variable* counter = start.op == "=" ? start[0].variable : start.variable;
  if (counter == nullptr || condition[0].variable != counter || !is_integer(counter->type) ||
      is_address_taken(*counter) || effects_of(condition[1]).reads.contains(counter))
    return false;
  const Node& first = *start.children.back();
  auto from = head_text(first, inner, kept);
  const auto limit = head_text(condition[1], inner, kept);
  if (!from || !limit) return false;
  if (!is_same_number_type(first.type, counter->type))
    from = fmt::format("({})({})", counter->type.name, *from);
  tests.push_back(fmt::format("{} {} {}", *from, condition.op, *limit));
  return true;
}

/// Under which the loop is sure to run the node, and without which it uses none of the places.
/// Empty if no such tests are known.
std::optional<EntryTests> tests_to_reach(const Node& node, const Nodes& places,
                                         const KeptLoop& kept) {
  if (&node == &kept.loop) return EntryTests{};
  const Node* inner = loop_around(node);
  if (inner == nullptr || !contains(kept.loop, *inner)) return std::nullopt;
  const bool is_in_condition = inner->kind == NodeKind::for_loop && contains((*inner)[1], node);
  const Node& part = is_in_condition ? (*inner)[1] : body_of(*inner);
  if (!contains(part, node) || !is_sure_to_run(node, part)) return std::nullopt;
  auto tests = tests_to_reach(*inner, places, kept);
  if (!tests || is_in_condition) return tests;
  const std::size_t known = tests->size();
  const auto is_inside = [&](const Node* place) { return contains(part, *place); };
  const bool decides = add_entry_test(*inner, kept, *tests) &&
                       (tests->size() == known || std::ranges::all_of(places, is_inside));
  return decides ? tests : std::nullopt;
}

/// Whether the statements that lead straight to the loop use the place, as `out[i] = 0;` does.
bool is_used_just_before(const Node& place, const Node& loop, bool must_write) {
  if (loop.parent->kind != NodeKind::block) return false;
  const Nodes& statements = loop.parent->children;
  const Effects address = address_effects(place, loop);
  for (auto earlier = std::ranges::find(statements, &loop); earlier != statements.begin();) {
    const Node& statement = **--earlier;
    const Effects effects = effects_of(statement);
    if (effects.has_barrier || effects.has_atomic || statement.kind == NodeKind::label ||
        risk_to_address(address, effects) != Risk::none)
      return false;
    for (const Access& other : places_in(statement)) {
      if (is_same_expression(*other.node, place) && is_sure_to_run(*other.node, statement) &&
          (!must_write || is_target(*other.node)))
        return true;
    }
  }
  return false;
}

/// The fewest tests under which the original uses one of the places too. With no use of its own, a
/// load could overrun the buffer, and a store could undo another work-item's.
std::optional<EntryTests> tests_for_use(Nodes places, const KeptLoop& kept, bool must_write) {
  if (is_used_just_before(*places[0], kept.loop, must_write)) return EntryTests{};
  if (must_write) std::erase_if(places, [](const Node* place) { return !is_target(*place); });
  std::optional<EntryTests> best;
  for (const Node* place : places) {
    const auto tests = tests_to_reach(*place, places, kept);
    if (tests && (!best || tests->size() < best->size())) best = tests;
  }
  return best;
}

/// The statements that write the place, if each is sure to. With `must_hold_all`, it has no others.
std::optional<Nodes> writing_statements(const Nodes& places, bool must_hold_all) {
  Nodes statements;
  for (const Node* place : places) {
    const Node& statement = statement_of(*place);
    if (!is_target(*place) || std::ranges::count(statements, &statement) > 0) continue;
    if (statement.kind != NodeKind::expression_statement || !can_surround(statement) ||
        !is_sure_to_run(*place, statement))
      return std::nullopt;
    statements.push_back(&statement);
  }
  const auto is_held = [&](const Node* place) {
    return std::ranges::count(statements, &statement_of(*place)) > 0;
  };
  if (must_hold_all && !std::ranges::all_of(places, is_held)) return std::nullopt;
  return statements;
}

std::string flag_for(const EntryTests& tests, KeptLoop& kept, RunningValues& values) {
  std::string& flag = kept.flags[tests];
  if (flag.empty()) {
    flag = values.names.take("has_passes");
    values.lines.before[&kept.loop].push_back(
        fmt::format("const bool {} = {};", flag, join(tests, " && ")));
  }
  return flag;
}

bool keep_in_variable(const Access& own, const Nodes& places, KeptLoop& kept,
                      RunningValues& values) {
  const auto text = text_outside(*own.node, kept.loop);
  const bool is_written = std::ranges::any_of(places, [](auto* one) { return is_target(*one); });
  const auto to_load = tests_for_use(places, kept, /*must_write=*/false);
  const auto to_store = tests_for_use(places, kept, /*must_write=*/true);
  const auto writers = is_written && !to_store ? writing_statements(places, !to_load) : Nodes{};
  // With no load before the loop, the writers must load it.
  if (!text || !writers || (!to_load && writers->empty())) return false;

  const Type& type = own.node->type;
  const std::string name = values.names.take(own.root->name + "_value");
  std::string first = type.lanes > 1 ? fmt::format("({})(0)", type.name) : "0";
  if (to_load) {
    first = to_load->empty()
                ? *text
                : fmt::format("{} ? {} : {}", flag_for(*to_load, kept, values), *text, first);
  }
  Lines& before = values.lines.before[&kept.loop];
  before.push_back(
      fmt::format("{}{} {} = {};", is_written ? "" : "const ", type.name, name, first));
  for (const Node* place : places) values.rewrite.edits.push_back(replace(place->range, name));
  if (!is_written) return true;
  values.written.insert(values.written.end(), places.begin(), places.end());

  std::string flag = to_store && !to_store->empty() ? flag_for(*to_store, kept, values) : "";
  if (!to_store) {
    flag = values.names.take(own.root->name + "_is_changed");
    before.push_back(fmt::format("bool {} = false;", flag));
  }
  for (const Node* writer : *writers) {
    Lines& lines = values.lines.before[writer];
    // A variable of the loop may hide one that `text` names.
    const auto is_own = [&](const Node* place) { return contains(*writer, *place); };
    const Node& place = **std::ranges::find_if(places, is_own);
    if (!to_load) lines.push_back(fmt::format("if (!{}) {} = {};", flag, name, text_of(place)));
    lines.push_back(flag + " = true;");
  }
  values.lines.after[&kept.loop].push_back(
      fmt::format("{}{} = {};", flag.empty() ? "" : "if (" + flag + ") ", *text, name));
  return true;
}

void keep_values_of(KeptLoop& kept, RunningValues& values) {
  const std::vector<Access> all = places_in(kept.loop);
  for (const Access& own : all) {
    // With no store in its way, the compiler keeps the value by itself.
    const bool is_hindered = std::ranges::count(kept.effects.stores, own.space, &Access::space) > 0;
    if (!is_hindered || own.root == nullptr || !is_plain_number(own.node->type) ||
        (own.space != AddressSpace::global && own.space != AddressSpace::local))
      continue;
    Nodes places;
    for (const Access& other : all) {
      if (is_same_expression(*own.node, *other.node)) places.push_back(other.node);
    }
    const auto is_free = [&](const Node* place) {
      return has_text(*place) && std::ranges::none_of(values.replaced, [&](const Node* taken) {
               return contains(*taken, *place) || contains(*place, *taken);
             });
    };
    if (places.empty() || places[0] != own.node || !std::ranges::all_of(places, is_free)) continue;
    const Risk risk = std::max(risk_to_address(address_effects(*own.node, kept.loop), kept.effects),
                               risk_of_keeping(own, places, kept.effects, kept.loop));
    if (!can_accept(kept.kernel, risk) || !keep_in_variable(own, places, kept, values)) continue;
    accept(values.rewrite, risk);
    ++values.count;
    values.replaced.insert(values.replaced.end(), places.begin(), places.end());
    for (const Node* place : places) add_lines(values.rewrite, *place);
  }
}

}  // namespace

Rewrites running_value_rewrites(const Kernel& kernel) {
  RunningValues values{{.cures = {FindingCode::redundant_traffic}}, FreshNames(kernel.source)};
  for (const Node* node : kernel.nodes) {
    if (!is_loop(*node) || !can_surround(*node) || has_jump_across(*node)) continue;
    KeptLoop kept{kernel, *node, effects_of(*node), values.written};
    if (!kept.effects.has_barrier && !kept.effects.has_atomic && !kept.effects.is_unknown)
      keep_values_of(kept, values);
  }
  add_edits(values.rewrite, edits_for(values.lines));
  values.rewrite.change = values.count == 1 ? "with a value kept in a variable during a loop"
                                            : "with values kept in variables during loops";
  values.rewrite.clears_the_way = !values.written.empty();
  return {values.rewrite};
}

}  // namespace clcompare::rewrite
