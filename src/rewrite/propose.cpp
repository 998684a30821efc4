#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "clcompare/core/text.hpp"
#include "clcompare/job/code.hpp"
#include "clcompare/measure/failure.hpp"
#include "rewrite/device_branches.hpp"
#include "rewrite/helpers.hpp"
#include "rewrite/kernel.hpp"
#include "rewrite/reading/source.hpp"
#include "rewrite/rounding.hpp"

namespace clcompare {
namespace rewrite {
namespace {

/// Insertions at one place keep their order, and come before a replacement there.
void sort_edits(Edits& edits) {
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) {
    return std::tuple(edit.file, edit.offset, edit.length > 0);
  });
}

/// Sorts them, and drops a replacement that is made twice. False if others overlap.
bool tidy_edits(Edits& edits) {
  sort_edits(edits);
  const auto is_repeat = [](const Edit& a, const Edit& b) {
    return a.length > 0 && std::tie(a.file, a.offset, a.length, a.text) ==
                               std::tie(b.file, b.offset, b.length, b.text);
  };
  edits.erase(std::unique(edits.begin(), edits.end(), is_repeat), edits.end());
  const auto overlap = [](const Edit& a, const Edit& b) {
    return a.file == b.file && a.offset + a.length > b.offset;
  };
  return std::ranges::adjacent_find(edits, overlap) == edits.end();
}

std::vector<std::string> other_kernels_with(const Function& function, const Kernel& kernel) {
  std::vector<const Function*> callers{&function};
  std::vector<std::string> names;
  for (std::size_t i = 0; i < callers.size(); ++i) {
    if (callers[i]->is_kernel && callers[i] != &kernel.function) names.push_back(callers[i]->name);
    for (const Node* call : callers[i]->calls) {
      if (std::ranges::count(callers, call->function) == 0) callers.push_back(call->function);
    }
  }
  return names;
}

/// A hint to the compiler leaves what they do as it is.
std::vector<std::string> other_kernels_changed_by(Edits edits, const Kernel& kernel) {
  std::erase_if(edits, [](const Edit& edit) {
    return edit.length == 0 && trim(edit.text) == "#pragma unroll";
  });
  std::set<std::string> names;
  for (const Function* function : kernel.functions) {
    if (!is_edited(*function, edits)) continue;
    for (const std::string& name : other_kernels_with(*function, kernel)) names.insert(name);
  }
  return {names.begin(), names.end()};
}

/// False if the edits would reach a kernel that no run checks, and copies cannot spare it.
bool spare_unchecked_kernels(const Kernel& kernel, Edits& edits) {
  const auto is_checked = [&](const std::string& name) {
    return std::ranges::count(kernel.request.checked_kernels, name) > 0;
  };
  if (std::ranges::all_of(other_kernels_changed_by(edits, kernel), is_checked)) return true;
  FreshNames names(kernel.source);
  return spare_other_kernels(kernel, names, edits) && tidy_edits(edits) &&
         std::ranges::all_of(other_kernels_changed_by(edits, kernel), is_checked);
}

/// Whether the source names a macro that the build options define.
bool uses_defined_option(const Kernel& kernel) {
  std::set<std::string> defined;
  for (const std::string& word : words_in(kernel.request.program.options)) {
    for (const std::string& name : {word, word.substr(word.starts_with('D') ? 1 : 0)}) {
      if (kernel.source.macros.contains(name)) defined.insert(name);
    }
  }
  return std::ranges::any_of(kernel.source.files, [&](const SourceFile& file) {
    return std::ranges::any_of(words_in(file.text),
                               [&](const std::string& word) { return defined.contains(word); });
  });
}

/// New code spells out sizes and types, and was found right for just the code that was read.
void add_build_conditions(const Kernel& kernel, Rewrite& rewrite) {
  if (uses_defined_option(kernel)) add_condition(rewrite, "It is built with the same -D options.");
  for (const Function* function : kernel.functions) {
    if (function->has_inactive_code) {
      add_condition(rewrite, fmt::format("The code of `{}` that an #if leaves out stays unused.",
                                         function->name));
    }
  }
  if (const auto macros = device_branches_of(kernel).macros; !macros.empty()) {
    add_condition(rewrite,
                  fmt::format("The change also suits the code that your device gets from an #if on "
                              "`{}`. It was read as for a generic device.",
                              join({macros.begin(), macros.end()}, "` or `")));
  }
}

/// What holds for any rewrite of code that other kernels or other programs share.
void add_shared_conditions(const Kernel& kernel, Rewrite& rewrite) {
  const bool asks_something = rewrite.trades_accuracy || !rewrite.conditions.empty();
  for (const Function* function : kernel.functions) {
    if (!is_edited(*function, rewrite.edits)) continue;
    const auto others = other_kernels_with(*function, kernel);
    const auto suits =
        fmt::format("The change to `{}` also suits its other callers", function->name);
    if (asks_something && !others.empty())
      add_condition(rewrite, fmt::format("{}: `{}`.", suits, join(others, "`, `")));
    if (others.empty() && !function->is_kernel && is_named_elsewhere(kernel, *function))
      add_condition(rewrite, suits + ".");
  }
  const SourceFile* own = kernel.function.range.file;
  for (const Edit& edit : rewrite.edits) {
    if (own != nullptr && edit.file != own->name) {
      add_condition(
          rewrite,
          fmt::format("The change to `{}` also suits any other program that uses it.", edit.file));
    }
  }
}

/// Some rewrites hold each part of a kernel against each other part.
void refuse_long_kernel(const Kernel& kernel) {
  constexpr std::int64_t most_lines = 5000;
  std::int64_t lines = 0;
  for (const Function* function : kernel.functions) {
    const Range& range = function->range;
    if (range.file == nullptr) continue;
    lines += std::count(&range.file->text[range.begin], &range.file->text[range.end], '\n');
  }
  if (lines <= most_lines) return;
  throw CaseFailure(Status::skipped,
                    fmt::format("`{}` has more than the {} lines that can be rewritten.",
                                kernel.function.name, most_lines));
}

void add_proposals(const Kernel& kernel, const std::string& kind, Rewrites found, Rewrites& all) {
  for (Rewrite& rewrite : found) {
    const bool changes_launch =
        rewrite.launch.swaps_dimensions || rewrite.launch.elements_per_item != 1;
    if ((rewrite.edits.empty() && !changes_launch) || !tidy_edits(rewrite.edits)) continue;
    if (!spare_unchecked_kernels(kernel, rewrite.edits)) continue;
    rewrite.kind = kind;
    rewrite.other_kernels = other_kernels_changed_by(rewrite.edits, kernel);
    add_shared_conditions(kernel, rewrite);
    add_build_conditions(kernel, rewrite);
    all.push_back(std::move(rewrite));
  }
}

}  // namespace
}  // namespace rewrite

