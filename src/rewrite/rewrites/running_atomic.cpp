// Merges in a variable the atomic updates that a loop makes to one place.

#include <algorithm>

#include <fmt/core.h>

#include "rewrite/adding.hpp"
#include "rewrite/indexes.hpp"
#include "rewrite/kernel.hpp"
#include "rewrite/places.hpp"
#include "rewrite/updates.hpp"

namespace clcompare::rewrite {
namespace {

/// Whether anything else in the loop may notice that the update comes later.
Risk risk_of_delay(const Update& update, const Node& loop, Effects effects) {
  const Node& pointer = (*update.call)[0];
  const auto commutes = [&](const Access& access) {
    const auto other = as_update(*access.node);
    if (!other) return false;
    const auto distance =
        distance_between(element_at(pointer, loop), element_at((*other->call)[0], loop));
    return distance.value_or(0) != 0 ||
           (other->operation == update.operation && is_same_number_type(other->type, update.type));
  };
  effects.has_atomic = false;
  const Risk to_address = risk_to_address(effects_outside(pointer, loop), effects);
  std::erase_if(effects.loads, commutes);
  std::erase_if(effects.stores, commutes);
  effects.stores.insert(effects.stores.end(), effects.loads.begin(), effects.loads.end());
  const Access own{update.call, root_of(pointer), update.type.space};
  return std::max(to_address, risk_of_keeping(own, {update.call}, effects, loop));
}

/// The statement that merges an update into the variable, less its semicolon.
std::optional<std::string> merging_text(const Update& update, const std::string& name) {
  if (update.call->children.size() == 1) return name + (update.subtracts ? "--" : "++");
  const Node& operand = (*update.call)[1];
  if (!has_text(operand)) return std::nullopt;
  std::string value = text_of(operand);
  if (!is_same_number_type(operand.type, update.type)) {
    value = fmt::format("({}){}", built_in_name(update.type),
                        as_operand(code_of(operand), Binding::prefix));
  }
  const std::string& operation = update.operation;
  if (is_one_of(operation, {"min", "max"}))
    return fmt::format("{0} = {1}({0}, {2})", name, operation, value);
  const std::map<std::string, std::string> signs{
      {"add", update.subtracts ? "-" : "+"}, {"and", "&"}, {"or", "|"}, {"xor", "^"}};
  return fmt::format("{} {}= {}", name, signs.at(operation), value);
}

/// The outermost loop that the update can wait for.
const Node* loop_to_wait_for(const Kernel& kernel, const Update& update) {
  const Node* found = nullptr;
  for (const Node* loop = loop_around(*update.call); loop != nullptr; loop = loop_around(*loop)) {
    const Effects effects = effects_of(*loop);
    if (!can_surround(*loop) || has_jump_across(*loop) || effects.has_barrier ||
        !has_only_updates(*loop) || !can_accept(kernel, risk_of_delay(update, *loop, effects)) ||
        !text_outside((*update.call)[0], *loop))
      break;
    found = loop;
  }
  return found;
}

}  // namespace

Rewrites running_atomic_rewrites(const Kernel& kernel) {
  Rewrite rewrite{.change = "with the atomics of a loop merged in a variable first",
                  .cures = {FindingCode::atomic_contention}};
  FreshNames names(kernel.source);
  Surroundings lines;
  for (const Node* node : kernel.nodes) {
    const auto update = as_update(*node);
    const Variable* root = update && can_edit(*node) ? root_of((*node)[0]) : nullptr;
    const Node* loop = root != nullptr ? loop_to_wait_for(kernel, *update) : nullptr;
    if (loop == nullptr) continue;
    // Atomic sums wrap around, and those of signed variables need not.
    Type type = update->type;
    if (is_integer(type) && update->operation == "add") type.is_signed = false;
    const std::string name = names.take(root->name + "_part");
    const auto merging = merging_text(*update, name);
    if (!merging) continue;
    const std::string neutral = neutral_value(*update);
    lines.before[loop].push_back(fmt::format("{} {} = {};", built_in_name(type), name, neutral));
    lines.after[loop].push_back(fmt::format("if ({0} != {1}) {2}({3}, {0});", name, neutral,
                                            update->merging_call,
                                            *text_outside((*node)[0], *loop)));
    rewrite.edits.push_back(replace(node->range, *merging));
    accept(rewrite, risk_of_delay(*update, *loop, effects_of(*loop)));
    if (is_floating(update->type)) add_condition(rewrite, float_order_condition);
    add_lines(rewrite, *node);
    if (node->callee != nullptr) add_lines(rewrite, *node->callee->body);
  }
  add_edits(rewrite, edits_for(lines));
  return {rewrite};
}

}  // namespace clcompare::rewrite
