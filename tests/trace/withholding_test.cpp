#include <doctest/doctest.h>

#include "clcompare/result/file.hpp"
#include "clcompare/trace/trace.hpp"

namespace clcompare {
namespace {

TEST_CASE("no wording of a message carries a program's data into a result") {
  for (const std::string text : {"31337", "got 31337", "31337 values: 1", "a\nb; 31337. c"}) {
    for (const Status status : {Status::wrong, Status::build_failed}) {
      const Case failed{.status = status,
                        .reason = text,
                        .may_be_reset = true,
                        .tolerance = text,
                        .trials = {{.status = status, .reason = text}},
                        .build_options = text,
                        .printed = text};
      Result result{.cases = {failed},
                    .experiments = {{.outcome = failed}},
                    .inspections = {{.faults = {{.example = text}}}}};
      withhold_program_data(result);
      CHECK(render_json(result).find("31337") == std::string::npos);
      CHECK(result.cases.front().status == status);
      CHECK(result.cases.front().may_be_reset);
    }
  }
}

}  // namespace
}  // namespace clcompare
