#include "clcompare/draft/missing_names.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "clcompare/core/element_type.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/job/code.hpp"

namespace clcompare {
namespace {

bool is_name(std::string_view token) {
  return !token.empty() &&
         (token[0] == '_' || std::isalpha(static_cast<unsigned char>(token[0])) != 0);
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

void add_once(std::vector<std::string>& names, std::string_view name) {
  if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
}

std::string text_of_parts(const Program& program) {
  std::string code;
  for (const SourcePart& part : program.earlier_parts) code += part.text + "\n";
  return code + program.source;
}

/// Points into the code, which must outlive it. A place beyond either end holds an empty token.
class Tokens {
 public:
  explicit Tokens(std::string_view code) : tokens_(tokens_of(code)) {}

  std::int64_t size() const { return std::ssize(tokens_); }
  std::string_view operator[](std::int64_t at) const {
    return at >= 0 && at < size() ? tokens_[at] : std::string_view();
  }

  bool starts_line(std::int64_t at) const {
    return at <= 0 || at >= size() ||
           std::find(tokens_[at - 1].end(), tokens_[at].begin(), '\n') != tokens_[at].begin();
  }

  /// The code from one token to another, both included.
  std::string_view text(std::int64_t first, std::int64_t last) const {
    return {tokens_[first].begin(), tokens_[last].end()};
  }

 private:
  std::vector<std::string_view> tokens_;
};

bool is_qualifier(std::string_view token) {
  if (token.starts_with("__")) token.remove_prefix(2);
  return is_one_of(token, {"const", "volatile", "global", "local", "constant", "private"});
}

bool starts_statement(const Tokens& tokens, std::int64_t at) {
  const std::string_view before = tokens[at - 1];
  return is_one_of(before, {"", ";", "{", "}"}) ||
         (tokens.starts_line(at) && (before == ")" || is_name(before)));
}

bool is_cast(const Tokens& tokens, std::int64_t at) {
  if (tokens[at - 1] != "(" || tokens[at + 1] != ")") return false;
  if (tokens[at - 2] == "sizeof") return true;
  const std::string_view operand = tokens[at + 2];
  return (!is_name(tokens[at - 2]) || tokens[at - 2] == "return") && !tokens.starts_line(at + 2) &&
         (operand == "(" || operand[0] == '_' ||
          std::isalnum(static_cast<unsigned char>(operand[0])) != 0);
}

/// What one use of a name shows it to be. The compiler knows a type only in some places.
NameKind kind_at(const Tokens& tokens, std::int64_t at, bool is_type_to_compiler) {
  std::int64_t next = at + 1;
  while (is_qualifier(tokens[next])) ++next;
  const bool is_first = starts_statement(tokens, at);
  const bool ends_line = tokens.starts_line(at + 1);
  // In `(int count MORE)`, it is a parameter, and what follows is the stranger.
  if (parse_element_type(tokens[at - 1]) && is_one_of(tokens[at + 2], {")", ","}))
    return NameKind::value;
  if (is_name(tokens[next]) && (!ends_line || is_type_to_compiler)) {
    // In `INLINE float f()` and `GLOBAL float* x`, the type comes after it.
    const bool precedes_type = is_name(tokens[next + 1]) || tokens[next + 1] == "*";
    return precedes_type ? NameKind::fragment : NameKind::type;
  }
  if (tokens[next] == "*" && (is_first || is_type_to_compiler || tokens[next + 1] == ")"))
    return NameKind::type;
  if (is_cast(tokens, at)) return NameKind::type;
  if (is_first && (tokens[next] == ";" || (ends_line && is_name(tokens[at + 1])) ||
                   (tokens[next] == "}" && tokens[at - 2] != "=" && tokens[at - 1] != ",")))
    return NameKind::fragment;
  if (!ends_line && is_one_of(tokens[next], {"(", "[", ".", "->", "=", "+=", "-=", "++"}))
    return NameKind::declaration;
  return is_type_to_compiler ? NameKind::type : NameKind::value;
}

NameKind kind_of_name(const Tokens& tokens, const std::string& name, bool is_type_to_compiler) {
  std::vector<NameKind> kinds;
  for (std::int64_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == name) kinds.push_back(kind_at(tokens, at, is_type_to_compiler));
  }
  for (const NameKind kind : {NameKind::fragment, NameKind::type, NameKind::declaration}) {
    if (std::ranges::count(kinds, kind) > 0) return kind;
  }
  return is_type_to_compiler ? NameKind::type : NameKind::value;
}

/// The names in such errors of Clang's as "unknown type name 'REAL'".
void add_names_after(const std::string& log, const std::string& phrase,
                     std::vector<std::string>& names) {
  for (auto at = log.find(phrase); at != std::string::npos; at = log.find(phrase, at)) {
    at += phrase.size();
    add_once(names, log.substr(at, log.find_first_of("'\"", at) - at));
  }
}

std::int64_t occurrences(const std::string& text, std::string_view phrase) {
  std::int64_t count = 0;
  for (auto at = text.find(phrase); at != std::string::npos; at = text.find(phrase, at + 1))
    ++count;
  return count;
}

/// Names in capitals that may be one too many, as in `(int count MORE)` or `(float* RESTRICT x)`.
std::vector<std::string> doubtful_parameters(const Tokens& tokens) {
  std::vector<std::string> names;
  for (std::int64_t at = 0; at < tokens.size(); ++at) {
    const std::string_view before = tokens[at - 1];
    const bool follows_name = is_name(before) && !is_qualifier(before) &&
                              !parse_element_type(before) && tokens[at - 2] != "#" &&
                              (is_one_of(tokens[at + 1], {")", ","}) || is_name(tokens[at + 1]));
    const bool precedes_name =
        before == "*" && is_name(tokens[at + 1]) && !tokens.starts_line(at + 1);
    const auto is_small = [](unsigned char letter) { return std::islower(letter) != 0; };
    if ((follows_name || precedes_name) && is_name(tokens[at]) &&
        std::ranges::none_of(tokens[at], is_small))
      add_once(names, tokens[at]);
  }
  return names;
}

class NameSearch {
 public:
  NameSearch(Program program, std::string log, const BuildCheck& log_of)
      : program_(std::move(program)),
        code_(text_of_parts(program_)),
        tokens_(code_),
        log_(std::move(log)),
        log_of_(log_of) {}

