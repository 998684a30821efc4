#include <algorithm>
#include <charconv>
#include <cmath>

#include "job/limits.hpp"
#include "job/reading.hpp"

namespace clcompare {
namespace {

/// A variant's table, which falls back on the top level.
struct Scope {
  const Node& own;
  const Node& root;

  bool is_top_level() const { return &own == &root; }
  const Node* find(std::string_view key) const {
    const auto* node = own.find(key);
    return node != nullptr ? node : root.find(key);
  }
  const Node& at(std::string_view key) const {
    const auto* node = find(key);
    return node != nullptr ? *node : own.at(key);
  }
};

struct Tuning {
  std::vector<Macro> macros;
  std::optional<DeviceType> suits;
};

/// A decimal keeps its point, so that the kernel does not take 2.0 for an int.
std::string decimal_literal(const Node& node) {
  if (!std::isfinite(node.decimal())) fail_at(node.where, "write INFINITY or NAN, in quotes");
  const auto text = fmt::format("{}", node.decimal());
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

Macro read_macro(const Node& node) {
  require_identifier(node.key, node.where);
  Macro macro{.name = node.key, .where = node.where};
  if (node.kind == Node::Kind::integer || node.kind == Node::Kind::boolean) {
    macro.value = std::to_string(node.integer_value);
  } else {
    macro.value = node.kind == Node::Kind::decimal ? decimal_literal(node) : trim(node.text());
  }
  if (macro.value.find_first_of("\r\n") != std::string::npos || macro.value.ends_with('\\')) {
    fail_at(node.where, "the value of {} must fit on one line", macro.name);
  }
  std::int64_t integer = 0;
  std::from_chars(macro.value.data(), macro.value.data() + macro.value.size(), integer);
  if (std::to_string(integer) == macro.value) macro.integer = integer;
  return macro;
}

/// Adds a variant's params or defines to the top level's, replacing any of the same name.
template <typename Named>
std::vector<Named> merged(std::vector<Named> base, const std::vector<Named>& added) {
  for (const auto& item : added) {
    std::erase_if(base, [&](const Named& old) { return old.name == item.name; });
    base.push_back(item);
  }
  return base;
}

std::vector<Param> read_params(const Node* table) {
  std::vector<Param> params;
  if (table == nullptr) return params;
  for (const auto& entry : table->entries()) {
    require_identifier(entry.key, entry.where);
    params.push_back({entry.key, entry.expression()});
  }
  return params;
}

void add_own_buffers(const Node* table, const JobContext& context, Recipe& recipe) {
  for (auto& buffer : read_buffers(table, context)) {
    const auto& name = buffer.fixed.name;
    const auto& where = table->at(name).where;
    if (buffer.fixed.access != Access::scratch) {
      fail_at(where, "a variant's own buffer must be scratch; move \"{}\" to [buffers]", name);
    }
    for (const auto& other : recipe.buffers) {
      if (other.fixed.name == name) fail_at(where, "\"{}\" is in [buffers] already", name);
    }
    buffer.fixed.shared = false;
    recipe.buffers.push_back(std::move(buffer));
  }
}

ProgramDefinition read_program(const Node& sources, const Node* options, const JobFolder& folder) {
  const std::string own_options = options != nullptr ? options->text() : "";
  std::vector<Source> parts;
  for (const Node& path : sources.items(limits::sources_in_list)) {
    const std::string& text = path.text();
    parts.push_back(located(path.where, [&] { return load_source(folder, text, own_options); }));
  }
  if (parts.empty()) fail_at(sources.where, "the list of sources is empty");
  const auto& last_folder = parts.back().program.folder;
  return {std::make_shared<const Source>(join_sources(parts)),
          rebase_includes(own_options, folder.path, last_folder)};
}

/// A launch's own `source` and `options` take the place of the job's.
void read_programs(const Scope& scope, const JobFolder& folder, Recipe& recipe) {
  std::map<std::pair<const Node*, const Node*>, std::size_t> places;
  const auto tables = scope.at("launch").items(limits::launch_tables);
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const Node* sources = tables[i].find("source");
    const Node* options = tables[i].find("options");
    if (sources == nullptr) sources = &scope.at("source");
    if (options == nullptr) options = scope.find("options");
    const auto [place, is_new] = places.try_emplace({sources, options}, recipe.programs.size());
    if (is_new) recipe.programs.push_back(read_program(*sources, options, folder));
    recipe.launches[i].launch.program = place->second;
  }
}

Recipe read_recipe(const Scope& scope, const JobContext& context,
                   const std::vector<BufferDefinition>& shared_buffers) {
  Recipe recipe{.defines = merged(context.defines, read_macros(scope.own.find("defines"))),
                .params = in_dependency_order(merged(read_params(scope.root.find("params")),
                                                     read_params(scope.own.find("params")))),
                .buffers = shared_buffers};
  if (!scope.is_top_level()) add_own_buffers(scope.own.find("buffers"), context, recipe);
  recipe.launches = read_launches(scope.at("launch"), context, recipe.buffers);
  read_programs(scope, context.folder, recipe);
  const auto* repeat = scope.find("repeat");
  recipe.repeat = repeat != nullptr ? read_repeat(*repeat, recipe.buffers)
                                    : RepeatDefinition{constant_expression(1, scope.own.where)};
  if (const auto* split = scope.find("split")) {
    recipe.split = split->text();
    if (recipe.repeat.until)
      fail_at(split->where, "a job that loops until its data says so cannot be split");
    if (split->text() != "n" &&
        std::ranges::count(recipe.params, split->text(), &Param::name) == 0) {
      fail_at(split->where, "split must be n or a param, not \"{}\"", printable(split->text()));
    }
  }
  return recipe;
}

/// Every combination, starting with the first value of each key. The last key changes fastest.
std::vector<Tuning> read_combinations(const Node& table) {
  std::vector<Tuning> tunings(1);
  for (const auto& entry : table.entries()) {
    const auto values = entry.items(limits::candidates);
    if (values.empty()) fail_at(entry.where, "{} has no values", printable(entry.key));
    if (std::ssize(tunings) * std::ssize(values) > limits::candidates) {
      fail_at(entry.where, "the combinations exceed the limit of {} candidates; list fewer values",
              limits::candidates);
    }
    std::vector<Tuning> extended;
    for (const auto& tuning : tunings) {
      for (const auto& value : values) {
        extended.emplace_back(tuning).macros.push_back(read_macro(value));
      }
    }
    tunings = std::move(extended);
  }
  return tunings;
}

std::vector<Tuning> read_listed_candidates(const Node& list) {
  std::vector<Tuning> tunings;
  for (const auto& table : list.items(limits::candidates)) {
    auto& tuning = tunings.emplace_back();
    for (const auto& entry : table.entries()) {
      if (entry.key == "suits") {
        tuning.suits = read_enum<DeviceType>(entry);
      } else {
        tuning.macros.push_back(read_macro(entry));
      }
    }
  }
  if (tunings.empty()) fail_at(list.where, "the list of candidates is empty");
  return tunings;
}

std::vector<Tuning> read_tunings(const Scope& scope) {
  const bool has_own = scope.own.find("tune") != nullptr || scope.own.find("candidates") != nullptr;
  const auto& table = has_own ? scope.own : scope.root;
  const auto* tune = table.find("tune");
  const auto* listed = table.find("candidates");
  if (tune != nullptr && listed != nullptr) {
    fail_at(listed->where, "give either tune or candidates, not both");
  }
  if (listed != nullptr) return read_listed_candidates(*listed);
  if (tune == nullptr) return {Tuning{}};
  auto tunings = read_combinations(*tune);
  for (const auto& macro : read_macros(table.find("defines"))) {
    if (const auto* twice = tune->find(macro.name)) {
      fail_at(twice->where, "{} is both defined and tuned; remove it from [defines]", macro.name);
    }
  }
  return tunings;
}

std::string read_variant_name(const Node& table) {
  table.allow_only({"name", "source", "options", "suits", "split", "tune", "candidates", "params",
                    "defines", "buffers", "launch", "repeat"});
  const auto& name = table.at("name");
  if (trim(name.text()).empty() || name.text().find(',') != std::string::npos) {
    fail_at(name.where, "a variant's name cannot be empty or hold a comma");
  }
  return std::string(trim(name.text()));
}

/// Says in each candidate's tuning which source it has, where there are several, and numbers any
/// that would still look alike.
void tell_candidates_apart(Variant& variant, const std::vector<CandidateDefinition>& definitions) {
  const auto file_name = [&](std::size_t i) {
    return definitions[i].recipe->programs.front().source->program.file_name;
  };
  bool has_several = false;
  for (std::size_t i = 0; i < definitions.size(); ++i) has_several |= file_name(i) != file_name(0);
  std::map<std::map<std::string, std::string>, int> uses;
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    auto& tuning = variant.candidates[i].tuning;
    if (has_several) tuning["source"] = file_name(i);
    if (const int use = ++uses[tuning]; use > 1) tuning["alternative"] = std::to_string(use);
  }
}

}  // namespace

