#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clcompare/core/text.hpp"
#include "clcompare/report/reports.hpp"

namespace clcompare {

enum class Ink { plain, bold, faint, good, bad, warning, to_device, kernel, readback };
enum class Align { left, right };

struct Cell {
  std::string text;
  Ink ink = Ink::plain;
};
using Row = std::vector<Cell>;

/// Text for a terminal. Everything goes in through printable(), so callers may pass users' and
/// drivers' text as it is.
class TerminalPage {
 public:
  explicit TerminalPage(const TerminalStyle& style) : style_(style) {}

  const TerminalStyle& style() const { return style_; }
  const std::string& text() const { return text_; }

  /// An empty line, unless the page is empty or ends with one.
  void gap();

  /// Cells run together on one line.
  void line(const Row& cells);

  /// Wraps `body` to the page's width, hanging beside `lead`.
  void paragraph(const Cell& lead, const Cell& body);

  /// Keeps the lines of a log as they are, since a compiler's carets must stay under their words.
  void quote(std::string_view lines, int indent);

  /// Columns as wide as their contents. The widest give way, by wrapping, to fit the page.
  void table(const std::vector<Row>& rows, const std::vector<Align>& alignments, int indent);

 private:
  TerminalStyle style_;
  std::string text_;
};

std::string padded(std::string_view text, int width, Align align = Align::left);

}  // namespace clcompare