  MissingNames run() {
    // A compiler stops after some errors, and each missing name hides others.
    while (log_ && spare_builds_ > 0 && (add_logged_names() || add_stray_parameters())) {
    }
    try_other_types();
    return {found_, !log_ && std::ranges::all_of(found_, [](const MissingName& missing) {
              return !missing.stand_in.empty();
            })};
  }

 private:
  std::optional<std::string> build(const Program& program) {
    --spare_builds_;
    return log_of_(program);
  }

  bool is_found(const std::string& name) const {
    return std::ranges::count(found_, name, &MissingName::name) > 0;
  }

  bool add_logged_names() {
    std::vector<std::string> names;
    add_names_after(log_.value(), "unknown type name '", names);
    const std::size_t types = names.size();
    add_names_after(log_.value(), "undeclared identifier '", names);
    add_names_after(log_.value(), "declaration of function '", names);
    std::vector<MissingName> fresh;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!is_found(names[i]))
        fresh.push_back({names[i], kind_of_name(tokens_, names[i], i < types)});
    }
    // A declaration that does not parse leaves the kernel's own variables undeclared, so the other
    // names wait until it does.
    const auto can_wait = [](const MissingName& missing) {
      return missing.kind == NameKind::value || missing.kind == NameKind::declaration;
    };
    if (!std::ranges::all_of(fresh, can_wait)) {
      std::erase_if(fresh, can_wait);
    } else if (fresh.empty() || add_stray_parameters()) {
      return !fresh.empty();
    }
    for (MissingName& missing : fresh) {
      if (missing.kind == NameKind::value) missing.stand_in = "16";
      if (missing.kind == NameKind::type) missing.stand_in = "float";
      if (missing.kind != NameKind::declaration)
        program_.macros.emplace_back(missing.name, missing.stand_in);
      found_.push_back(missing);
    }
    log_ = build(program_);
    return true;
  }

  /// The compiler does not name them, and one hides the next. So all that are in doubt are defined
  /// away, and each is then put back unless the lists of parameters parse worse for it.
  bool add_stray_parameters() {
    const auto complaints_in = [](const std::optional<std::string>& log) {
      return occurrences(log.value_or(""), "expected ')'");
    };
    const auto without = [&](const std::vector<std::string>& names) {
      Program changed = program_;
      for (const std::string& name : names) changed.macros.emplace_back(name, "");
      return changed;
    };
    if (complaints_in(log_) == 0) return false;
    auto strays = doubtful_parameters(tokens_);
    std::erase_if(strays,
                  [&](const std::string& name) { return is_found(name) || declares(code_, name); });
    if (strays.empty() || std::ssize(strays) >= spare_builds_) return false;
    auto log = build(without(strays));
    if (complaints_in(log) >= complaints_in(log_)) return false;
    for (const std::string& name : std::vector(strays)) {
      auto fewer = strays;
      std::erase(fewer, name);
      auto other_log = fewer.empty() ? log_ : build(without(fewer));
      if (complaints_in(other_log) > complaints_in(log)) continue;
      strays = std::move(fewer);
      log = std::move(other_log);
    }
    for (const std::string& name : strays) found_.push_back({name, NameKind::fragment});
    program_ = without(strays);
    log_ = std::move(log);
    return true;
  }

