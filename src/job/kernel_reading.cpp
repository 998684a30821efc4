#include "job/kernel_reading.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <span>

#include "clcompare/job/code.hpp"

namespace clcompare {
namespace {

using Tokens = std::span<const std::string_view>;

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

bool contains(Tokens tokens, std::string_view token) {
  return std::ranges::find(tokens, token) != tokens.end();
}

/// Empty beyond either end, which spares the callers their bounds checks.
std::string_view at(Tokens tokens, std::size_t position) {
  return position < tokens.size() ? tokens[position] : "";
}

/// The value of a small integer literal, else 1.
int factor_in(std::string_view token) {
  std::uint8_t value = 1;
  std::from_chars(token.data(), token.data() + token.size(), value);
  return std::max<int>(value, 1);
}

/// What lies between the bracket at `open` and its partner.
Tokens enclosed(Tokens tokens, std::size_t open) {
  int depth = 0;
  for (auto i = open; i < tokens.size(); ++i) {
    if (is_one_of(tokens[i], {"(", "[", "{"})) ++depth;
    if (is_one_of(tokens[i], {")", "]", "}"})) --depth;
    if (depth == 0) return i > open ? tokens.subspan(open + 1, i - open - 1) : Tokens{};
  }
  return {};
}

Tokens find_body(Tokens tokens, std::string_view kernel) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != kernel || at(tokens, i + 1) != "(") continue;
    const auto after_parameters = i + enclosed(tokens, i + 1).size() + 3;
    if (at(tokens, after_parameters) == "{") return enclosed(tokens, after_parameters);
  }
  return {};
}

/// The names that give a body's indices their meaning.
struct Vocabulary {
  std::map<std::string_view, int> ids;  ///< variables that hold a global id, and its dimension
  std::set<std::string_view> groups{"get_group_id"};
  std::set<std::string_view> sizes;
};

void find_ids(Tokens body, Vocabulary& vocabulary, KernelReading& reading) {
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (!is_one_of(body[i], {"get_global_id", "get_group_id", "get_local_id"})) continue;
    const int dimension = at(body, i + 2) == "2" ? 2 : (at(body, i + 2) == "1" ? 1 : 0);
    reading.dimensions = std::max(reading.dimensions, dimension + 1);
    if (body[i] != "get_global_id") reading.needs_groups = true;
    const auto start = at(body, i - 1) == ")" ? i - 3 : i;  // before a cast such as (int)
    if (at(body, start - 1) != "=" || !is_one_of(at(body, i + 4), {";", ","})) continue;
    if (body[i] == "get_global_id") vocabulary.ids[at(body, start - 2)] = dimension;
    if (body[i] == "get_group_id") vocabulary.groups.insert(at(body, start - 2));
  }
}

bool is_named_like_a_size(const std::string& name) {
  const auto lowered = lower_case(name);
  const auto is_part = [&](const char* part) { return lowered.find(part) != std::string::npos; };
  return std::ranges::any_of(std::array{"size", "count", "len", "width", "height", "depth", "rows",
                                        "cols", "elem", "pitch"},
                             is_part) ||
         is_one_of(lowered, {"n", "m", "w", "h", "nx", "ny", "nz", "ni", "nj", "nk", "lda", "ldb",
                             "ldc", "num", "total"});
}

/// Marks the integers that are sizes, by their names or because an id is held against them.
void find_sizes(Tokens body, Vocabulary& vocabulary, KernelReading& reading) {
  std::set<int> bounded_dimensions;
  for (std::size_t p = 0; p < reading.uses.size(); ++p) {
    const auto& parameter = reading.signature.parameters[p];
    const auto type = parse_element_type(parameter.type.value_or(""));
    if (parameter.kind != ParameterKind::scalar || !type || is_floating(type->scalar)) continue;
    bool is_size = is_named_like_a_size(parameter.name);
    for (std::size_t i = 0; i < body.size(); ++i) {
      const auto id = vocabulary.ids.find(body[i]);
      if (id == vocabulary.ids.end()) continue;
      if ((is_one_of(at(body, i + 1), {"<", ">="}) && at(body, i + 2) == parameter.name) ||
          (is_one_of(at(body, i - 1), {">", "<="}) && at(body, i - 2) == parameter.name)) {
        is_size = true;
        bounded_dimensions.insert(id->second);
      }
    }
    reading.uses[p].is_size = is_size;
    if (is_size) vocabulary.sizes.insert(parameter.name);
  }
  reading.checks_bounds = std::ssize(bounded_dimensions) == reading.dimensions;
}

void read_subscript(Tokens index, const Vocabulary& vocabulary, int dimensions, ParameterUse& use) {
  if (index.size() == 1 && index[0] == "0") return;
  const bool is_alone = index.size() == 1 || (index.size() == 4 && index[1] == "(");
  if (is_alone && dimensions == 1 && vocabulary.groups.contains(index[0])) {
    use.is_per_group = true;
    return;
  }
  int power = 1;
  for (std::size_t i = 0; i < index.size(); ++i) {
    const bool is_factor = at(index, i - 1) == "*" || at(index, i + 1) == "*";
    if (is_factor && vocabulary.sizes.contains(index[i])) ++power;
    if (is_factor) use.stride = std::max(use.stride, factor_in(index[i]));
  }
  const bool is_one_id = is_alone && vocabulary.ids.contains(index[0]);
  use.power = std::max({use.power, std::min(power, 3), is_one_id ? 1 : dimensions});
}

