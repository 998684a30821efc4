// Spreads the elements of a local array that neighbours use at once over the banks of the memory.

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "rewrite/adding.hpp"
#include "rewrite/bounds.hpp"
#include "rewrite/flow.hpp"
#include "rewrite/helpers.hpp"
#include "rewrite/local_memory.hpp"
#include "rewrite/macro_indexes.hpp"
#include "rewrite/strides.hpp"
#include "rewrite/tokens.hpp"

namespace clcompare::rewrite {
namespace {

constexpr std::int64_t local_banks = 32;

struct Padding {
  const Kernel& kernel;
  FreshNames& names;
  const Variable& array;
  const Flow& flow;
  Rewrite rewrite;
  std::int64_t added_bytes = 0;
};

std::string as_factor(const Range& range) {
  return tokens_in(range).size() == 1 ? text_of(range) : "(" + text_of(range) + ")";
}

bool collides(const Node& place) {
  const std::int64_t stride = stride_between_items(place);
  return place.type.kind == TypeKind::record ? stride > 0 : stride > 0 && stride % 2 == 0;
}

bool pad_rows(Padding& padding) {
  const Type* row = &padding.array.type;
  std::size_t dimensions = 1;
  for (; row->element->kind == TypeKind::array; ++dimensions) row = row->element.get();
  // a[0][i] is a common way to run through all rows.
  const auto may_leave_row = [&](const Node* place) {
    const Node& line = (*place)[0];
    if (place->kind != NodeKind::subscript || line.kind != NodeKind::subscript)
      return line.kind != NodeKind::variable;
    return line[1].integer && !fits_in(bounds_of((*place)[1]), row->count);
  };
  if (row->count % 2 == 1 || std::ranges::any_of(padding.flow.places, may_leave_row)) return false;
  for (const Node* start : padding.flow.starts) {
    if (start->kind == NodeKind::variable) continue;
    const bool is_first_of_row = start->kind == NodeKind::address &&
                                 (*start)[0].kind == NodeKind::subscript &&
                                 (*start)[0][1].integer == 0;
    const Node& line = is_first_of_row ? (*start)[0][0] : *start;
    if (line.kind != NodeKind::subscript || line[1].integer || line.type.bytes != row->bytes ||
        line.type.kind != TypeKind::array)
      return false;
    add_condition(padding.rewrite, fmt::format("A pointer to a row of `{}` stays within that row.",
                                               padding.array.name));
  }
  Variables declared = padding.flow.aliases;
  std::erase_if(declared, [](const Variable* alias) { return !alias->type.element->element; });
  declared.push_back(&padding.array);
  for (const Variable* variable : declared) {
    if (variable->extents.size() != dimensions) return false;
    const Range& extent = variable->extents.back();
    padding.rewrite.edits.push_back(replace(extent, as_factor(extent) + " + 1"));
  }
  padding.added_bytes = padding.array.type.bytes / row->count;
  return true;
}

bool pad_records(Padding& padding) {
  const Variable& array = padding.array;
  const Type& record = *array.type.element;
  const Range type = token_before(array.name_range);
  if (!padding.flow.aliases.empty() || record.bytes % 8 != 0 || view_of(type) != record.name ||
      array.declarator->parent->children.size() > 1)
    return false;
  Edits& edits = padding.rewrite.edits;
  const std::string member = padding.names.take("record");
  edits.push_back(replace(type, fmt::format("struct {{ {} {}; int {}; }}", record.name, member,
                                            padding.names.take("padding"))));
  for (const Node* place : padding.flow.places) {
    if (place->kind != NodeKind::subscript || !can_edit(*place)) return false;
    edits.push_back(insert_at(*place->range.file, place->range.end, "." + member));
  }
  padding.added_bytes = array.type.count * 4;
  return true;
}

/// The WIDTH in row * WIDTH + column.
const Node* width_in(const Node& index) {
  if (is_binary(index, "+")) {
    const Node* left = width_in(index[0]);
    return left != nullptr ? left : width_in(index[1]);
  }
  if (!is_binary(index, "*") || index.integer) return nullptr;
  const Node& factor = index[index[0].integer ? 0 : 1];
  const auto is_variable = [](const Node* node) { return node->variable != nullptr; };
  return factor.integer >= 8 && can_edit(factor) &&
                 std::ranges::none_of(nodes_in(factor), is_variable)
             ? &factor
             : nullptr;
}

/// Whether the index stays in the row that its product with the width names.
bool stays_in_row(const Node& index, const Node& width, const std::vector<std::int64_t>& group) {
  const IndexSum column = add_sums(index_sum(index, index), index_sum(*width.parent, index), -1);
  return fits_in(bounds_of(column, group), *width.integer);
}

/// Whether it does so whatever becomes of other named constants than the width's.
bool stays_in_first_row(const Node& index, const Node& width, const Source& source) {
  return fits_in(bounds_of(index), *width.integer) &&
         std::ranges::includes(names_behind_bounds(width, source),
                               names_behind_bounds(index, source));
}

/// Makes each index i into function(i).
bool map_indexes(Padding& padding, const Nodes& places, const std::string& formula) {
  if (places.empty()) return true;
  const Function* first = first_function_with(padding.kernel, places);
  const auto indexes = written_indexes(padding.kernel, places);
  if (first == nullptr || !indexes) return false;
  const std::string name = padding.names.take(padding.array.name + "_index");
  Edits& edits = padding.rewrite.edits;
  edits.push_back(add_above(*first, fmt::format("int {}(int i) {{ return {}; }}", name, formula)));
  for (const Range& index : *indexes) {
    edits.push_back(insert_at(*index.file, index.begin, name + "("));
    edits.push_back(insert_at(*index.file, index.end, ")"));
  }
  return true;
}

/// The WIDTH of a pointer that is a + row * WIDTH or &a[row * WIDTH].
const Node* width_of_row(const Node& start) {
  const Node& sum = start.kind == NodeKind::address ? start[0] : start;
  if ((sum.kind != NodeKind::subscript && !is_binary(sum, "+")) ||
      sum[0].kind != NodeKind::variable)
    return nullptr;
  const Node* width = width_in(sum[1]);
  return width != nullptr && width->parent == &sum[1] ? width : nullptr;
}

bool is_same_width(const Node* a, const Node* b) {
  return a != nullptr && b != nullptr && a->integer == b->integer && text_of(*a) == text_of(*b);
}

/// Element i moves to i + i / WIDTH. For a column within its row, that is row * (WIDTH + 1) +
/// column.
bool pad_flat_array(Padding& padding) {
  const Flow& flow = padding.flow;
  const Node* width = nullptr;
  for (const Node* start : flow.starts) {
    if (width == nullptr && start->kind != NodeKind::variable) width = width_of_row(*start);
  }
  for (const Node* place : flow.places) {
    if (width == nullptr && collides(*place)) width = width_in((*place)[1]);
  }
  const std::string divisor = width == nullptr ? std::to_string(local_banks)
                                               : as_operand(code_of(*width), Binding::primary);
  for (const Node* start : flow.starts) {
    if (start->kind == NodeKind::variable) continue;
    const Node* own = width_of_row(*start);
    if (!is_same_width(own, width) || !std::has_single_bit<std::uint64_t>(*own->integer))
      return false;
    padding.rewrite.edits.push_back(replace(own->range, "(" + divisor + " + 1)"));
  }
  const std::vector<std::int64_t>& group = padding.kernel.request.local;
  Nodes others;
  for (const Node* place : flow.places) {
    const Node* own = width_in((*place)[1]);
    if (own == nullptr && width != nullptr &&
        stays_in_first_row((*place)[1], *width, padding.kernel.source))
      continue;
    if (!is_same_width(own, width) || !stays_in_row((*place)[1], *own, group)) {
      others.push_back(place);
      continue;
    }
    padding.rewrite.edits.push_back(replace(own->range, "(" + divisor + " + 1)"));
    if (!stays_in_row((*place)[1], *own, {})) {
      add_condition(padding.rewrite,
                    fmt::format("Its work-groups are no larger than {}.", format_range(group)));
      padding.rewrite.rests_on_sizes = true;
    }
  }
  const Range& extent = padding.array.extents[0];
  const std::string count = as_factor(extent);
  padding.rewrite.edits.push_back(replace(extent, fmt::format("{0} + {0} / {1}", count, divisor)));
  padding.added_bytes =
      padding.array.type.bytes / (width == nullptr ? local_banks : *width->integer);
  // From the start of a row, an index may lead back to an earlier one.
  return map_indexes(padding, others,
                     flow.has_offsets ? fmt::format("i + ((i & -(int){0}) / (int){0})", divisor)
                                      : "i + (uint)i / " + divisor);
}

/// The host sets the size of a parameter's memory, so its elements only change places.
bool shuffle_banks(Padding& padding) {
  const Variable& array = padding.array;
  const std::int64_t bytes = bytes_passed_for(padding.kernel, array);
  if (bytes == 0 || bytes % (local_banks * array.type.element->bytes) != 0) return false;
  add_condition(padding.rewrite,
                fmt::format("`{}` holds a multiple of {} elements.", array.name, local_banks));
  padding.rewrite.rests_on_sizes = true;
  return map_indexes(padding, padding.flow.places,
                     fmt::format("i ^ ((uint)i / {0} % {0})", local_banks));
}

bool pad_array(Padding& padding) {
  const Variable& array = padding.array;
  const Type& element = *array.type.element;
  const Flow& flow = padding.flow;
  const auto moves = [](const Variable* pointer) {
    return pointer->type.kind == TypeKind::pointer && is_ever_changed(*pointer);
  };
  if (moves(&array) || std::ranges::any_of(flow.aliases, moves)) return false;
  if (element.kind == TypeKind::array) return !array.parameter && pad_rows(padding);
  const auto is_plain = [](const Node* place) {
    return place->kind == NodeKind::subscript && (*place)[0].kind == NodeKind::variable;
  };
  if (!std::ranges::all_of(flow.places, is_plain)) return false;
  if (array.parameter) return is_number(element) && !flow.has_offsets && shuffle_banks(padding);
  if (array.extents.size() != 1) return false;
  return element.kind == TypeKind::record ? pad_records(padding) : pad_flat_array(padding);
}

}  // namespace

Rewrites pad_local_rewrites(const Kernel& kernel) {
  Variables arrays = variables_declared_in(kernel);
  std::erase_if(arrays, [](const Variable* one) { return one->type.kind != TypeKind::array; });
  arrays.insert(arrays.end(), kernel.function.parameters.begin(), kernel.function.parameters.end());
  Rewrite rewrite{.change = "with", .cures = {FindingCode::bank_conflicts}};
  FreshNames names(kernel.source);
  std::int64_t room = free_local_bytes(kernel);
  for (const Variable* array : arrays) {
    if (!array->type.element || array->type.element->space != AddressSpace::local) continue;
    const auto flow = flow_of(kernel, {array});
    if (!flow || flow->has_casts || !flow->calls.empty() ||
        std::ranges::none_of(flow->places, [](const Node* place) { return collides(*place); }))
      continue;
    Padding padding{kernel, names, *array, *flow};
    if (!pad_array(padding) || padding.added_bytes > room) continue;
    room -= padding.added_bytes;
    rewrite.change += fmt::format("{} `{}`", rewrite.edits.empty() ? "" : " and", array->name);
    add_edits(rewrite, padding.rewrite.edits);
    rewrite.rests_on_sizes |= padding.rewrite.rests_on_sizes;
    for (const std::string& condition : padding.rewrite.conditions)
      add_condition(rewrite, condition);
    for (const Node* place : flow->places) add_lines(rewrite, *place);
  }
  take_local_bytes(kernel, free_local_bytes(kernel) - room, rewrite);
  rewrite.change += " spread over the banks of local memory";
  if (!spare_other_kernels(kernel, names, rewrite.edits)) return {};
  return {rewrite};
}

}  // namespace clcompare::rewrite
