#include "job/document.hpp"

#include <algorithm>
#include <cmath>

#include <toml++/toml.h>

#include "clcompare/core/text.hpp"
#include "job/limits.hpp"

namespace clcompare {
namespace {

using Kind = Node::Kind;

/// The position after the string that opens at `start`.
std::size_t skip_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string triple(3, quote);
  const auto closing = text.substr(start).starts_with(triple) ? triple : std::string(1, quote);
  auto position = start + closing.size();
  while (position < text.size() && !text.substr(position).starts_with(closing)) {
    position += quote == '"' && text[position] == '\\' ? 2 : 1;
  }
  return closing == triple ? text.find_first_not_of(quote, position) : position + 1;
}

/// toml++ recurses once for each part of a dotted key, with no limit, so this comes first.
void refuse_deep_nesting(std::string_view text, const std::string& file_name) {
  int brackets = 0;
  int dots = 0;
  for (std::size_t position = 0; position < text.size();) {
    const char letter = text[position];
    if (letter == '[' || letter == '{') ++brackets;
    if (letter == ']' || letter == '}') --brackets;
    if (letter == '.') ++dots;
    if (letter == ',' || letter == '=' || letter == '\n') dots = 0;
    if (std::max(brackets, dots) > limits::toml_nesting) {
      const auto line = std::ranges::count(text.substr(0, position), '\n') + 1;
      fail_at(fmt::format("{}:{}", file_name, line), "nested deeper than the limit of {}",
              limits::toml_nesting);
    }
    if (letter == '#') {
      position = text.find('\n', position);
    } else {
      position = letter == '"' || letter == '\'' ? skip_string(text, position) : position + 1;
    }
  }
}

Node convert(const toml::node& value, std::string_view key, const std::string& file_name) {
  Node node{.key = std::string(key),
            .where = fmt::format("{}:{}", file_name, value.source().begin.line)};
  if (const auto* table = value.as_table()) {
    std::vector<const toml::key*> keys;
    for (const auto& entry : *table) keys.push_back(&entry.first);
    std::sort(keys.begin(), keys.end(), [](const toml::key* left, const toml::key* right) {
      return left->source().begin < right->source().begin;
    });
    for (const auto* child : keys) {
      node.children.push_back(convert(*table->get(child->str()), child->str(), file_name));
    }
  } else if (const auto* list = value.as_array()) {
    node.kind = Kind::list;
    for (const auto& item : *list) node.children.push_back(convert(item, key, file_name));
  } else if (const auto* text = value.as_string()) {
    node.kind = Kind::text;
    node.text_value = text->get();
  } else if (const auto* integer = value.as_integer()) {
    node.kind = Kind::integer;
    node.integer_value = integer->get();
  } else if (const auto* decimal = value.as_floating_point()) {
    node.kind = Kind::decimal;
    node.decimal_value = decimal->get();
  } else if (const auto* boolean = value.as_boolean()) {
    node.kind = Kind::boolean;
    node.integer_value = boolean->get() ? 1 : 0;
  } else {
    node.kind = Kind::date;
  }
  return node;
}

void require(const Node& node, bool is_right_kind, std::string_view wanted) {
  constexpr std::array kinds{"a table",   "a list",        "text",  "an integer",
                             "a decimal", "true or false", "a date"};
  if (is_right_kind) return;
  fail_at(node.where, "\"{}\" must be {}, not {}", printable(node.key), wanted,
          kinds.at(static_cast<std::size_t>(node.kind)));
}

}  // namespace

const std::string& Node::text() const {
  require(*this, kind == Kind::text, "text in quotes");
  return text_value;
}

std::int64_t Node::integer() const {
  constexpr double largest_exact = 0x1p53;
  if (kind == Kind::decimal && std::abs(decimal_value) <= largest_exact &&
      decimal_value == std::floor(decimal_value)) {
    return static_cast<std::int64_t>(decimal_value);
  }
  require(*this, kind == Kind::integer, "an integer");
  return integer_value;
}

double Node::decimal() const {
  require(*this, kind == Kind::decimal || kind == Kind::integer, "a number");
  return kind == Kind::decimal ? decimal_value : static_cast<double>(integer_value);
}

bool Node::boolean() const {
  require(*this, kind == Kind::boolean, "true or false");
  return integer_value != 0;
}

Expression Node::expression() const {
  if (kind == Kind::text) return parse_expression(text_value, where);
  require(*this, kind == Kind::integer || kind == Kind::decimal, "an integer or an expression");
  return constant_expression(integer(), where);
}

std::span<const Node> Node::items(std::int64_t limit) const {
  if (kind != Kind::list) return {this, 1};
  if (std::ssize(children) > limit) {
    fail_at(where, "\"{}\" has {} entries, and the limit is {}", printable(key), children.size(),
            limit);
  }
  return children;
}

std::span<const Node> Node::entries() const {
  require(*this, kind == Kind::table, "a table");
  if (std::ssize(children) > limits::names_in_table) {
    fail_at(where, "the table has {} keys, and the limit is {}", children.size(),
            limits::names_in_table);
  }
  return children;
}

void Node::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& child : entries()) {
    if (std::ranges::count(keys, child.key) > 0) continue;
    fail_at(child.where, "unknown key \"{}\"{}{}", printable(child.key),
            key.empty() ? "" : " in \"" + printable(key) + '"', suggestion(child.key, keys));
  }
}

const Node* Node::find(std::string_view wanted) const {
  require(*this, kind == Kind::table, "a table");
  const auto found = std::ranges::find(children, wanted, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

const Node& Node::at(std::string_view wanted) const {
  if (const auto* child = find(wanted)) return *child;
  fail_at(where, "{} needs the key \"{}\"", key.empty() ? "the job" : '"' + printable(key) + '"',
          wanted);
}

std::string Node::text_or(std::string_view wanted, const std::string& fallback) const {
  const auto* child = find(wanted);
  return child != nullptr ? child->text() : fallback;
}

Node parse_document(std::string_view text, const std::string& file_name) {
  refuse_deep_nesting(text, file_name);
  try {
    return convert(toml::parse(text), "", file_name);
  } catch (const toml::parse_error& error) {
    fail_at(fmt::format("{}:{}", file_name, error.source().begin.line), "not valid TOML: {}",
            printable(error.description()));
  }
}

}  // namespace clcompare
