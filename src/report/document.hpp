#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "clcompare/core/enum_names.hpp"

// What a report says, whatever its format. All text is plain, and each writer must escape it.
// A device is named by its place in Document::devices.

namespace clcompare::report {

enum class Tone { plain, strong, faint, good, bad, warning };
constexpr auto spellings(Tone /*tag*/) {
  return std::array{"plain", "strong", "faint", "good", "bad", "warning"};
}

/// The terminal and Markdown show `detail` only with --detail. Only the page shows `chosen`: in
/// place of its section's `brief` cards, once the reader has chosen its workload.
enum class Depth { brief, detail, chosen };
constexpr auto spellings(Depth /*tag*/) { return std::array{"brief", "detail", "chosen"}; }

/// What a part of the report is about, for the page's choices. An empty field suits any choice.
struct Subject {
  std::string workload;
  std::vector<std::size_t> devices;
  std::string size;  ///< "16Mi". On a card, the size that the page starts with
};

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
  std::optional<std::size_t> device;  ///< that the text names
};

struct Column {
  /// An `extra_figure` is left out where there is no room. A `workload` leads to that workload.
  enum class Kind { text, workload, figure, extra_figure, bar };
  std::string header;
  Kind kind = Kind::figure;
  Subject subject;
};
constexpr auto spellings(Column::Kind /*tag*/) {
  return std::array{"text", "workload", "figure", "extra-figure", "bar"};
}

inline bool is_figure(const Column& column) {
  return column.kind == Column::Kind::figure || column.kind == Column::Kind::extra_figure;
}

struct Row {
  std::vector<Cell> cells;  ///< an empty one stands in the bar's column
  Subject subject;
  std::size_t repeats = 0;  ///< its first cells, that only repeat those of the row above

  /// One length, or those of the three phases and any rest, as shares of a full bar. Beyond that it
  /// is cut.
  std::vector<double> bar;
  std::vector<double> strip;  ///< the page draws this instead: shares of equal stretches of time
};

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::vector<std::string> notes;
};

struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
  Cell lead;  ///< what it speaks of, as in "gpu0: ..."
};

/// It goes with every table and chart that is taken from the page.
struct Warning {
  std::string text;
  Tone tone = Tone::warning;
};

/// Lines that must stay as they are, since a compiler's carets stand under their words.
struct Log {
  std::string text;
};

struct Command {
  std::string step;  ///< the sentence that leads to the command
  std::string line;  ///< empty where only the user knows it
};

struct ListedLine {
  std::string number;  ///< empty for a row that is no line: a file's name, or a gap
  std::string text;
  double share = 0;  ///< of the kernel's time
  std::string note;  ///< what that time goes to, or the findings that name the line
  bool is_named = false;
};

struct Listing {
  std::vector<ListedLine> lines;
};

struct RankedFinding {
  int rank = 1;
  std::string title;
  std::string code;
  std::string stake;
  std::string message;
  std::vector<std::string> quotes;
  std::string evidence;
  std::string advice;
};

/// Only the page draws it, from chart_data().
struct Chart {
  std::string name;
  std::string benchmark;  ///< its title, if the chart is about one
};

struct Block {
  std::variant<Paragraph, Warning, Log, Command, Table, Listing, RankedFinding, Chart> content;
  Depth depth = Depth::brief;
  Subject subject;
};

struct Card {
  std::string title;
  Subject subject;
  Depth depth = Depth::brief;
  std::vector<Block> blocks;
};

/// One whose cards hold nothing is not shown.
struct Section {
  std::string id;
  std::string title;
  std::string guide;  ///< how to read it
  std::vector<Card> cards;
};

struct NamedDevice {
  std::string label;  ///< "gpu0", or with several runs "node1/gpu0"
  std::string name;
  std::string description;  ///< a sentence, for a table or chart that must stand alone
  std::string origin;       ///< another, on its run
};

struct Document {
  std::string title;
  std::vector<NamedDevice> devices;
  std::vector<Section> sections;  ///< the answer first
};

}  // namespace clcompare::report
