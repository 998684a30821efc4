#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "report/writers/writers.hpp"

namespace clcompare::report {

void prune_for_text(Document& document, bool detail) {
  const Depth deepest = detail ? Depth::detail : Depth::brief;
  for (Section& section : document.sections) {
    for (Card& card : section.cards) {
      std::erase_if(card.blocks, [&](const Block& block) {
        return std::max(card.depth, block.depth) > deepest ||
               std::holds_alternative<Chart>(block.content);
      });
    }
    std::erase_if(section.cards, [](const Card& card) { return card.blocks.empty(); });
  }
  std::erase_if(document.sections, [](const Section& section) { return section.cards.empty(); });
}

std::array<std::string, 5> draw_bar(std::vector<double> shares, int width) {
  constexpr std::array glyphs{"▓", "█", "░", "·"};
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (!(sum > 0)) return {};
  const bool is_cut = sum > 1.001;
  const long shortest = shares.size() == 1 ? 0 : 1;
  const long length = is_cut ? width - 1 : std::max(shortest, std::lround(width * sum));
  if (shares.size() == 1) shares = {0, sum, 0};
  std::array<std::string, 5> parts{"", "", "", "", is_cut ? "»" : ""};
  for (long cell = 0; cell < length; ++cell) {
    const auto largest = std::ranges::max_element(shares) - shares.begin();
    parts.at(largest) += glyphs.at(largest);
    shares[largest] -= sum / length;
  }
  return parts;
}

std::string heading_of(const RankedFinding& finding) {
  return fmt::format("{}. {}{}({}{}{})", finding.rank, finding.title,
                     finding.title.empty() ? "" : " ", finding.code,
                     finding.stake.empty() ? "" : ", ", finding.stake);
}

std::array<std::string, 5> columns_of(const ListedLine& line) {
  return {fmt::format("{:>4} ", line.share >= 0.005 ? format_share(line.share) : ""),
          fmt::format("{:<8}", draw_bar({line.share}, 8)[1]),
          fmt::format("{:>5} {} ", line.number, line.number.empty() ? ' ' : '|'), line.text,
          line.note.empty() ? "" : "   <- " + line.note};
}

}  // namespace clcompare::report
