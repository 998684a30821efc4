// Gathers a work-group's atomic updates of a buffer in local memory, and passes them on at its end.

#include <algorithm>

#include <fmt/core.h>

#include "rewrite/adding.hpp"
#include "rewrite/bounds.hpp"
#include "rewrite/flow.hpp"
#include "rewrite/helpers.hpp"
#include "rewrite/local_memory.hpp"
#include "rewrite/updates.hpp"

namespace clcompare::rewrite {
namespace {

constexpr std::int64_t most_bins = 8192;

/// With more bins than this, clearing them may cost more than it saves.
constexpr std::int64_t few_bins = 1024;

/// How many bins of a large buffer a work-group gathers: those that it uses first.
constexpr std::int64_t claimed_bins = 512;

/// The updates of one buffer that have the same operation.
struct Tally {
  const Variable* buffer = nullptr;
  std::vector<Update> updates;
  std::optional<Bounds> bounds;  ///< of their indexes, if each is written as one into the buffer
  std::int64_t bins = 0;         ///< 0 if they are not known
  bool claims_bins = false;
};

struct Gathering {
  const Kernel& kernel;
  FreshNames names;
  Rewrite rewrite;
  std::string item, items, bin;  ///< names of variables
  Lines start, end;
};

Nodes calls_of(const Tally& tally) {
  Nodes calls;
  for (const Update& update : tally.updates) calls.push_back(update.call);
  return calls;
}

/// The `p` of &p[i], p + i or p. It is null if the pointer has any other form.
const Node* written_base(const Node& pointer) {
  if (pointer.kind == NodeKind::variable) return can_edit(pointer) ? &pointer : nullptr;
  if (pointer.kind == NodeKind::address && pointer[0].kind == NodeKind::subscript)
    return written_base(pointer[0][0]);
  return is_binary(pointer, "+") ? written_base(pointer[0]) : nullptr;
}

std::optional<Bounds> bounds_of_bins(const Tally& tally) {
  std::optional<Bounds> all;
  for (const Update& update : tally.updates) {
    const Node& pointer = (*update.call)[0];
    const Node* base = written_base(pointer);
    if (base == nullptr || base->variable != tally.buffer) return std::nullopt;
    const Bounds own = bounds_of(element_at(pointer, pointer).index);
    all = all ? Bounds{std::min(all->low, own.low), std::max(all->high, own.high)} : own;
  }
  return all;
}

/// Such bounds may change with a macro, so each bin is then tested as it is used.
bool has_named_bounds(const Kernel& kernel, const Tally& tally) {
  return std::ranges::any_of(tally.updates, [&](const Update& update) {
    for (const Node* part = update.call->children[0]; part->kind != NodeKind::variable;) {
      if (part->kind != NodeKind::address &&
          !names_behind_bounds((*part)[1], kernel.source).empty())
        return true;
      part = part->children[0];
    }
    return false;
  });
}

/// Empty unless the kernel does nothing with the buffer but update it, in any order.
std::vector<Tally> tallies_of(const Kernel& kernel, const Variable& buffer) {
  const auto flow = flow_of(kernel, {&buffer});
  if (!flow || !flow->places.empty() || is_ever_changed(buffer)) return {};
  std::vector<Tally> tallies;
  for (const Node* call : flow->calls) {
    const auto update = as_update(*call);
    if (!update || (call->callee != nullptr && !called_name(*call))) return {};
    // What comes from local memory has been gathered already.
    const Effects value = effects_of(*call->children.back());
    if (std::ranges::count(value.loads, AddressSpace::local, &Access::space) > 0 &&
        call->children.size() > 1)
      return {};
    auto tally = std::ranges::find_if(tallies, [&](const Tally& one) {
      return one.updates[0].operation == update->operation &&
             is_same_number_type(one.updates[0].type, update->type);
    });
    (tally == tallies.end() ? tallies.emplace_back(Tally{&buffer}) : *tally)
        .updates.push_back(*update);
  }
  for (Tally& tally : tallies) tally.bounds = bounds_of_bins(tally);
  for (Tally& tally : tallies) {
    for (const Tally& other : tallies) {
      const bool are_apart =
          tally.bounds && other.bounds &&
          (tally.bounds->high < other.bounds->low || other.bounds->high < tally.bounds->low);
      if (&tally != &other && !are_apart) return {};
    }
  }
  for (Tally& tally : tallies) {
    const std::int64_t held = bytes_passed_for(kernel, buffer) / tally.updates[0].type.bytes;
    if (tally.bounds && !fits_in(*tally.bounds, held > 0 ? held : most_bins)) tally.bounds.reset();
    tally.bins = tally.bounds ? tally.bounds->high + 1 : held;
    if (tally.bounds && has_named_bounds(kernel, tally)) tally.bounds.reset();
  }
  return tallies;
}

std::string local_sum_function(const std::string& name, const Type& type) {
  return fmt::format(
      "void {0}(volatile __local {1}* sum, {1} value) {{\n"
      "\t{2} seen = 0, guess;\n"
      "\tdo {{\n"
      "\t\tguess = seen;\n"
      "\t\tseen = {3}((volatile __local {2}*)sum, guess, as_{2}(as_{1}(guess) + value));\n"
      "\t}} while (seen != guess);\n"
      "}}",
      name, built_in_name(type), type.bits == 64 ? "ulong" : "uint",
      type.bits == 64 ? "atom_cmpxchg" : "atomic_cmpxchg");
}

/// What has no bin in local memory goes straight to the buffer.
std::string gathering_function(const Tally& tally, const std::string& name,
                               const std::string& local_call) {
  const Update& update = tally.updates[0];
  const std::string type = built_in_name(update.type);
  const std::string body =
      tally.claims_bins
          ? fmt::format(
                "\tconst uint slot = bin % {};\n"
                "\tconst uint owner = bin < UINT_MAX ? atomic_cmpxchg(&owners[slot], UINT_MAX, bin)"
                " : 0;\n"
                "\tif (owner == UINT_MAX || owner == bin) {}(&bins[slot], value);\n",
                tally.bins, local_call)
          : fmt::format("\tif (bin < {}) {}(&bins[bin], value);\n", tally.bins, local_call);
  return fmt::format(
      "void {0}(__local {1}* bins,{2} volatile __global {1}* start,\n"
      "\t\tvolatile __global {1}* place, {1} value) {{\n"
      "\tconst size_t bin = place - start;\n"
      "{3}\telse {4}({5}place, value);\n"
      "}}",
      name, type, tally.claims_bins ? " __local uint* owners," : "", body, update.merging_call,
      update.type.is_volatile ? "" : "(__global " + type + "*)");
}

/// Turns atomic_inc(place) into name(arguments, place, 1).
bool call_instead(const Update& update, const std::string& name, const std::string& arguments,
                  Edits& edits) {
  const Node& call = *update.call;
  if (!called_name(call) || !can_edit(call[0])) return false;
  const SourceFile& file = *call.range.file;
  const Range& pointer = call[0].outer;
  edits.push_back(replace(*called_name(call), name));
  edits.push_back(insert_at(file, pointer.begin, arguments + ", "));
  if (call.children.size() == 1) {
    edits.push_back(insert_at(file, pointer.end, update.subtracts ? ", -1" : ", 1"));
  } else if (update.subtracts) {
    if (!can_edit(call[1])) return false;
    const std::string negation = fmt::format("-({})(", built_in_name(update.type));
    edits.push_back(insert_at(file, call[1].outer.begin, negation));
    edits.push_back(insert_at(file, call[1].outer.end, ")"));
  }
  return true;
}

/// Whether all go to the buffer's first element, so that one variable can gather them.
bool is_single(const Tally& tally) {
  return tally.bounds && tally.bins == 1 &&
         std::ranges::all_of(calls_of(tally), [](const Node* call) {
           return can_edit((*call)[0]) && is_pure((*call)[0]);
         });
}

struct TallyNames {
  std::string bins, owners, start, local_call;
};

bool gather_by_function(const Tally& tally, const TallyNames& own, const Function& first,
                        Gathering& gathering) {
  const Kernel& kernel = gathering.kernel;
  Edits& edits = gathering.rewrite.edits;
  const std::string type = built_in_name(tally.updates[0].type);
  const std::string name = gathering.names.take("gather_" + tally.buffer->name);
  const std::string start = gathering.names.take(tally.buffer->name + "_start");
  edits.push_back(add_above(first, gathering_function(tally, name, own.local_call)));
  const std::string arrays = own.bins + (tally.claims_bins ? ", " + own.owners : "");
  for (const Update& update : tally.updates) {
    const bool is_in_kernel = update.call->function == &kernel.function;
    if (!call_instead(update, name, arrays + ", " + (is_in_kernel ? own.start : start), edits))
      return false;
  }
  std::vector<NewParameter> passed{{"__local " + type + "* " + own.bins, own.bins, own.bins},
                                   {"volatile __global " + type + "* " + start, start, own.start}};
  if (tally.claims_bins) passed.push_back({"__local uint* " + own.owners, own.owners, own.owners});
  return std::ranges::all_of(passed, [&](const NewParameter& parameter) {
    return pass_down(kernel, calls_of(tally), parameter, edits);
  });
}

void add_clearing_and_merging(const Tally& tally, const TallyNames& own, Gathering& gathering) {
  const Update& update = tally.updates[0];
  if (is_single(tally)) {
    gathering.start.push_back(fmt::format("__local {} {};", built_in_name(update.type), own.bins));
    gathering.start.push_back(
        fmt::format("if ({} == 0) {} = {};", gathering.item, own.bins, neutral_value(update)));
    gathering.end.push_back(fmt::format("if ({0} == 0 && {1} != {2}) {3}({4}, {1});",
                                        gathering.item, own.bins, neutral_value(update),
                                        update.merging_call, own.start));
    return;
  }
  const std::string& bin = gathering.bin;
  const std::string each = fmt::format("for (uint {0} = {1}; {0} < {2}; {0} += {3})", bin,
                                       gathering.item, tally.bins, gathering.items);
  const auto add_array = [&](const std::string& type, const std::string& name,
                             const std::string& value) {
    gathering.start.push_back(fmt::format("__local {} {}[{}];", type, name, tally.bins));
    gathering.start.push_back(fmt::format("{} {}[{}] = {};", each, name, bin, value));
  };
  add_array(built_in_name(update.type), own.bins, neutral_value(update));
  if (tally.claims_bins) add_array("uint", own.owners, "UINT_MAX");
  gathering.end.push_back(
      fmt::format("{0}\n\tif ({1}[{2}] != {3}) {4}({5} + {6}, {1}[{2}]);", each, own.bins, bin,
                  neutral_value(update), update.merging_call, own.start,
                  tally.claims_bins ? fmt::format("{}[{}]", own.owners, bin) : bin));
}

bool gather_tally(const Tally& tally, Gathering& gathering) {
  const Update& update = tally.updates[0];
  const std::string& buffer = tally.buffer->name;
  const Function* first = first_function_with(gathering.kernel, calls_of(tally));
  if (first == nullptr) return false;
  Edits& edits = gathering.rewrite.edits;
  TallyNames own{gathering.names.take("group_" + buffer), gathering.names.take(buffer + "_owners"),
                 buffer, update.merging_call};
  if (!is_same_number_type(*tally.buffer->type.element, update.type))
    own.start = fmt::format("(__global {}*){}", built_in_name(update.type), buffer);
  if (is_floating(update.type)) {
    add_condition(gathering.rewrite, float_order_condition);
    own.local_call = gathering.names.take("add_to_" + own.bins);
    edits.push_back(add_above(*first, local_sum_function(own.local_call, update.type)));
  }
  add_clearing_and_merging(tally, own, gathering);
  for (const Node* call : calls_of(tally)) {
    add_lines(gathering.rewrite, *call);
    if (call->callee != nullptr) add_lines(gathering.rewrite, *call->callee->body);
  }
  if (!tally.bounds || tally.claims_bins) return gather_by_function(tally, own, *first, gathering);
  for (const Node* call : calls_of(tally)) {
    edits.push_back(is_single(tally) ? replace((*call)[0].range, "&" + own.bins)
                                     : replace(written_base((*call)[0])->range, own.bins));
    if (call->callee != nullptr) edits.push_back(replace(*called_name(*call), own.local_call));
  }
  return true;
}

/// Each work-item must reach the barrier at the end.
bool lead_returns_to_end(Gathering& gathering) {
  const Node& body = *gathering.kernel.function.body;
  std::string label;
  for (const Node* node : nodes_in(body)) {
    // One that has left would wait at another barrier than the rest.
    const bool may_follow_return = !label.empty() && node->kind == NodeKind::call;
    if (may_follow_return && effects_of(*node).has_barrier) return false;
    if (node->op == "goto") return false;
    if (node->op != "return") continue;
    if (node->origin != Origin::file || !node->children.empty() ||
        !text_of(*node).starts_with("return"))
      return false;
    for (const Node* loop = loop_around(*node); loop != nullptr; loop = loop_around(*loop)) {
      if (effects_of(*loop).has_barrier) return false;
    }
    if (label.empty()) label = gathering.names.take("merge");
    gathering.rewrite.edits.push_back(replace(node->range, "goto " + label + ";"));
  }
  if (!label.empty()) gathering.end.push_back(label + ":");
  return true;
}

/// Whether a variable of the kernel has the name of a buffer, and would hide it from new code.
bool hides_a_buffer(const Kernel& kernel, const std::vector<Tally>& tallies) {
  return std::ranges::any_of(variables_declared_in(kernel), [&](const Variable* variable) {
    return std::ranges::any_of(
        tallies, [&](const Tally& tally) { return tally.buffer->name == variable->name; });
  });
}

Rewrite with_tallies(const Kernel& kernel, const std::vector<Tally>& tallies,
                     const std::string& change) {
  std::int64_t bytes = 0;
  for (const Tally& tally : tallies)
    bytes += tally.bins * (tally.updates[0].type.bytes + (tally.claims_bins ? 4 : 0));
  if (tallies.empty() || bytes > free_local_bytes(kernel) || hides_a_buffer(kernel, tallies))
    return {};
  Gathering gathering{kernel,
                      FreshNames(kernel.source),
                      {.change = change, .cures = {FindingCode::atomic_contention}}};
  gathering.item = gathering.names.take("group_item");
  gathering.items = gathering.names.take("group_items");
  gathering.bin = gathering.names.take("bin");
  gathering.start = {fmt::format("const uint {} = {};", gathering.item, item_in_group)};
  if (!std::ranges::all_of(tallies, is_single))
    gathering.start.push_back(fmt::format("const uint {} = {};", gathering.items, items_in_group));
  if (!lead_returns_to_end(gathering)) return {};
  const std::string barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
  gathering.end.push_back(barrier);
  for (const Tally& tally : tallies) {
    if (!gather_tally(tally, gathering)) return {};
  }
  gathering.start.push_back(barrier);
  Rewrite& rewrite = gathering.rewrite;
  add_edits(rewrite, {add_at_start(kernel.function, gathering.start),
                      add_at_end(kernel.function, gathering.end)});
  accept(rewrite, Risk::if_buffers_overlap);
  take_local_bytes(kernel, bytes, rewrite);
  return spare_other_kernels(kernel, gathering.names, rewrite.edits) ? rewrite : Rewrite{};
}

}  // namespace

Rewrites local_atomics_rewrites(const Kernel& kernel) {
  if (!can_add_to(kernel.function) || !can_accept(kernel, Risk::if_buffers_overlap)) return {};
  std::vector<Tally> whole;
  std::vector<Tally> claimed;
  for (const Variable* parameter : kernel.function.parameters) {
    if (!parameter->type.element || parameter->type.element->space != AddressSpace::global)
      continue;
    for (Tally tally : tallies_of(kernel, *parameter)) {
      if (tally.bins > 0 && tally.bins <= most_bins) whole.push_back(tally);
      tally.claims_bins = tally.bins == 0 || tally.bins > few_bins;
      if (tally.claims_bins) tally.bins = claimed_bins;
      claimed.push_back(tally);
    }
  }
  if (std::ranges::none_of(claimed, &Tally::claims_bins)) claimed.clear();
  return {
      with_tallies(kernel, whole, "with its atomics gathered in local memory first"),
      with_tallies(kernel, claimed,
                   "with the atomics on each work-group's first bins gathered in local memory")};
}

}  // namespace clcompare::rewrite