/// The function whose last argument stands at `position`, if any.
std::string_view function_ending_at(Tokens body, std::size_t position) {
  for (std::size_t i = position; i > 0; --i) {
    if (body[i] == "(" && i + enclosed(body, i).size() == position) return body[i - 1];
  }
  return "";
}

/// Only vloadN and vstoreN are known. Anything else may both read and write.
void read_pointer_use(std::string_view function, int dimensions, ParameterUse& use) {
  const bool loads = function.starts_with("vload");
  const bool stores = function.starts_with("vstore");
  use.is_read |= !stores;
  use.is_written |= !loads;
  use.power = std::max(use.power, dimensions);
  if (!loads && !stores) return;
  const auto lanes = function.substr(function.find_last_not_of("0123456789") + 1);
  use.stride = std::max(use.stride, factor_in(lanes));
}

void read_buffer_use(Tokens body, const Parameter& parameter, const Vocabulary& vocabulary,
                     int dimensions, ParameterUse& use) {
  int depth = 0;
  for (std::size_t i = 0; i < body.size(); ++i) {
    depth += (body[i] == "[" ? 1 : 0) - (body[i] == "]" ? 1 : 0);
    if (body[i] != parameter.name || is_one_of(at(body, i - 1), {".", "->"})) continue;
    if (depth > 0) use.holds_indices = true;
    if (at(body, i + 1) != "[") {
      read_pointer_use(function_ending_at(body, i), dimensions, use);
      continue;
    }
    const auto index = enclosed(body, i + 1);
    read_subscript(index, vocabulary, dimensions, use);
    auto next = i + index.size() + 3;
    use.is_read |= at(body, next) != "=";  // writing one member keeps the others, as a read would
    while (at(body, next) == ".") next += 2;
    const auto sign = at(body, next);
    use.is_written |= (sign.ends_with('=') && !is_one_of(sign, {"==", "!=", "<=", ">="})) ||
                      is_one_of(sign, {"++", "--"}) ||
                      is_one_of(at(body, i - 1), {"++", "--", "&"});
  }
  if (!use.is_read && !use.is_written) {  // a macro may use it
    use = {.is_read = true, .is_written = true, .power = dimensions};
  }
  if (parameter.is_const) use.is_written = false;
}

int count_operations(Tokens body) {
  int operations = 0;
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i] == "[") {
      i += enclosed(body, i).size();
    } else if (is_one_of(body[i], {"if", "for", "while"})) {
      i += enclosed(body, i + 1).size() + 1;
    } else if (is_one_of(body[i], {"int", "uint", "long", "ulong", "size_t", "unsigned"})) {
      while (!is_one_of(at(body, i), {";", ""})) ++i;
    } else if (is_one_of(body[i], {"+", "-", "*", "/", "+=", "-=", "*=", "/="})) {
      const bool is_unary = is_one_of(at(body, i - 1), {"(", ",", "=", "*", "/", "?", ":", ";"});
      if (!is_unary) ++operations;
    } else if (is_one_of(body[i], {"fma", "mad"})) {
      operations += 2;
    }
  }
  return operations;
}

void read_control_flow(Tokens body, const Vocabulary& vocabulary, KernelReading& reading) {
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (vocabulary.ids.contains(body[i])) {
      const auto sign = at(body, i + 1);
      const auto bound = at(body, i + 2);
      reading.skips_border |=
          (is_one_of(sign, {">", "==", "!=", "<="}) && bound == "0") ||
          (is_one_of(sign, {"<", ">="}) && (bound == "1" || at(body, i + 3) == "-"));
    }
    if (body[i] != "for") continue;
    const auto header = enclosed(body, i + 1);
    const auto is_in_header = [&](std::string_view name) { return contains(header, name); };
    reading.loops_over_size |=
        is_in_header("++") && std::ranges::any_of(vocabulary.sizes, is_in_header);
  }
}

}  // namespace

KernelReading read_kernel(std::string_view source, const Signature& signature) {
  const auto tokens = tokens_of(source);
  const auto body = find_body(tokens, signature.kernel);
  KernelReading reading{
      .signature = signature,
      .uses = std::vector<ParameterUse>(signature.parameters.size()),
      .position = body.empty() ? 0 : static_cast<std::size_t>(body.data() - tokens.data()),
      .operations = count_operations(body)};
  Vocabulary vocabulary;
  find_ids(body, vocabulary, reading);
  for (std::size_t i = 0; i < signature.required_local.size(); ++i) {
    if (signature.required_local[i] > 1)
      reading.dimensions = std::max<int>(reading.dimensions, i + 1);
  }
  find_sizes(body, vocabulary, reading);
  read_control_flow(body, vocabulary, reading);
  for (std::size_t p = 0; p < reading.uses.size(); ++p) {
    const auto& parameter = reading.signature.parameters[p];
    if (parameter.kind == ParameterKind::local) reading.needs_groups = true;
    if (parameter.kind != ParameterKind::buffer) continue;
    read_buffer_use(body, parameter, vocabulary, reading.dimensions, reading.uses[p]);
  }
  return reading;
}

}  // namespace clcompare
