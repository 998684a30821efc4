#include "clcompare/result/finding_codes.hpp"

namespace clcompare {
namespace {

struct CodeRow {
  const char* spelling = "";
  const char* title = "";
  FindingTrait traits = FindingTrait::none;
};

constexpr FindingTrait operator|(FindingTrait one, FindingTrait other) {
  return static_cast<FindingTrait>(static_cast<int>(one) | static_cast<int>(other));
}

CodeRow row_of(const OpenEnum<FindingCode>& code) {
  using enum FindingTrait;
  static constexpr std::array rows{
#define CODE(name, spelling, title, traits, rules) CodeRow{spelling, title, traits},
#include "clcompare/result/finding_codes.def"
#undef CODE
  };
  for (const CodeRow& row : rows) {
    if (code.name() == row.spelling) return row;
  }
  return {};
}

}  // namespace

bool has_trait(const OpenEnum<FindingCode>& code, FindingTrait trait) {
  const FindingTrait traits = row_of(code).traits;
  return (traits | trait) == traits;
}

std::string title_of(const OpenEnum<FindingCode>& code) { return row_of(code).title; }

}  // namespace clcompare
