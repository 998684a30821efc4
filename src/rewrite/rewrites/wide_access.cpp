// Joins the loads and stores of neighbouring elements in one block, such as p[4 * i] to
// p[4 * i + 3], into one of a vector.

#include <algorithm>

#include <fmt/core.h>

#include "rewrite/adding.hpp"
#include "rewrite/bounds.hpp"
#include "rewrite/indexes.hpp"
#include "rewrite/places.hpp"

namespace clcompare::rewrite {
namespace {

/// A place that its statement is sure to use.
struct Neighbour {
  Access access;
  Element element;
  std::size_t statement = 0;  ///< its place in the block
};

struct Joining {
  const Kernel& kernel;
  FreshNames names;
  Rewrite rewrite;
  Surroundings lines;
  Nodes replaced;
};

/// Those in the buffers of the kernel itself, whose starts are aligned.
std::vector<Neighbour> neighbours_in(const Node& block) {
  std::vector<Neighbour> found;
  for (std::size_t i = 0; i < block.children.size(); ++i) {
    for (const Access& access : places_in(block[i])) {
      const Type& type = access.node->type;
      const auto element = element_of(*access.node, *block.function->body);
      if (!element || access.space != AddressSpace::global || !is_plain_number(type) ||
          type.lanes > 1 || type.bits < 8 || !has_text(*access.node) ||
          &statement_of(*access.node) != &block[i] || !is_sure_to_run(*access.node, block[i]))
        continue;
      const Variable* buffer = element->base->variable;
      if (buffer != nullptr && buffer->parameter && !is_ever_changed(*buffer))
        found.push_back({access, *element, i});
    }
  }
  return found;
}

/// The neighbours from `first` on, if they fill a vector, and are all written or none.
std::vector<Neighbour> run_from(const Neighbour& first, const std::vector<Neighbour>& all,
                                std::int64_t lanes) {
  const IndexSum& index = first.element.index;
  const auto is_multiple = [&](const IndexTerm& term) { return term.factor % lanes == 0; };
  if (index.constant % lanes != 0 || index.terms.empty() ||
      !std::ranges::all_of(index.terms, is_multiple))
    return {};
  std::vector<Neighbour> run;
  std::set<std::int64_t> used;
  std::set<std::int64_t> written;
  for (const Neighbour& other : all) {
    const std::int64_t lane = distance_between(first.element, other.element).value_or(-1);
    if (lane < 0 || lane >= lanes) continue;
    run.push_back(other);
    used.insert(lane);
    if (is_target(*other.access.node)) written.insert(lane);
  }
  if (std::ssize(used) < lanes || (!written.empty() && written != used)) return {};
  return run;
}

Risk risk_of_joining(const std::vector<Neighbour>& run, const Node& block) {
  const Node& body = *block.function->body;
  Nodes places;
  places.reserve(run.size());
  for (const Neighbour& one : run) places.push_back(one.access.node);
  Risk risk = Risk::none;
  for (std::size_t i = run.front().statement; i <= run.back().statement; ++i) {
    const Effects effects = effects_of(block[i]);
    if (effects.has_barrier || effects.has_atomic || has_jump_across(block[i]))
      return Risk::possible;
    risk = std::max(risk, risk_of_keeping(run[0].access, places, effects, body));
    for (const Node* place : places)
      risk = std::max(risk, risk_to_address(address_effects(*place, body), effects));
  }
  return risk;
}

/// The run is aligned, and has no gaps, only with the values that its named constants have now.
void note_named_constants(const Neighbour& one, Joining& joining) {
  const Source& source = joining.kernel.source;
  std::set<std::string> names;
  for (const Node* part : nodes_in(*one.access.node)) {
    const bool is_pointer = part->variable != nullptr && part->type.element;
    const Node* value = is_pointer ? only_value_of(*part->variable) : nullptr;
    for (const Node* inner : value != nullptr ? nodes_in(*value) : Nodes{part})
      names.merge(names_behind_bounds(*inner, source));
  }
  for (const std::string& name : names)
    add_condition(joining.rewrite, fmt::format("`{}` stays as it is.", name));
}

void join_run(const Neighbour& first, const std::vector<Neighbour>& run, std::int64_t lanes,
              const Node& block, Joining& joining) {
  const Node& opening = block[run.front().statement];
  const Node& closing = block[run.back().statement];
  const Node& place = *first.access.node;
  const auto is_taken = [&](const Neighbour& one) {
    return std::ranges::any_of(joining.replaced, [&](const Node* taken) {
      return contains(*taken, *one.access.node) || contains(*one.access.node, *taken);
    });
  };
  const auto is_named_there = [&](const Node* node) {
    return node->variable == nullptr ||
           (is_visible_at(*node->variable, opening) && is_visible_at(*node->variable, closing));
  };
  const Risk risk = risk_of_joining(run, block);
  if (!can_accept(joining.kernel, risk) || !can_surround(opening) || !can_surround(closing) ||
      std::ranges::any_of(run, is_taken) || !std::ranges::all_of(nodes_in(place), is_named_there))
    return;

  Type type = place.type;
  type.lanes = static_cast<int>(lanes);
  const std::string& buffer = first.element.base->name;
  const std::string name = joining.names.take(buffer + "_run");
  bool loads = false;
  bool stores = false;
  for (const Neighbour& one : run) {
    const Node& own = *one.access.node;
    loads |= is_read(own);
    stores |= is_target(own);
    joining.replaced.push_back(&own);
    joining.rewrite.edits.push_back(replace(
        own.range, fmt::format("{}.s{:x}", name, *distance_between(first.element, one.element))));
    add_lines(joining.rewrite, own);
    note_named_constants(one, joining);
  }
  const std::string whole =
      fmt::format("*({} {}*)&{}", qualifiers_of(AddressSpace::global, !stores), built_in_name(type),
                  text_of(place));
  joining.lines.before[&opening].push_back(fmt::format(
      "{}{} {}{};", stores ? "" : "const ", built_in_name(type), name, loads ? " = " + whole : ""));
  if (stores) joining.lines.after[&closing].push_back(fmt::format("{} = {};", whole, name));
  accept(joining.rewrite, risk);
  add_condition(joining.rewrite, aligned_buffers_condition);
}

}  // namespace

Rewrites wide_access_rewrites(const Kernel& kernel) {
  if (!kernel.function.calls.empty()) return {};
  Joining joining{kernel,
                  FreshNames(kernel.source),
                  {.change = "with neighbouring loads and stores joined",
                   .cures = {FindingCode::narrow_access, FindingCode::uncoalesced}}};
  for (const Node* block : nodes_in(*kernel.function.body)) {
    if (block->kind != NodeKind::block) continue;
    const std::vector<Neighbour> all = neighbours_in(*block);
    for (const std::int64_t lanes : {16, 8, 4, 2}) {
      for (const Neighbour& first : all) {
        if (lanes * first.access.node->type.bytes > 16 ||
            std::ranges::count(joining.replaced, first.access.node) > 0)
          continue;
        const auto run = run_from(first, all, lanes);
        if (!run.empty()) join_run(first, run, lanes, *block, joining);
      }
    }
  }
  add_edits(joining.rewrite, edits_for(joining.lines));
  return {joining.rewrite};
}

}  // namespace clcompare::rewrite
