#include "clcompare/core/embedded.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/result/json.hpp"
#include "report/writers/writers.hpp"

namespace clcompare {
const EmbeddedFiles& page_files();
}

namespace clcompare::report {

// page/blocks.js draws these under the same names.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Subject, workload, devices, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cell, text, tone, device)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Column, header, kind, subject)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, cells, subject, repeats, bar, strip)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Table, columns, rows, notes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Paragraph, text, tone, lead)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Warning, text, tone)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Log, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Command, step, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListedLine, number, text, share, note, is_named)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Listing, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankedFinding, rank, title, code, stake, message, quotes,
                                   evidence, advice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Chart, name, benchmark)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedDevice, label, name, description, origin)

void to_json(Json& json, const Block& block) {
  constexpr std::array kinds{"paragraph", "warning", "log",     "command",
                             "table",     "listing", "finding", "chart"};
  static_assert(kinds.size() == std::variant_size_v<decltype(block.content)>);
  std::visit([&](const auto& content) { json = content; }, block.content);
  json.update({{"kind", kinds.at(block.content.index())},
               {"depth", block.depth},
               {"subject", block.subject}});
}

void to_json(Json& json, const Card& card) {
  json = {{"title", card.title},
          {"subject", card.subject},
          {"depth", card.depth},
          {"blocks", card.blocks}};
}

void to_json(Json& json, const Section& section) {
  json = {{"id", section.id},
          {"title", section.title},
          {"guide", section.guide},
          {"cards", section.cards}};
}

namespace {

/// A browser would hide control characters, so they are spelt out, as on the terminal.
void make_printable(Json& json) {
  if (json.is_string()) json = printable_lines(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (auto& part : json) make_printable(part);
}

/// With no "<", no name in the JSON can end its script element or open a comment.
std::string inert(const std::string& json) {
  std::string text;
  for (const char letter : json) text += letter == '<' ? "\\u003c" : std::string(1, letter);
  return text;
}

}  // namespace

/// Puts the file NAME in the place of each {{NAME}} in page.html.
std::string write_page(const Document& document, const std::string& charts) {
  Json data{{"title", document.title},
            {"devices", document.devices},
            {"sections", document.sections},
            {"charts", Json::parse(charts)}};
  make_printable(data);
  std::string_view rest = page_files().at("page.html");
  std::string page;
  for (auto open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const auto close = rest.find("}}", open);
    const auto name = rest.substr(open + 2, close - open - 2);
    page += rest.substr(0, open);
    page += name == "data" ? inert(dump(data)) : std::string(page_files().at(name));
    rest.remove_prefix(close + 2);
  }
  return page += rest;
}

}  // namespace clcompare::report