std::string apply_edits(std::string text, const std::string& file, const std::vector<Edit>& edits) {
  auto sorted = edits;
  rewrite::sort_edits(sorted);
  for (auto edit = sorted.rbegin(); edit != sorted.rend(); ++edit) {
    if (edit->file == file) text.replace(edit->offset, edit->length, edit->text);
  }
  return text;
}

Proposals propose_rewrites(const RewriteRequest& request) {
  using namespace rewrite;
  const auto source = read_source(request);
  const Function& function = find_kernel(*source, request);
  Kernel kernel{request, *source, function, functions_from(function)};
  for (const Function* reached : kernel.functions) {
    const Nodes nodes = nodes_in(*reached->body);
    kernel.nodes.insert(kernel.nodes.end(), nodes.begin(), nodes.end());
  }
  Proposals proposals{.traits = {depends_on_groups(kernel)}};
  if (request.wants_only_traits) return proposals;
  refuse_long_kernel(kernel);
  proposals.traits.is_steered_by_rounding = is_steered_by_rounding(*source);
  proposals.traits.names_non_finite_values = names_non_finite_values(*source);
#define REWRITE(name) add_proposals(kernel, #name, name##_rewrites(kernel), proposals.rewrites);
#include "rewrite/rewrites.def"
#undef REWRITE
  return proposals;
}

}  // namespace clcompare
