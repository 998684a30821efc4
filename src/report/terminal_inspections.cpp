#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "report/inspection_text.hpp"
#include "report/terminal_parts.hpp"

namespace clcompare {
namespace {

constexpr int bar_columns = 8;

std::string share_bar(double share) {
  std::string bar;
  for (int column = 0; column < std::lround(share * bar_columns); ++column) bar += "█";
  return padded(bar, bar_columns);
}

void print_listing(TerminalPage& page, const Listing& listing) {
  page.gap();
  page.paragraph({}, {listing.title, Ink::bold});
  for (const ListedLine& line : listing.lines) {
    const Ink ink = line.is_named ? Ink::warning : Ink::plain;
    page.line(
        {{padded(line.share >= 0.005 ? format_share(line.share) : "", 6, Align::right) + " ", ink},
         {share_bar(line.share), Ink::kernel},
         {padded(line.number, 5, Align::right) + (line.number.empty() ? "   " : " | "), Ink::faint},
         {line.text, line.number.empty() ? Ink::faint : ink},
         {line.note.empty() ? "" : "   <- " + line.note,
          line.is_named ? Ink::warning : Ink::faint}});
  }
  page.paragraph({"  "}, {join(listing.notes, " "), Ink::faint});
}

}  // namespace

void print_inspections(TerminalPage& page, const ResultIndex& index) {
  const Result& result = index.result();
  for (const Inspection& inspection : result.inspections)
    print_listing(page, listing_of(index, inspection));
  if (!result.findings.empty()) print_findings(page, index);
  page.gap();
  page.paragraph({}, {inspection_model(result), Ink::faint});
}

}  // namespace clcompare
