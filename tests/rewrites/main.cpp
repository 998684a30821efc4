// Reads a request for rewrites as JSON, asks a worker, and prints each with its edited files.

#include <iostream>
#include <string_view>

#include <nlohmann/json.hpp>

#include "clcompare/job/program.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/rewrite/rewrite.hpp"
#include "clcompare/worker/workers.hpp"

namespace {

using namespace clcompare;
using nlohmann::json;

RewriteRequest read_request(const json& given) {
  RewriteRequest request{
      .program = load_kernel_files(given.at("files"), ""),
      .edited_files = given.value("edited_files", std::map<std::string, std::string>{}),
      .kernel = given.at("kernel"),
      .device_type = given.value("device", "gpu") == "cpu" ? DeviceType::cpu : DeviceType::gpu,
      .local_memory_bytes = 32768,
      .global = given.value("global", std::vector<std::int64_t>{}),
      .local = given.value("local", std::vector<std::int64_t>{})};
  request.program.options += " " + given.value("options", "");
  for (const json& argument : given.value("arguments", json::array())) {
    ArgumentFacts& facts = request.arguments.emplace_back();
    if (argument.contains("fixed_value")) facts.fixed_value = argument["fixed_value"].get<long>();
    if (argument.contains("bytes")) facts.bytes = argument["bytes"].get<long>();
    facts.shares_buffer = argument.value("shares_buffer", false);
  }
  return request;
}

json describe(const Rewrite& rewrite, const RewriteRequest& request) {
  auto files = request.edited_files;
  std::map<std::string, std::string> edited;
  for (const Edit& edit : rewrite.edits) {
    std::string text =
        files.try_emplace(edit.file, text_of_file(request.program, edit.file)).first->second;
    std::erase(text, '\r');
    edited[edit.file] = apply_edits(text, edit.file, rewrite.edits);
  }
  return {{"kind", rewrite.kind},
          {"change", rewrite.change},
          {"conditions", rewrite.conditions},
          {"trades_accuracy", rewrite.trades_accuracy},
          {"file", rewrite.file},
          {"lines", rewrite.lines},
          {"files", edited},
          {"swaps_dimensions", rewrite.launch.swaps_dimensions},
          {"elements_per_item", rewrite.launch.elements_per_item}};
}

json answer(const json& given) {
  const RewriteRequest request = read_request(given);
  try {
    const Proposals proposals = Workers(60).propose_rewrites(request);
    enter_folder_of(request.program);
    json rewrites = json::array();
    for (const Rewrite& rewrite : proposals.rewrites)
      rewrites.push_back(describe(rewrite, request));
    return {{"rewrites", rewrites},
            {"depends_on_groups", proposals.traits.depends_on_groups},
            {"is_steered_by_rounding", proposals.traits.is_steered_by_rounding},
            {"names_non_finite_values", proposals.traits.names_non_finite_values}};
  } catch (const CaseFailure& failure) {
    return {{"failure", failure.what()}, {"is_skipped", failure.status == Status::skipped}};
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count > 1 && std::string_view(arguments[1]) == worker_argument) return serve_as_worker();
  std::cout << answer(json::parse(std::cin)).dump(1, ' ', false, json::error_handler_t::replace);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
