#include "clcompare/result/file.hpp"

#include <doctest/doctest.h>

#include "clcompare/core/files.hpp"

namespace clcompare {
namespace {

const std::string minimal = R"({"format": 1, "comment": {"by": ["a user"]},
"devices": [{"id": "gpu0", "name": "A \"[GPU", "type": "gpu", "roofs": {"launch_s": null}},
            {"id": "native", "type": "native"}],
"cases": [
 {"workload": "w", "variant": "tuned", "device": "gpu0", "size": 1e6, "status": "ok",
  "kernel": {"median_s": 2}, "total": {"median_s": 3.5, "low_s": 3, "high_s": 4}},
 {"workload": "w", "variant": "tuned", "device": "native", "size": 7, "status": "wrong",
  "kernel": {"median_s": 1}}]})";

Result load_text(const std::string& text) {
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / "r.json", text);
  return load_result(folder.path() / "r.json");
}

void check_refused(const std::string& text, const std::string& cause) {
  std::string message = "accepted";
  try {
    load_text(text);
  } catch (const InputError& error) {
    message = error.what();
  }
  INFO(message);
  INFO(cause);
  CHECK(message.find(cause) != std::string::npos);
  CHECK(message.find("r.json: ") != std::string::npos);
}

std::string edited(const std::string& from, const std::string& to) {
  return std::string(minimal).replace(minimal.find(from), from.size(), to);
}

TEST_CASE("a trimmed file is read, and a case that is not ok keeps no time") {
  const auto result = load_text("\xEF\xBB\xBF" + minimal + "\r\n");
  CHECK(result.complete);
  CHECK(result.devices.at(1).name == "native");
  CHECK(result.cases.at(0).key.size == 1'000'000);
  CHECK(result.cases.at(0).check == Check::unchecked);
  CHECK(result.cases.at(0).kernel->high_s == 2);
  CHECK(result.cases.at(0).total->high_s == 4);
  CHECK(result.cases.at(1).key.transfer == Transfer::none);
  CHECK_FALSE(result.cases.at(1).kernel);
}

TEST_CASE("what is written is read back") {
  auto result = load_text(minimal);
  result.complete = false;
  result.devices[0].roofs.transfers = {{4096, 1e-5, 2e-5}};
  result.cases[0].key.size = INT64_MAX;
  result.cases[0].tuning = {{"TILE", "16"}};
  result.cases[0].kernel->samples_s = {0.1, 1.0 / 3};
  result.experiments.push_back({.subject = result.cases[0].key, .outcome = result.cases[0]});
  result.findings.push_back({.key = result.cases[0].key, .code = FindingCode::too_small});
  const auto text = render_json(result);
  const auto again = load_text(text);
  CHECK(render_json(again) == text);
  CHECK(again.cases[0].key == result.cases[0].key);
  CHECK(again.experiments.at(0).outcome.kernel->samples_s.at(1) == 1.0 / 3);
  CHECK(text.find(R"("code":"too-small","gain":null)") != std::string::npos);
  CHECK(text.find("kernel_device") == std::string::npos);
}

TEST_CASE("the kind and the jobs are read back, and no file holds a typed path") {
  auto result = load_text(minimal);
  result.kind = ResultKind::compare;
  result.jobs = {{"w", "a.toml", "/home/someone/a.toml"}, {"w", "../b.toml", "../b.toml", "b"}};
  CHECK(render_json(result).find("someone") == std::string::npos);
  const auto read = load_text(render_json(result));
  CHECK(read.kind == ResultKind::compare);
  CHECK(job_file_of(read, "w")->typed == "a.toml");
  CHECK(job_file_of(read, "w", "tuned")->typed == "a.toml");
  CHECK(job_file_of(read, "w", "b")->typed == "../b.toml");
  CHECK(job_file_of(read, "other") == nullptr);
}

TEST_CASE("an older file gets its kind and its jobs") {
  const std::map<std::string, std::pair<ResultKind, std::string>> expected{
      {"compare", {ResultKind::compare, "capture/light/job.toml"}},
      {"explain-program", {ResultKind::explain, "c2/light/job.toml"}},
      {"inspect", {ResultKind::inspect, "capture/light/job.toml"}},
      {"predict", {ResultKind::predict, "capture/light/job.toml"}},
      {"roofs", {ResultKind::roofs, ""}},
      {"trace", {ResultKind::trace, "capture/light/job.toml"}}};
  for (const auto& entry : expected) {
    const Result result = load_result("tests/fixtures/release-2/results/" + entry.first + ".json");
    const JobFile* job = job_file_of(result, "light");
    CHECK(result.kind == entry.second.first);
    CHECK((job == nullptr ? "" : job->typed) == entry.second.second);
  }
  const Result suite = load_result("tests/fixtures/release-1/results/two-cores.json");
  CHECK(suite.kind == ResultKind::run);
  CHECK(suite.jobs.empty());
}

