#include <algorithm>
#include <array>
#include <utility>

#include "clcompare/core/text.hpp"
#include "report/writers/writers.hpp"

namespace clcompare::report {
namespace {

constexpr int gutter = 2;
constexpr int shortest_bar = 6;
constexpr int longest_bar = 24;
constexpr int narrowest_text = 12;
constexpr int widest_figure = 24;

// Select Graphic Rendition codes.
constexpr std::array tone_codes{"", "1", "2", "32", "31", "33"};
constexpr std::array bar_codes{"34", "35", "36", "", ""};

struct Span {
  std::string text;
  const char* code = "";
};

Span toned(std::string text, Tone tone) {
  return {std::move(text), tone_codes.at(static_cast<int>(tone))};
}

std::string spaces(int count) { return std::string(std::max(count, 0), ' '); }

/// A column of a table, with the room that it would like and the least that it can do with.
struct Fitted {
  std::size_t place = 0;
  int width = 0;
  int least = 0;
};

int width_of_all(const std::vector<Fitted>& columns, int Fitted::*width) {
  int sum = -gutter;
  for (const Fitted& column : columns) sum += column.*width + gutter;
  return sum;
}

/// Extra figures give way first. What still has no room goes on in a table below, beside the first
/// column. Then the widest bars and texts shrink.
std::vector<std::vector<Fitted>> fit(const Table& table, int room) {
  std::vector<Fitted> all;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    int width = width_of(column.header);
    for (const Row& row : table.rows) width = std::max(width, width_of(row.cells[i].text));
    const int least = std::min(width, is_figure(column) || i == 0 ? widest_figure : narrowest_text);
    all.push_back(column.kind == Column::Kind::bar ? Fitted{i, longest_bar, shortest_bar}
                                                   : Fitted{i, std::min(width, room), least});
  }
  if (width_of_all(all, &Fitted::least) > room) {
    std::erase_if(all, [&](const Fitted& column) {
      return table.columns[column.place].kind == Column::Kind::extra_figure;
    });
  }
  std::vector<std::vector<Fitted>> parts(1);
  for (const Fitted& column : all) {
    if (width_of_all(parts.back(), &Fitted::least) + gutter + column.least > room)
      parts.push_back({all.front()});
    parts.back().push_back(column);
  }
  const auto spare = [&](const Fitted& column) {
    const bool is_bar = table.columns[column.place].kind == Column::Kind::bar;
    return (column.width - column.least) * (is_bar ? longest_bar : 1);
  };
  for (auto& part : parts) {
    while (width_of_all(part, &Fitted::width) > room)
      --std::ranges::max_element(part, {}, spare)->width;
  }
  return parts;
}

/// All text passes through printable(), so it may be a user's or a driver's.
class TerminalWriter {
 public:
  explicit TerminalWriter(const TerminalStyle& style) : style_(style) {}

  /// The next command comes last, where it stays on the screen.
  std::string write(const Document& document) {
    for (const Section& section : document.sections) {
      gap();
      if (&section != &document.sections.front()) wrapped({}, toned(section.title, Tone::strong));
      wrapped({}, toned(section.guide, Tone::faint));
      for (const Card& card : section.cards) {
        if (&card != &section.cards.front() || !section.guide.empty()) gap();
        wrapped({}, toned(card.title, Tone::strong));
        indent_ = &section == &document.sections.front() ? 0 : 2;
        for (const Block& block : card.blocks)
          std::visit([this](const auto& content) { print(content); }, block.content);
        indent_ = 0;
      }
    }
    for (const Command& command : commands_) {
      gap();
      wrapped({}, {command.step});
      if (!command.line.empty()) line({toned("  " + command.line, Tone::strong)});
    }
    return text_;
  }

 private:
  void gap() {
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
  }

  void line(const std::vector<Span>& spans) {
    text_ += spaces(indent_);
    for (const auto& [text, code] : spans) {
      const bool is_coloured = style_.colour && *code != '\0' && !trim(text).empty();
      text_ += is_coloured ? std::string("\x1b[") + code + "m" + printable(text) + "\x1b[0m"
                           : printable(text);
    }
    while (text_.ends_with(' ')) text_.pop_back();
    text_ += '\n';
  }

