#include <algorithm>
#include <set>

#include "job/reading.hpp"

namespace clcompare {
namespace {

void place_after_dependencies(const Param& param, const std::vector<Param>& params,
                              std::vector<std::string>& path, std::vector<Param>& ordered) {
  if (std::ranges::count(ordered, param.name, &Param::name) > 0) return;
  if (const auto start = std::ranges::find(path, param.name); start != path.end()) {
    fail_at(param.value.where, "a cycle among params: {} -> {}", join({start, path.end()}, " -> "),
            param.name);
  }
  path.push_back(param.name);
  for (const auto& name : names_in(param.value)) {
    const auto used = std::ranges::find(params, name, &Param::name);
    if (used != params.end()) place_after_dependencies(*used, params, path, ordered);
  }
  path.pop_back();
  ordered.push_back(param);
}

/// The names that one candidate's expressions may use.
class KnownNames {
 public:
  void declare(const std::string& name, const std::string& where) {
    if (!known_.insert(name).second) {
      fail_at(where, "the name \"{}\" is taken already; choose another", name);
    }
  }

  void set_constant(const std::string& name, std::int64_t value) { constants_[name] = value; }

  /// Says why a name that looks as if it should be known is not.
  void explain(const std::string& name, const std::string& reason) { reasons_[name] = reason; }

  /// Gives the expression's value, if that is the same at every size.
  std::optional<std::int64_t> check(const Expression& expression) const {
    bool is_constant = true;
    for (const auto& name : names_in(expression)) {
      is_constant = is_constant && constants_.contains(name);
      if (known_.contains(name)) continue;
      fail_at(expression.where, "unknown name \"{}\"{}", name,
              reasons_.contains(name) ? ": " + reasons_.at(name)
                                      : suggestion(name, {known_.begin(), known_.end()}));
    }
    if (!is_constant) return std::nullopt;
    return evaluate(expression, constants_);
  }

  void check_number(const Number& number) const {
    if (const auto* expression = std::get_if<Expression>(&number)) check(*expression);
  }

  void check_arguments(const std::vector<ArgumentDefinition>& arguments) const {
    for (const auto& argument : arguments) {
      for (const auto& value : argument.values) check_number(value);
    }
  }

  void check_launch(const LaunchDefinition& launch) const {
    check_arguments(launch.arguments);
    for (const auto& extent : launch.global) check(extent);
    for (const auto& extent : launch.local) check(extent);
    for (const auto& extent : launch.offset) check(extent);
  }

  void check_fill(const FillDefinition& fill) const {
    check_number(fill.first);
    check_number(fill.second);
    for (const FillDefinition& of_field : fill.of_fields) check_fill(of_field);
  }

 private:
  std::set<std::string> known_;
  Names constants_;
  std::map<std::string, std::string> reasons_;
};

KnownNames declare_names(const JobDefinition& definition, const CandidateDefinition& candidate) {
  const auto& recipe = *candidate.recipe;
  KnownNames names;
  if (definition.has_size) names.declare("n", "");
  if (definition.has_real) names.declare("real_bytes", "");
  names.explain("n", "the job needs a [size] table with a default");
  names.explain(recipe.repeat.index, "the index is known only to the launches that are repeated");
  for (const auto& macro : macros_of(candidate)) {
    if (definition.has_real && macro.name == "REAL") {
      fail_at(macro.where, "precision defines REAL already; remove one of the two");
    }
    if (macro.integer) {
      names.declare(macro.name, macro.where);
      names.set_constant(macro.name, *macro.integer);
    } else {
      names.explain(macro.name, "that macro is not an integer");
    }
  }
  for (const auto& param : recipe.params) names.declare(param.name, param.value.where);
  for (const auto& param : recipe.params) {
    if (const auto value = names.check(param.value)) names.set_constant(param.name, *value);
  }
  return names;
}

}  // namespace

void require_identifier(const std::string& name, const std::string& where) {
  if (is_identifier(name)) return;
  fail_at(where, "\"{}\" is not a valid name: use letters, digits and _, with no digit first",
          printable(name));
}

std::vector<Param> in_dependency_order(const std::vector<Param>& params) {
  std::vector<Param> ordered;
  std::vector<std::string> path;
  for (const auto& param : params) place_after_dependencies(param, params, path, ordered);
  return ordered;
}

std::vector<Macro> macros_of(const CandidateDefinition& candidate) {
  auto macros = candidate.recipe->defines;
  std::erase_if(macros, [&](const Macro& macro) {
    return std::ranges::count(candidate.tuned, macro.name, &Macro::name) > 0;
  });
  macros.insert(macros.end(), candidate.tuned.begin(), candidate.tuned.end());
  return macros;
}

void check_names(const JobDefinition& definition, const CandidateDefinition& candidate) {
  const auto& recipe = *candidate.recipe;
  auto names = declare_names(definition, candidate);
  for (const auto& buffer : recipe.buffers) {
    names.check(buffer.count);
    if (buffer.fill) names.check_fill(*buffer.fill);
  }
  KnownNames names_for_work = names;
  if (const auto& until = recipe.repeat.until) {
    names.check_number(until->value);
    names_for_work.declare("passes", until->where);
  }
  if (definition.flops) names_for_work.check(*definition.flops);
  if (definition.bytes) names_for_work.check(*definition.bytes);
  if (definition.native) names.check_arguments(definition.native->arguments);
  names.check(recipe.repeat.times);
  for (const auto& launch : recipe.launches) {
    if (launch.stage != Stage::repeat) names.check_launch(launch);
  }
  if (!recipe.repeat.index.empty()) names.declare(recipe.repeat.index, recipe.repeat.times.where);
  for (const auto& launch : recipe.launches) {
    if (launch.stage == Stage::repeat) names.check_launch(launch);
  }
}

bool depends_on_size(const Expression& expression, const std::vector<Param>& params) {
  std::set<std::string> varying{"n"};
  const auto varies = [&](const Expression& value) {
    return std::ranges::any_of(names_in(value),
                               [&](const std::string& name) { return varying.contains(name); });
  };
  for (const auto& param : params) {
    if (varies(param.value)) varying.insert(param.name);
  }
  return varies(expression);
}

}  // namespace clcompare