std::vector<Macro> read_macros(const Node* table) {
  std::vector<Macro> macros;
  if (table == nullptr) return macros;
  for (const auto& entry : table->entries()) macros.push_back(read_macro(entry));
  return macros;
}

void read_variants(const Node& root, const JobContext& context,
                   const std::vector<BufferDefinition>& shared_buffers, Job& job,
                   JobDefinition& definition) {
  const auto* list = root.find("variant");
  const auto tables = (list != nullptr ? *list : root).items(limits::variant_tables);
  if (tables.empty()) fail_at(list->where, "the list of variants is empty");
  for (const auto& table : tables) {
    const Scope scope{table, root};
    const auto name = scope.is_top_level() ? "default" : read_variant_name(table);
    const std::size_t index =
        std::ranges::find(job.variants, name, &Variant::name) - job.variants.begin();
    if (index == job.variants.size()) {
      job.variants.push_back({name, {}});
      definition.candidates.emplace_back();
    }
    const auto recipe = std::make_shared<const Recipe>(read_recipe(scope, context, shared_buffers));
    for (const auto& program : recipe->programs) job.hash += program.source->program.hash;
    std::optional<DeviceType> suits;
    if (const auto* node = scope.find("suits")) suits = read_enum<DeviceType>(*node);
    for (auto& tuning : read_tunings(scope)) {
      auto& candidate = job.variants[index].candidates.emplace_back();
      candidate.suits = tuning.suits ? tuning.suits : suits;
      for (const auto& macro : tuning.macros) candidate.tuning[macro.name] = macro.value;
      definition.candidates[index].push_back({recipe, std::move(tuning.macros)});
    }
    if (std::ssize(definition.candidates[index]) > limits::candidates) {
      fail_at(table.where, "the variant exceeds the limit of {} candidates", limits::candidates);
    }
  }
  for (std::size_t i = 0; i < job.variants.size(); ++i) {
    tell_candidates_apart(job.variants[i], definition.candidates[i]);
  }
}

}  // namespace clcompare
