#pragma once

#include <array>
#include <string>

#include "clcompare/report/reports.hpp"
#include "report/document.hpp"

namespace clcompare::report {

std::string write_terminal(Document document, const TerminalStyle& style);
std::string write_markdown(Document document, bool detail);
/// `charts` is JSON.
std::string write_page(const Document& document, const std::string& charts);

// What the terminal and Markdown share.

/// Leaves out the charts, what is deeper than asked for, and all that is then empty.
void prune_for_text(Document& document, bool detail);

/// The glyphs of a bar's three phases and the rest, and the mark of a cut. One length counts as the
/// kernel's.
std::array<std::string, 5> draw_bar(std::vector<double> shares, int width);

/// "1. Copying takes longer than computing (transfer-bound, about 2 ms at stake)"
std::string heading_of(const RankedFinding& finding);

/// The share, the bar, the number, the text and the note, each with the spaces after it.
std::array<std::string, 5> columns_of(const ListedLine& line);

}  // namespace clcompare::report
