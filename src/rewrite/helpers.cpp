#include "rewrite/helpers.hpp"

#include <algorithm>

#include "rewrite/adding.hpp"
#include "rewrite/tokens.hpp"

namespace clcompare::rewrite {
namespace {

using Functions = std::vector<const Function*>;

Nodes calls_by(const Kernel& kernel, const Function& function) {
  Nodes calls = function.calls;
  std::erase_if(calls, [&](const Node* call) { return !reaches(kernel, *call); });
  return calls;
}

void add_with_callers(const Kernel& kernel, const Function& function, Functions& helpers) {
  if (&function == &kernel.function || std::ranges::count(helpers, &function) > 0) return;
  helpers.push_back(&function);
  for (const Node* call : calls_by(kernel, function))
    add_with_callers(kernel, *call->function, helpers);
}

bool can_change_head(const Kernel& kernel, const Function& function) {
  return can_add_to(function) && !function.has_prototype && !function.is_kernel &&
         std::ranges::all_of(calls_by(kernel, function),
                             [](const Node* call) { return called_name(*call).has_value(); });
}

bool any_overlap(const Edits& edits) {
  return std::ranges::any_of(edits, [&](const Edit& a) {
    return std::ranges::any_of(edits, [&](const Edit& b) {
      return &a != &b && a.file == b.file && a.offset < b.offset + b.length &&
             b.offset < a.offset + a.length;
    });
  });
}

}  // namespace

bool is_named_elsewhere(const Kernel& kernel, const Function& function) {
  if (function.has_prototype) return false;
  for (const SourceFile& file : kernel.source.files) {
    for (const std::string_view token : file.tokens) {
      const auto holds_it = [&](const Function* own) {
        return contains(own->range, range_of_token(file, token));
      };
      if (token == function.name && std::ranges::none_of(kernel.functions, holds_it)) return true;
    }
  }
  return false;
}

bool is_shared_helper(const Kernel& kernel, const Function& function) {
  Functions callers;
  add_with_callers(kernel, function, callers);
  return std::ranges::any_of(callers, [&](const Function* caller) {
    return caller->is_kernel || calls_by(kernel, *caller).size() != caller->calls.size() ||
           is_named_elsewhere(kernel, *caller);
  });
}

std::optional<Range> called_name(const Node& call) {
  if (!can_edit(call)) return std::nullopt;
  const auto tokens = tokens_in(call.range);
  if (tokens.size() < 3 || tokens[0] != call.name || tokens[1] != "(" || tokens.back() != ")")
    return std::nullopt;
  return range_of_token(*call.range.file, tokens[0]);
}

bool pass_down(const Kernel& kernel, const Nodes& users, const NewParameter& parameter,
               Edits& edits) {
  Functions helpers;
  for (const Node* user : users) add_with_callers(kernel, *user->function, helpers);
  for (const Function* helper : helpers) {
    const auto hides_it = [&](const Variable& variable) {
      return variable.function == helper && variable.name == parameter.name;
    };
    if (!can_change_head(kernel, *helper) || std::ranges::any_of(kernel.source.variables, hides_it))
      return false;
    const Range end = token_before(helper->body->range);
    if (view_of(end) != ")") return false;
    const std::string comma = helper->parameters.empty() ? "" : ", ";
    const Range last = token_before(end);
    edits.push_back(view_of(last) == "void"
                        ? replace(last, parameter.declaration)
                        : insert_at(*end.file, last.end, comma + parameter.declaration));
    for (const Node* call : calls_by(kernel, *helper)) {
      const bool is_first = call->function == &kernel.function;
      edits.push_back(insert_at(*call->range.file, call->range.end - 1,
                                comma + (is_first ? parameter.argument : parameter.name)));
    }
    // A second new parameter would need a comma that the first has not written.
    const auto is_at_end = [&](const Edit& edit) {
      return lies_within(edit, *helper) && edit.offset >= last.begin && edit.offset <= last.end;
    };
    if (comma.empty() && std::ranges::count_if(edits, is_at_end) > 1) return false;
  }
  return true;
}

bool spare_other_kernels(const Kernel& kernel, FreshNames& names, Edits& edits) {
  Functions copied;
  for (const Function* function : kernel.functions) {
    if (is_edited(*function, edits)) add_with_callers(kernel, *function, copied);
  }
  std::erase_if(copied, [&](const Function* one) { return !is_shared_helper(kernel, *one); });
  for (const Function* function : copied) {
    if (!can_change_head(kernel, *function)) return false;
    const std::string name = names.take(function->name + "_for_" + kernel.function.name);
    edits.push_back(replace(function->name_range, name));
    for (const Node* call : calls_by(kernel, *function))
      edits.push_back(replace(*called_name(*call), name));
  }
  if (!copied.empty() && any_overlap(edits)) return false;
  for (const Function* function : copied) {
    const auto is_inside = [&](const Edit& edit) { return lies_within(edit, *function); };
    Edits inside;
    std::ranges::copy_if(edits, std::back_inserter(inside), is_inside);
    std::erase_if(edits, is_inside);
    const Range& range = function->range;
    edits.push_back(insert_at(*range.file, range.end, "\n\n" + edited_text(range, inside)));
  }
  return true;
}

}  // namespace clcompare::rewrite
