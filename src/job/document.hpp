#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "job/expression.hpp"
#include "job/located_error.hpp"

namespace clcompare {

/// A TOML value that knows its line, with tables in the file's order. Each accessor throws an
/// InputError at that line if the value is of another kind.
struct Node {
  enum class Kind { table, list, text, integer, decimal, boolean, date };

  Kind kind = Kind::table;
  std::string key;    ///< an item of a list has the list's key
  std::string where;  ///< "heat.toml:14"
  std::string text_value;
  std::int64_t integer_value = 0;  ///< also a boolean's
  double decimal_value = 0;
  std::vector<Node> children;

  const std::string& text() const;
  std::int64_t integer() const;  ///< takes a whole decimal too, such as 1e6
  double decimal() const;        ///< takes an integer too
  bool boolean() const;
  Expression expression() const;

  /// The items of a list. Any other value counts as a list of one.
  std::span<const Node> items(std::int64_t limit) const;

  /// The entries of a table whose keys the user chooses.
  std::span<const Node> entries() const;

  /// For a table whose keys are fixed: refuses any key but these.
  void allow_only(const std::vector<std::string>& keys) const;
  const Node* find(std::string_view wanted) const;
  const Node& at(std::string_view wanted) const;
  std::string text_or(std::string_view wanted, const std::string& fallback = "") const;
};

Node parse_document(std::string_view text, const std::string& file_name);

}  // namespace clcompare
