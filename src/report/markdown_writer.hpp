#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clcompare {

/// Builds GitHub-flavoured Markdown from plain text, all of which it escapes.
class MarkdownWriter {
 public:
  using Cells = std::vector<std::string>;

  void heading(int level, std::string_view title);
  void paragraph(std::string_view text);

  // These write nothing for an empty list.
  void bullets(const std::vector<std::string>& items);
  void code(const std::vector<std::string>& lines);
  void table(const Cells& headers, const std::vector<Cells>& rows);

  const std::string& text() const { return text_; }

 private:
  void begin_block();
  void table_row(const Cells& cells);

  std::string text_;
};

}  // namespace clcompare
