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
