#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clcompare/core/text.hpp"
#include "report/writers/writers.hpp"

namespace clcompare::report {
namespace {

/// The length of a name or a command in backticks, if it holds nothing that could act as markup.
std::size_t code_span_at(const std::string& text, std::size_t start) {
  if (text[start] != '`') return 0;
  const auto end = std::find_if_not(text.begin() + start + 1, text.end(), [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_ ./=,-").find(letter) != std::string_view::npos;
  });
  const std::size_t length = end - text.begin() - start + 1;
  const bool is_apart =
      !text.substr(0, start).ends_with('`') && text.compare(start + length - 1, 2, "``") != 0;
  return length > 2 && end != text.end() && *end == '`' && is_apart ? length : 0;
}

std::string escaped(std::string_view plain) {
  const std::string text = printable(trim(plain));
  std::string markdown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const std::size_t length = code_span_at(text, i)) {
      markdown += text.substr(i, length);
      i += length - 1;
      continue;
    }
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

// Each of these ends with an empty line, or is empty.

std::string markdown_line(std::string_view text, const std::string& mark = "") {
  return text.empty() ? "" : mark + escaped_line(text) + "\n\n";
}

std::string markdown_code(const std::string& text) {
  if (text.empty()) return "";
  // Only a longer run of backticks can end the block.
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += fence;
  return fmt::format("{0}\n{1}\n{0}\n\n", fence,
                     printable_lines(text.substr(0, text.find_last_not_of("\r\n") + 1)));
}

std::string markdown_of(const Paragraph& paragraph) {
  if (paragraph.lead.text.empty()) return markdown_line(paragraph.text);
  return markdown_line(paragraph.lead.text + ": " + paragraph.text, "- ");
}

std::string markdown_of(const Warning& warning) { return markdown_line("Note: " + warning.text); }
std::string markdown_of(const Log& log) { return markdown_code(log.text); }
std::string markdown_of(const Chart& /*chart*/) { return ""; }

std::string markdown_of(const Command& command) {
  return markdown_line(command.step) + markdown_code(printable(command.line));
}

std::string markdown_of(const Table& table) {
  std::string text = "|";
  std::string rule = "|";
  for (const Column& column : table.columns) {
    text += " " + escaped(column.header) + " |";
    rule += is_figure(column) ? " --: |" : " --- |";
  }
  text += "\n" + rule + "\n";
  for (const Row& row : table.rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      text += fmt::format("| {} ", table.columns[i].kind == Column::Kind::bar
                                       ? fmt::to_string(fmt::join(draw_bar(row.bar, 12), ""))
                                       : escaped(row.cells[i].text));
    }
    text += "|\n";
  }
  return text + "\n" + markdown_line(join(table.notes, " "));
}

std::string markdown_of(const Listing& listing) {
  std::string text;
  for (const ListedLine& line : listing.lines)
    text += fmt::format("{}\n", fmt::join(columns_of(line), ""));
  return markdown_code(text);
}

std::string markdown_of(const RankedFinding& finding) {
  return "**" + escaped(heading_of(finding)) + "**\n\n" + markdown_line(finding.message) +
         markdown_code(join(finding.quotes, "\n")) +
         markdown_line(finding.evidence, "- Evidence: ") +
         markdown_line(finding.advice, "- Change: ");
}

}  // namespace

std::string write_markdown(Document document, bool detail) {
  prune_for_text(document, detail);
  std::string text = markdown_line("clcompare: " + document.title, "## ");
  for (const Section& section : document.sections) {
    if (&section != &document.sections.front()) text += markdown_line(section.title, "### ");
    text += markdown_line(section.guide);
    for (const Card& card : section.cards) {
      text += markdown_line(card.title, "#### ");
      for (const Block& block : card.blocks)
        text += std::visit([](const auto& content) { return markdown_of(content); }, block.content);
    }
  }
  text.pop_back();
  return text;
}

}  // namespace clcompare::report
