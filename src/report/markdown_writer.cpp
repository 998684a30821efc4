#include "report/markdown_writer.hpp"

#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

std::string escaped(std::string_view plain) {
  const std::string text = printable(trim(plain));
  std::string markdown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_markup = std::string_view("\\`*_[]|~$#@").find(text[i]) != std::string_view::npos;
    if (is_markup || text.compare(i, 3, "://") == 0) markdown += '\\';
    switch (text[i]) {
      case '<':
        markdown += "&lt;";
        break;
      case '>':
        markdown += "&gt;";
        break;
      case '&':
        markdown += "&amp;";
        break;
      default:
        markdown += text[i];
    }
  }
  return markdown;
}

/// At the start of a line, "-", "+" and "1." would open a list as well.
std::string escaped_line(std::string_view plain) {
  std::string line = escaped(plain);
  const auto mark = line.find_first_not_of("0123456789");
  if (mark != std::string::npos && line.find_first_of(mark == 0 ? "-+=" : ".)") == mark) {
    line.insert(mark, 1, '\\');
  }
  return line;
}

}  // namespace

void MarkdownWriter::heading(int level, std::string_view title) {
  begin_block();
  text_ += std::string(level, '#') + " " + escaped(title) + "\n";
}

void MarkdownWriter::paragraph(std::string_view text) {
  begin_block();
  text_ += escaped_line(text) + "\n";
}

void MarkdownWriter::bullets(const std::vector<std::string>& items) {
  if (items.empty()) return;
  begin_block();
  for (const auto& item : items) text_ += "- " + escaped_line(item) + "\n";
}

void MarkdownWriter::code(const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  // Only a longer run of backticks can end the block.
  std::string fence = "```";
  const std::string body = printable_lines(join(lines, "\n"));
  while (body.find(fence) != std::string::npos) fence += fence;
  begin_block();
  text_ += fence + "\n" + body + "\n" + fence + "\n";
}

void MarkdownWriter::table(const Cells& headers, const std::vector<Cells>& rows) {
  if (rows.empty()) return;
  begin_block();
  table_row(headers);
  table_row(Cells(headers.size(), "---"));
  for (const auto& row : rows) table_row(row);
}

void MarkdownWriter::begin_block() {
  if (!text_.empty()) text_ += "\n";
}

void MarkdownWriter::table_row(const Cells& cells) {
  for (const auto& cell : cells) text_ += "| " + escaped(cell) + " ";
  text_ += "|\n";
}

}  // namespace clcompare