  /// A type may have to serve as an index.
  void try_other_types() {
    for (MissingName& missing : found_) {
      if (!log_ || spare_builds_ <= 0 || missing.kind != NameKind::type) continue;
      Program changed = program_;
      for (auto& [name, value] : changed.macros) {
        if (name == missing.name) value = "int";
      }
      auto log = build(changed);
      if (errors_in(log) >= errors_in(log_)) continue;
      missing.stand_in = "int";
      program_ = std::move(changed);
      log_ = std::move(log);
    }
  }

  Program program_;
  std::string code_;
  Tokens tokens_;
  std::optional<std::string> log_;
  const BuildCheck& log_of_;
  std::vector<MissingName> found_;
  int spare_builds_ = 16;
};

/// How many tokens the placeholder that starts here has; 0 if none does. N stands for a name.
std::int64_t placeholder_length(const Tokens& tokens, std::int64_t at) {
  static const std::vector<std::vector<std::string_view>> shapes{{"{", "{", "N", "}", "}"},
                                                                 {"%", "(", "N", ")", "N"},
                                                                 {"$", "(", "N", ")"},
                                                                 {"@", "N", "@"},
                                                                 {"$", "N"}};
  if (tokens[at] == "$" && tokens[at + 1] == "{") {
    std::int64_t end = at + 2;
    while (!tokens.starts_line(end) && tokens[end] != "}") ++end;
    return tokens[end] == "}" ? end + 1 - at : 0;
  }
  for (const auto& shape : shapes) {
    std::int64_t place = at;
    const auto fits = [&](std::string_view part) {
      const std::string_view token = tokens[place++];
      return part == "N" ? is_name(token) : token == part;
    };
    // `a % (int)b` is arithmetic, and `%(size)d` a placeholder.
    if (std::ranges::all_of(shape, fits) &&
        (shape[0] != "%" ||
         (is_one_of(tokens[at + 4], {"s", "d", "f", "r"}) && !parse_element_type(tokens[at + 2]))))
      return std::ssize(shape);
  }
  return 0;
}

}  // namespace

MissingNames missing_names(Program program, std::string log, const BuildCheck& log_of) {
  return NameSearch(std::move(program), std::move(log), log_of).run();
}

std::vector<std::string> placeholders_in(const Program& program) {
  const std::string code = text_of_parts(program);
  const Tokens tokens(code);
  std::vector<std::string> marks;
  for (std::int64_t at = 0; at < tokens.size(); ++at) {
    if (const std::int64_t length = placeholder_length(tokens, at)) {
      add_once(marks, tokens.text(at, at + length - 1));
      at += length - 1;
    }
  }
  return marks;
}

bool declares(std::string_view code, const std::string& name) {
  const Tokens tokens(code);
  std::int64_t depth = 0;
  bool is_directive = false;
  for (std::int64_t at = 0; at < tokens.size(); ++at) {
    if (tokens.starts_line(at) && tokens[at - 1] != "\\") is_directive = tokens[at] == "#";
    if (tokens[at] == name &&
        (is_directive ? tokens[at - 1] == "define"
                      : depth == 0 && is_one_of(tokens[at + 1], {";", "(", "[", "=", "{"})))
      return true;
    if (is_directive) continue;
    depth += int{is_one_of(tokens[at], {"(", "{"})} - int{is_one_of(tokens[at], {")", "}"})};
  }
  return false;
}

std::vector<std::string> undefined_switches(const Program& program) {
  const std::string code = text_of_parts(program);
  const Tokens tokens(code);
  std::set<std::string> defined = words_in(program.options);
  for (const auto& [name, value] : program.macros) defined.insert(name);
  std::vector<std::string> tested;
  bool is_condition = false;
  for (std::int64_t at = 0; at < tokens.size(); ++at) {
    if (tokens.starts_line(at) && tokens[at - 1] != "\\") is_condition = false;
    if (is_condition && is_name(tokens[at])) add_once(tested, tokens[at]);
    if (tokens[at - 1] != "#") continue;
    is_condition = is_one_of(tokens[at], {"if", "ifdef", "ifndef", "elif"});
    if (tokens[at] == "define") defined.emplace(tokens[at + 1]);
  }
  std::erase_if(tested, [&](const std::string& name) {
    const bool is_drivers = name.starts_with("__") || lower_case(name).starts_with("cl_");
    return is_drivers || name == "defined" || defined.contains(name) ||
           defined.contains("D" + name);
  });
  return tested;
}

std::int64_t errors_in(const std::optional<std::string>& log) {
  return log ? std::max<std::int64_t>(1, occurrences(*log, "error:")) : 0;
}

}  // namespace clcompare