  /// The body hangs beside the lead.
  void wrapped(Span lead, const Span& body) {
    if (body.text.empty()) return;
    const int margin = width_of(lead.text);
    const int room = std::max(style_.columns - indent_ - margin, narrowest_text);
    for (const std::string& part : wrap(body.text, room))
      line({std::exchange(lead, {spaces(margin)}), {part, body.code}});
  }

  void print(const Paragraph& paragraph) {
    const Cell& lead = paragraph.lead;
    wrapped(toned(lead.text.empty() ? "" : lead.text + ": ", lead.tone),
            toned(paragraph.text, paragraph.tone));
  }

  void print(const Warning& warning) {
    wrapped(toned("! ", warning.tone), toned(warning.text, warning.tone));
  }

  void print(const Command& command) { commands_.push_back(command); }
  void print(const Chart& /*chart*/) {}

  void print(const Log& log) {
    for (std::string_view rest = log.text; !trim(rest).empty();) {
      const std::size_t end = std::min(rest.find('\n'), rest.size());
      std::string one(rest.substr(0, end));
      if (one.ends_with('\r')) one.pop_back();
      std::ranges::replace(one, '\t', ' ');
      line({toned("  | ", Tone::faint), {one}});
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }

  void print(const Listing& listing) {
    for (const ListedLine& listed : listing.lines) {
      const auto [share, bar, number, text, note] = columns_of(listed);
      const Tone tone = listed.is_named ? Tone::warning : Tone::plain;
      line({toned(share, tone),
            {bar, bar_codes[1]},
            toned(number, Tone::faint),
            toned(text, listed.number.empty() ? Tone::faint : tone),
            toned(note, listed.is_named ? Tone::warning : Tone::faint)});
    }
  }

  void print(const RankedFinding& finding) {
    if (finding.rank > 1) gap();
    wrapped({}, toned(heading_of(finding), finding.rank == 1 ? Tone::warning : Tone::strong));
    wrapped({"   "}, {finding.message});
    for (const std::string& quote : finding.quotes) line({toned("     " + quote, Tone::strong)});
    wrapped(toned("   Evidence  ", Tone::faint), {finding.evidence});
    wrapped(toned("   Change    ", Tone::faint), {finding.advice});
  }

  void print(const Table& table) {
    Row headers;
    for (const Column& column : table.columns)
      headers.cells.push_back({column.header, Tone::faint});
    for (const auto& part : fit(table, style_.columns - indent_)) {
      print_row(table, part, headers);
      for (const Row& row : table.rows) print_row(table, part, row);
    }
    wrapped({}, toned(join(table.notes, " "), Tone::faint));
  }

  void print_row(const Table& table, const std::vector<Fitted>& columns, const Row& row) {
    std::vector<std::vector<std::string>> wraps;
    std::size_t height = 1;
    for (const auto& [place, width, least] : columns) {
      wraps.push_back(wrap(place < row.repeats ? "" : row.cells[place].text, std::max(width, 1)));
      height = std::max(height, wraps.back().size());
    }
    for (std::size_t level = 0; level < height; ++level) {
      std::vector<Span> spans;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const Column& column = table.columns[columns[i].place];
        const std::string text = level < wraps[i].size() ? wraps[i][level] : "";
        int spare = columns[i].width - width_of(text);
        if (is_figure(column)) spans.push_back({spaces(std::exchange(spare, 0))});
        spans.push_back(toned(text, row.cells[columns[i].place].tone));
        if (column.kind == Column::Kind::bar && level == 0) {
          const auto parts = draw_bar(row.bar, columns[i].width);
          for (std::size_t part = 0; part < parts.size(); ++part) {
            spans.push_back({parts.at(part), bar_codes.at(part)});
            spare -= width_of(parts.at(part));
          }
        }
        spans.push_back({spaces(spare + gutter)});
      }
      line(spans);
    }
  }

  TerminalStyle style_;
  std::string text_;
  int indent_ = 0;
  std::vector<Command> commands_;
};

}  // namespace

std::string write_terminal(Document document, const TerminalStyle& style) {
  prune_for_text(document, style.detail);
  return TerminalWriter(style).write(document);
}

}  // namespace clcompare::report
