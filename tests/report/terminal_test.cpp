#include <doctest/doctest.h>

#include "analysis/made_up.hpp"
#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/report/reports.hpp"
#include "report/run.hpp"

using namespace clcompare;
using namespace clcompare::made_up;

namespace {

Result sweep() { return streaming_sweep({10, 1000, 100'000, 1'000'000, 100'000'000}); }

std::string render(Result result, const TerminalStyle& style = {}) {
  result.findings = find_causes(result);
  return render_terminal({{"one", result}}, style);
}

report::Answer answer_of(const Result& result) {
  const std::vector<LabelledResult> runs{{"one", result}};
  return report::compose(runs, /*is_private=*/true).runs.front().answer;
}

std::string answer_to(const Result& result) { return answer_of(result).headline; }

std::size_t count_of(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE("a sweep shows its largest size, and ends with the next command") {
  const std::string text = render(sweep());
  CHECK(count_of(text, "vs native") == 1);
  CHECK(contains(text, "▓▓▓▓░░"));
  CHECK(contains(text, "5.1x slower"));
  CHECK(contains(answer_to(sweep()), "Plain CPU code is 5.1x faster at n = 100M"));
  CHECK(contains(answer_to(sweep()), "With the data already there, the GPU wins"));
  CHECK(contains(split(std::string(trim(text)), '\n').back(), "clcompare explain"));
  CHECK(count_of(render(sweep(), {.detail = true}), "vs native") == 5);
}

TEST_CASE("the next command keeps the settings that were chosen") {
  Result result = streaming_sweep({4 * mebi});
  CHECK_FALSE(contains(answer_of(result).next.line, "--size"));
  result.tool.command_line = {"clcompare", "--size=4194304", "--transfer", "pinned"};
  CHECK(answer_of(result).next.line.ends_with(" --size 4Mi --transfer pinned"));
}

TEST_CASE("no line passes the page's width, and foreign text stays text") {
  Result result = sweep();
  const std::string hostile = "\x1b[2Jé" + std::string(150, 'x');
  result.devices[0].name = result.machine.cpu = hostile;
  for (Case& measured : result.cases) measured.key.workload = hostile;
  result.cases[0] = {.key = result.cases[0].key, .status = Status::wrong, .reason = hostile};
  result.cases[2].printed = "\x1b]0;title\a";
  for (const bool in_full : {false, true}) {
    result.kind = in_full ? ResultKind::explain : ResultKind::run;
    const std::string text = render(result, {.detail = in_full});
    CHECK_FALSE(contains(text, "\x1b"));
    for (const std::string& line : split(text, '\n')) {
      const bool is_command_to_copy = line.starts_with("clcompare explain ");
      CHECK_MESSAGE((width_of(line) <= 100 || is_command_to_copy), line);
    }
  }
  CHECK(contains(render(result, {.colour = true}), "\x1b[1m"));
}

TEST_CASE("failures are grouped, get no time, and show their log once") {
  Result result = sweep();
  result.devices.push_back(opencl_cpu());
  for (Case& measured : result.cases) {
    if (measured.key.device == native_id) measured.key.device = "cpu0";
    measured = {
        .key = measured.key, .status = Status::build_failed, .reason = "no\njob.cl:3: error"};
    measured.key.transfer = Transfer::pinned;
  }
  const std::string text = render(result);
  CHECK(count_of(text, "build-failed at 5 sizes") == 2);
  CHECK(count_of(text, "job.cl:3: error") == 1);
  CHECK(contains(text, "10 cases failed"));
  CHECK_FALSE(contains(text, " wins"));
  CHECK_FALSE(contains(text, "clcompare explain"));
  CHECK_FALSE(contains(text, "█"));
}

TEST_CASE("what weakens a result is said") {
  Result result = streaming_sweep({1'000'000});
  result.complete = false;
  Case& measured = result.cases[0];
  measured.check = Check::unchecked;
  measured.zero_copy = true;
  measured.trials = {{{{"GROUP", "96"}}, Status::wrong, "sum[0] is 2, not 3"}};
  result.cases[1].build_options = "cc -O3";
  const std::string text = render(result);
  for (const char* part :
       {"incomplete", "is unchecked", "zero-copy", "GROUP=96 was rejected", "cc -O3"}) {
    CHECK_MESSAGE(contains(text, part), part);
  }
}

TEST_CASE("an implausible time gets no bar and no ratio") {
  Result result = streaming_sweep({4 * mebi});
  result.cases[0].kernel = result.cases[0].total = timing(31e-9);
  const std::string text = render(result);
  CHECK(contains(text, "implausible-timing"));
  CHECK_FALSE(contains(text, "x faster"));
}

TEST_CASE("an implausible replay of a captured kernel is said in a whole sentence") {
  Result result = streaming_sweep({4 * mebi});
  result.cases[0].kernel = result.cases[0].total = timing(31e-9);
  result.trace = {
      .wall_s = 1,
      .kernels = {{.name = result.cases[0].key.workload, .device = "gpu0", .job = "job.toml"}}};
  CHECK(contains(render(result, {.columns = 1000}), "takes a time that cannot be true on gpu0"));
}

TEST_CASE("machines stand side by side at a size that all of them ran") {
  const Result small = streaming_sweep({1000, 1'000'000});
  const std::string text = render_terminal({{"big", sweep()}, {"small", small}}, {});
  const std::string table = text.substr(text.find("Side by side"));
  CHECK(contains(table, " 1M "));
  CHECK(count_of(table.substr(0, table.find("Roofs")), "small") == 2);
}

TEST_CASE("medians far apart are no tie, even if their samples overlap") {
  Result result{.devices = {gpu(), host()},
                .cases = {plain_case("gpu0", 1000, 1), plain_case(native_id, 1000, 4)}};
  result.cases[1].kernel = result.cases[1].total = timing(4, 0.8);
  const std::string text = render(result);
  CHECK(contains(answer_to(result), "scatter"));
  CHECK_FALSE(contains(text, "level"));
}

TEST_CASE("a failure beyond the sizes that won is in the answer") {
  Result result = sweep();
  result.cases[8].status = Status::wrong;
  CHECK_MESSAGE(contains(answer_to(result), "fails at n = 100M (wrong)"), answer_to(result));
}
