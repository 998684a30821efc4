// Lets a loop that walks along an array load and store 16 bytes at a time. Plain passes lead up to
// an aligned address, and the original loop does the rest.

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/text.hpp"
#include "rewrite/adding.hpp"
#include "rewrite/indexes.hpp"
#include "rewrite/places.hpp"
#include "rewrite/strides.hpp"
#include "rewrite/updates.hpp"

namespace clcompare::rewrite {
namespace {

constexpr std::int64_t widest_bytes = 16;

/// A loop whose passes can be made several at a time.
struct Walk {
  const Kernel& kernel;
  const Node& loop;
  CountedLoop counted;
  Effects effects;
  Nodes statements;              ///< that a pass runs once it has passed `bound`
  const Node* bound = nullptr;   ///< a test in the body, such as first + k < n or its opposite
  bool bound_ends_pass = false;  ///< if it holds
};

/// The places of a loop that are the same element in a pass, and the next one in the next.
struct Stream {
  Access access;
  Nodes places;
  bool is_read = false;
  bool is_written = false;
  Risk risk = Risk::none;
};

/// Of the sum's changing, but for a term that is the counter, which it must have once.
Risk risk_besides_counter(IndexSum sum, const Walk& walk) {
  if (take_factor(sum, *walk.counted.counter) != 1) return Risk::possible;
  Risk risk = Risk::none;
  for (const IndexTerm& term : sum.terms)
    risk = std::max(risk, risk_to_address(effects_outside(*term.node, walk.loop), walk.effects));
  return risk;
}

/// Whether a test lets passes run until the counter has reached some limit.
bool is_bound(const Node& test, bool ends_pass, const Walk& walk) {
  if (!(ends_pass ? is_one_of(test.op, {">=", ">"}) : is_one_of(test.op, {"<", "<="})) ||
      !is_integer(test[0].used_as))
    return false;
  IndexSum limit = index_sum(test[1], walk.loop);
  const IndexSum excess = add_sums(index_sum(test[0], walk.loop), limit, -1);
  // An unsigned 0 < n - k fails at one k, and holds again for the next.
  if (!test[0].used_as.is_signed && take_factor(limit, *walk.counted.counter) != 0) return false;
  return is_pure(test) && risk_besides_counter(excess, walk) == Risk::none;
}

/// Finds a first statement that keeps the pass within a limit.
void find_bound(Walk& walk) {
  Nodes& statements = walk.statements;
  const auto test = std::ranges::find_if(statements, [](const Node* statement) {
    const Effects effects = effects_of(*statement);
    const auto is_plain = [](const Node* one) {
      return one->children.empty() || is_pure((*one)[0]);
    };
    return statement->kind != NodeKind::declaration || !effects.loads.empty() ||
           !std::ranges::all_of(statement->children, is_plain);
  });
  if (test == statements.end() || (*test)->kind != NodeKind::if_statement) return;
  const Node& choice = **test;
  const Node& condition = choice[0];
  const Nodes branch = statements_of(choice[1]);
  const bool ends_pass = branch.size() == 1 && branch[0]->kind == NodeKind::jump;
  if (choice.children.size() != 2 || !is_bound(condition, ends_pass, walk)) return;
  walk.bound = &condition;
  walk.bound_ends_pass = ends_pass;
  const auto rest = statements.erase(statements.begin(), test + 1);
  if (!ends_pass) statements.insert(rest, branch.begin(), branch.end());
}

std::optional<Walk> as_walk(const Kernel& kernel, const Node& loop) {
  constexpr std::size_t most_nodes = 400;
  // The second half of `k < 64 && first + k < n` is a bound.
  const bool has_two_tests = is_binary(loop[1], "&&");
  Node with_one_test = loop;
  if (has_two_tests) with_one_test.children[1] = loop[1].children[0];
  const auto counted = as_counted_loop(with_one_test);
  if (!counted || counted->counts_down || counted->comparison[0] != '<' ||
      (counted->stride != nullptr && counted->stride->integer != 1) ||
      counted->counter->type.bits < 32 || !can_surround(loop) || !can_edit(*counted->first) ||
      body_of(loop).origin != Origin::file || nodes_in(loop).size() > most_nodes)
    return std::nullopt;
  Walk walk{kernel, loop, *counted, effects_of(loop), statements_of(body_of(loop))};
  if (walk.effects.has_barrier || walk.effects.is_unknown || !has_only_updates(loop) ||
      text_of(loop).find('#') != std::string::npos || !has_text(*counted->limit))
    return std::nullopt;
  walk.effects.has_atomic = false;
  if (!has_two_tests) {
    find_bound(walk);
  } else if (is_bound(loop[1][1], /*ends_pass=*/false, walk)) {
    walk.bound = loop[1].children[1];
  } else {
    return std::nullopt;
  }
  for (const Node* statement : walk.statements) {
    for (const Node* node : nodes_in(*statement)) {
      const bool leaves = is_one_of(node->op, {"return", "goto"}) ||
                          (node->op == "break" && loop_around(*node) == &loop);
      if (leaves || node->kind == NodeKind::label) return std::nullopt;
    }
  }
  return walk;
}

bool is_in_each_pass(const Node& place, const Walk& walk) {
  for (const Node* statement : walk.statements) {
    if (contains(*statement, place)) return is_sure_to_run(place, *statement);
    if (has_jump_across(*statement)) break;
  }
  return false;
}

std::optional<Stream> as_stream(const Access& own, const std::vector<Access>& all,
                                const Walk& walk) {
  const Type& type = own.node->type;
  const auto element = element_of(*own.node, walk.loop);
  if (!element || own.root == nullptr || own.space != AddressSpace::global ||
      !is_plain_number(type) || type.bits < 8 || type.lanes == 3 || type.bytes >= widest_bytes)
    return std::nullopt;
  Stream stream{own};
  bool is_sure_to_use = false;
  bool is_sure_to_write = false;
  for (const Access& other : all) {
    const auto others = element_of(*other.node, walk.loop);
    if (!others || distance_between(*element, *others) != 0) continue;
    if (!has_text(*other.node) || !contains(body_of(walk.loop), *other.node)) return std::nullopt;
    stream.places.push_back(other.node);
    stream.is_read |= is_read(*other.node);
    stream.is_written |= is_target(*other.node);
    is_sure_to_use |= is_in_each_pass(*other.node, walk);
    is_sure_to_write |= is_in_each_pass(*other.node, walk) && is_target(*other.node);
  }
  if (!is_sure_to_use || stream.places[0] != own.node || stream.is_written != is_sure_to_write)
    return std::nullopt;
  // An element that lies apart in one pass is the stream's own in another.
  Effects others = walk.effects;
  for (auto* accesses : {&others.loads, &others.stores}) {
    for (Access& other : *accesses) {
      if (std::ranges::count(stream.places, other.node) == 0) other.node = &walk.loop;
    }
  }
  stream.risk = std::max({risk_besides_counter(element->index, walk),
                          risk_to_address(effects_outside(*element->base, walk.loop), walk.effects),
                          risk_of_keeping(own, stream.places, others, walk.loop)});
  return can_accept(walk.kernel, stream.risk) ? std::optional(stream) : std::nullopt;
}

/// Those in which each work-item has a row of its own, or else those that neighbours share.
std::vector<Stream> streams_of(const Walk& walk) {
  std::vector<Stream> own_rows;
  std::vector<Stream> shared_rows;
  const std::vector<Access> all = places_in(walk.loop);
  for (const Access& access : all) {
    const auto stream = as_stream(access, all, walk);
    const std::int64_t stride = stream ? stride_between_items(*access.node) : 1;
    if (stride != 1) (stride == 0 ? shared_rows : own_rows).push_back(*stream);
  }
  return own_rows.empty() ? shared_rows : own_rows;
}

/// Whether each work-item's row is likely to start at a multiple of `lanes` elements.
bool starts_aligned(const Stream& stream, const Walk& walk, std::int64_t lanes) {
  const Node& body = *walk.loop.function->body;
  const KnownValues fixed = fixed_arguments(walk.kernel);
  auto [base, start] = *element_of(*stream.access.node, body);
  if (base->variable == nullptr || !base->variable->parameter || !base->function->is_kernel)
    return false;
  start = add_sums(start, index_sum(*walk.counted.first, body),
                   take_factor(start, *walk.counted.counter));
  const auto is_multiple = [&](const Node* node) {
    return integer_value(*node, fixed).value_or(1) % lanes == 0;
  };
  return start.constant % lanes == 0 &&
         std::ranges::all_of(start.terms, [&](const IndexTerm& term) {
           return term.factor % lanes == 0 ||
                  (is_binary(*term.node, "*") &&
                   std::ranges::any_of(term.node->children, is_multiple));
         });
}

/// A loop with this head around the edited body, as if at the left margin.
std::string with_body(const std::string& head, const Walk& walk, const Edits& edits) {
  const Node& body = body_of(walk.loop);
  const Function& function = *body.function;
  const bool is_block = body.kind == NodeKind::block;
  const std::string margin = indentation_of(is_block ? walk.loop.range : body.range);
  Lines lines = split_lines(edited_text(body.range, edits));
  for (std::string& line : lines) {
    if (line.starts_with(margin)) line.erase(0, margin.size());
  }
  const std::string text = join(lines, "\n");
  if (is_block && text.starts_with('{')) return head + opening_brace(function, "") + text.substr(1);
  return head + indented("\n" + text, indentation_step(function));
}

struct WideLoopText {
  std::string next, lane;  ///< names of variables
  std::int64_t lanes = 0;
  Lines tests;  ///< that so many more passes are left
  Lines misalignments, loads, stores;
  Edits edits;  ///< of the body
};

bool add_stream(const Stream& stream, const Walk& walk, FreshNames& names, WideLoopText& wide) {
  const Node& first = *stream.access.node;
  const auto place = text_outside(first, walk.loop, {{walk.counted.counter, wide.next}});
  if (!place) return false;
  const std::int64_t bytes = wide.lanes * first.type.bytes;
  const std::string type = wide_type_name(first.type, bytes);
  const std::string name = names.take(stream.access.root->name + "_run");
  const std::string whole = fmt::format(
      "*({} {}*)&{}", qualifiers_of(AddressSpace::global, !stream.is_written), type, *place);
  Type number = first.type;
  number.lanes = 1;
  const std::int64_t count = wide.lanes * first.type.lanes;
  const std::string vector = built_in_name(number) + std::to_string(count);
  const std::string numbers =
      (first.type.lanes > 1 ? "(" + built_in_name(number) + "*)" : "") + name;
  const auto as = [&](const std::string& wanted, const std::string& value) {
    return type == vector ? value : fmt::format("as_{}({})", wanted, value);
  };
  wide.misalignments.push_back(fmt::format("(size_t)&{} % {}", *place, bytes));
  wide.loads.push_back(fmt::format("{} {}[{}];", built_in_name(first.type), name, wide.lanes));
  if (stream.is_read)
    wide.loads.push_back(fmt::format("vstore{}({}, 0, {});", count, as(vector, whole), numbers));
  if (stream.is_written) {
    wide.stores.push_back(
        fmt::format("{} = {};", whole, as(type, fmt::format("vload{}(0, {})", count, numbers))));
  }
  for (const Node* use : stream.places) {
    if (std::ranges::count(wide.edits, use->range.begin, &Edit::offset) == 0)
      wide.edits.push_back(replace(use->range, fmt::format("{}[{}]", name, wide.lane)));
  }
  return true;
}

bool add_tests(const Walk& walk, WideLoopText& wide) {
  const std::string last = fmt::format("{} + {}", wide.next, wide.lanes - 1);
  const std::string& comparison = walk.counted.comparison;
  const std::string limit = as_operand(code_of(*walk.counted.limit), Binding::sum);
  if (integer_value(*walk.counted.first) >= 0) {
    wide.tests = {fmt::format("{} {} {}", last, comparison, limit)};
  } else {
    // It may start or end so high that `last` wraps around.
    wide.tests = {fmt::format("{0} {1} {2} && {2} - {0} >{3} {4}", wide.next, comparison, limit,
                              comparison.substr(1), wide.lanes - 1)};
  }
  if (walk.bound == nullptr) return true;
  // Both ends are tested, since an unsigned sum may wrap around between them.
  for (const std::string& end : {wide.next, "(" + last + ")"}) {
    const auto test = text_outside(*walk.bound, walk.loop, {{walk.counted.counter, end}});
    if (!test) return false;
    wide.tests.push_back(walk.bound_ends_pass ? "!(" + *test + ")" : *test);
  }
  return true;
}

Lines lines_before(const Walk& walk, const WideLoopText& wide, bool leads_up) {
  const Variable& counter = *walk.counted.counter;
  const Function& function = *walk.loop.function;
  const std::string step = indentation_step(function);
  const bool is_declared = walk.loop[0].kind == NodeKind::declaration;
  const std::string start =
      fmt::format("{}{} = {}", is_declared ? counter.type.name + " " : "", counter.name, wide.next);
  Lines lines{
      fmt::format("{} {} = {};", counter.type.name, wide.next, text_of(*walk.counted.first))};
  const std::string tests = join(wide.tests, " && ");
  if (leads_up) {
    lines.push_back(with_body(fmt::format("for ({}; {} && {} != 0; {} = ++{})", start, tests,
                                          wide.misalignments[0], wide.next, counter.name),
                              walk, {}));
  }
  Lines pass = wide.loads;
  pass.push_back(start + ";");
  pass.emplace_back("#pragma unroll");
  pass.push_back(with_body(fmt::format("for (int {0} = 0; {0} < {1}; {0}++, {2}++)", wide.lane,
                                       wide.lanes, counter.name),
                           walk, wide.edits));
  pass.insert(pass.end(), wide.stores.begin(), wide.stores.end());
  const std::string loop =
      fmt::format("for (; {}; {} += {}){}{}\n}}", tests, wide.next, wide.lanes,
                  opening_brace(function, ""), indented("\n" + join(pass, "\n"), step));
  lines.push_back(fmt::format("if ({} && {} == 0){}", tests,
                              join(wide.misalignments, " == 0 &&\n" + step + step),
                              indented("\n" + loop, step)));
  return lines;
}

/// Whether it starts where another loop has stopped, as the rest of a widened one does.
bool takes_over_from_loop(const Walk& walk) {
  const Variable* start = walk.counted.first->variable;
  return start != nullptr && std::ranges::any_of(start->uses, [&](const Node* use) {
           const Node* other = loop_around(*use);
           return is_target(*use) && other != nullptr && !contains(*other, walk.loop);
         });
}

void widen_walk(const Walk& walk, FreshNames& names, Surroundings& lines, Rewrite& rewrite) {
  constexpr std::size_t most_nodes_to_repeat = 150;
  const std::vector<Stream> streams = streams_of(walk);
  if (streams.empty()) return;
  WideLoopText wide{names.take("next_" + walk.counted.counter->name), names.take("lane"),
                    widest_bytes};
  for (const Stream& stream : streams)
    wide.lanes = std::min(wide.lanes, widest_bytes / stream.access.node->type.bytes);
  const auto passes = passes_of(walk.counted, fixed_arguments(walk.kernel));
  // The passes of a short loop are all wide, or none.
  while (passes && *passes < 2 * wide.lanes && *passes % wide.lanes != 0) wide.lanes /= 2;
  if (wide.lanes < 2 || !add_tests(walk, wide)) return;
  for (const Stream& stream : streams) {
    if (!add_stream(stream, walk, names, wide)) return;
  }
  const bool leads_up = !starts_aligned(streams[0], walk, wide.lanes) &&
                        nodes_in(walk.loop).size() <= most_nodes_to_repeat;
  lines.before[&walk.loop] = lines_before(walk, wide, leads_up);
  rewrite.edits.push_back(replace(walk.counted.first->range, wide.next));
  for (const Stream& stream : streams) {
    accept(rewrite, stream.risk);
    for (const Node* place : stream.places) add_lines(rewrite, *place);
  }
}

}  // namespace

Rewrites wide_loop_rewrites(const Kernel& kernel) {
  Rewrite rewrite{.change = "with its loops moving several elements at a time",
                  .cures = {FindingCode::uncoalesced, FindingCode::narrow_access,
                            FindingCode::redundant_traffic}};
  FreshNames names(kernel.source);
  Surroundings lines;
  // Inner loops come first, and a loop around a widened one stays as it is.
  for (auto node = kernel.nodes.rbegin(); node != kernel.nodes.rend(); ++node) {
    const auto is_inside = [&](const auto& entry) { return contains(**node, *entry.first); };
    if ((*node)->kind != NodeKind::for_loop || std::ranges::any_of(lines.before, is_inside))
      continue;
    const auto walk = as_walk(kernel, **node);
    if (walk && !takes_over_from_loop(*walk)) widen_walk(*walk, names, lines, rewrite);
  }
  add_edits(rewrite, edits_for(lines));
  return {rewrite};
}

}  // namespace clcompare::rewrite
