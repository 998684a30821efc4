#include "report/terminal_page.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

constexpr int gutter = 2;
constexpr int narrowest_column = 8;

/// Select Graphic Rendition codes, in the order of Ink.
constexpr std::array ink_codes{"", "1", "2", "32", "31", "33", "34", "35", "36"};

std::vector<int> fitted_widths(const std::vector<Row>& rows, std::size_t columns, int room) {
  std::vector<int> widths(columns);
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(room, width_of(row[i].text)));
    }
  }
  room -= gutter * static_cast<int>(columns - 1);
  while (std::accumulate(widths.begin(), widths.end(), 0) > room) {
    int& widest = *std::max_element(widths.rbegin(), widths.rend());
    if (widest <= narrowest_column) break;
    --widest;
  }
  return widths;
}

}  // namespace

std::string padded(std::string_view text, int width, Align align) {
  const std::string spaces(std::max(0, width - width_of(text)), ' ');
  return align == Align::left ? std::string(text) + spaces : spaces + std::string(text);
}

void TerminalPage::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void TerminalPage::line(const Row& cells) {
  for (const Cell& cell : cells) {
    const bool is_inked = style_.colour && cell.ink != Ink::plain && !trim(cell.text).empty();
    if (is_inked) text_ += std::string("\x1b[") + ink_codes.at(static_cast<int>(cell.ink)) + "m";
    text_ += printable(cell.text);
    if (is_inked) text_ += "\x1b[0m";
  }
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
}

void TerminalPage::paragraph(const Cell& lead, const Cell& body) {
  const int indent = width_of(lead.text);
  Cell margin = lead;
  for (const std::string& part :
       wrap(body.text, std::max(style_.columns - indent, narrowest_column))) {
    line({margin, {part, body.ink}});
    margin = {std::string(indent, ' ')};
  }
}

void TerminalPage::quote(std::string_view lines, int indent) {
  while (!trim(lines).empty()) {
    const std::size_t end = std::min(lines.find('\n'), lines.size());
    std::string one(lines.substr(0, end));
    if (one.ends_with('\r')) one.pop_back();
    std::ranges::replace(one, '\t', ' ');
    line({{std::string(indent, ' ') + "| ", Ink::faint}, {one}});
    lines.remove_prefix(std::min(end + 1, lines.size()));
  }
}

void TerminalPage::table(const std::vector<Row>& rows, const std::vector<Align>& alignments,
                         int indent) {
  const auto widths = fitted_widths(rows, alignments.size(), style_.columns - indent);
  for (const Row& row : rows) {
    std::vector<std::vector<std::string>> parts;
    std::size_t height = 1;
    for (std::size_t i = 0; i < row.size(); ++i) {
      parts.push_back(wrap(row[i].text, std::max(widths[i], 1)));
      height = std::max(height, parts.back().size());
    }
    for (std::size_t level = 0; level < height; ++level) {
      Row cells;
      for (std::size_t i = 0; i < row.size(); ++i) {
        const std::string part = level < parts[i].size() ? parts[i][level] : "";
        const bool ends_line = i + 1 == row.size() && alignments[i] == Align::left;
        cells.push_back({std::string(i == 0 ? indent : gutter, ' ')});
        cells.push_back({ends_line ? part : padded(part, widths[i], alignments[i]), row[i].ink});
      }
      line(cells);
    }
  }
}

}  // namespace clcompare
