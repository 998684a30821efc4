#include "clcompare/core/embedded.hpp"
#include "clcompare/report/reports.hpp"
#include "report/page_data.hpp"

namespace clcompare {

const EmbeddedFiles& page_files();

namespace {

/// With no "<", no name in the JSON can end its script element or open a comment.
std::string inert(const std::string& json) {
  std::string text;
  for (const char letter : json) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace

/// Puts the file NAME in the place of each {{NAME}} in page.html.
std::string render_html(const std::vector<LabelledResult>& runs) {
  const std::string data = inert(page_data(runs));
  std::string_view rest = page_files().at("page.html");
  std::string page;
  for (auto open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const auto close = rest.find("}}", open);
    const auto name = rest.substr(open + 2, close - open - 2);
    page += rest.substr(0, open);
    page += name == "data" ? data : page_files().at(name);
    rest.remove_prefix(close + 2);
  }
  return page += rest;
}

}  // namespace clcompare