TEST_CASE("an older file's job is not guessed among several") {
  const auto jobs_after = [](const std::string& words) {
    return load_text(edited(R"("comment")", R"("tool": {"command_line": [)" + words + R"(]}, "c")"))
        .jobs;
  };
  CHECK(jobs_after(R"("a/job.toml", "b/job.toml")").empty());
  CHECK(jobs_after(R"("a/job.toml", "b/w.toml")").at(0).file == "b/w.toml");
  CHECK(jobs_after(R"("W", "a/job.toml")").empty());
}

TEST_CASE("a later release's kind is read") {
  CHECK(load_text(edited(R"("comment")", R"("kind": "new", "c")")).kind == ResultKind::run);
}

TEST_CASE("a path is stored as typed, and never as an absolute one") {
  CHECK(storable_path("../a/./job.toml") == "../a/./job.toml");
  CHECK(storable_path(std::filesystem::current_path() / "a/job.toml") == "a/job.toml");
  CHECK(storable_path(std::filesystem::current_path() / "../a/job.toml") == "job.toml");
  CHECK(storable_path("/home/someone/jobs/") == "jobs");
}

TEST_CASE("a finding code has its title and traits, and a later release's has none") {
  CHECK(name_of(FindingCode::data_race) == "data-race");
  CHECK(title_of(FindingCode::too_small) == "The job is too small");
  CHECK(has_trait(FindingCode::data_race, FindingTrait::is_error));
  CHECK(has_trait(FindingCode::data_race, FindingTrait::of_kernel));
  CHECK_FALSE(has_trait(FindingCode::data_race, FindingTrait::of_program));
  const OpenEnum<FindingCode> later("new-cause");
  CHECK(title_of(later).empty());
  CHECK_FALSE(has_trait(later, FindingTrait::is_error));
}

TEST_CASE("bytes that are not UTF-8 are replaced") {
  Result result;
  result.devices.push_back({.id = "gpu0", .name = "caf\xE9 GPU"});
  CHECK(load_text(render_json(result)).devices.at(0).name == "caf\uFFFD GPU");
}

TEST_CASE("a file cut anywhere is called truncated") {
  for (std::size_t length = 0; length < minimal.size(); ++length) {
    check_refused(minimal.substr(0, length), "truncated");
    check_refused(minimal.substr(0, length) + "\n", "truncated");
  }
}

TEST_CASE("a foreign, newer or inconsistent file is refused by name") {
  check_refused("workload,variant\n", "not a clcompare result");
  check_refused(R"({"benchmarks": []})", "not a clcompare result");
  check_refused(R"({"format": 1, "changes": []})", "not a clcompare result");
  check_refused(R"({"format": 2})", "newer format (2)");
  check_refused("{\"a\":" + std::string(100'000, '['), "too deep");
  check_refused(edited("\"cases\":", "cases:"), "not valid JSON at line 4");
  check_refused(edited("1e6", "1e999"), "too large");
  check_refused(edited("1e6", "1e30"), "cases[0].size is too large");
  check_refused(edited("1e6", "1.5"), "cases[0].size must be a whole number");
  check_refused(edited("3.5", "-1"), "cases[0].total.median_s must not be negative");
  check_refused(edited("3.5", "\"fast\""), "must be a number");
  check_refused(edited("3.5", "0"), "cases[0] is ok but has no total time");
  check_refused(edited("\"wrong\"", "\"wrng\""), "did you mean \"wrong\"");
  check_refused(edited("\"size\": 7,", ""), "cases[1].size is missing");
  check_refused(edited("\"gpu0\"", "\"gpu1\""), "cases[0] names the device \"gpu0\"");
  check_refused(edited("\"native\"", "\"gpu0\""), "two devices");
  check_refused(edited("\"native\", \"size\": 7", "\"gpu0\", \"size\": 1e6"), "repeats");
  check_refused(edited("\"launch_s\": null", "\"f32_flops_per_s\": 0"), "roof of 0");
}

}  // namespace
}  // namespace clcompare
