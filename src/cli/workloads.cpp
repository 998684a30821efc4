#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "clcompare/job/job.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"

namespace clcompare {
namespace {

std::string describe(const Job& job) {
  std::vector<std::string> variants;
  std::vector<std::string> precisions;
  variants.reserve(job.variants.size());
  precisions.reserve(job.precisions.size());
  for (const auto& variant : job.variants) variants.push_back(variant.name);
  for (const auto precision : job.precisions) precisions.push_back(name_of(precision));
  return fmt::format(
      "{:<12} {}\n{:<12} n: {}; by default {} to {}\n{:<12} variants: {}; precision: {}\n",
      job.name, job.description, "", job.size.meaning,
      format_size(job.size.sweep_from.value_or(job.size.min)), format_size(job.size.default_size),
      "", join(variants), join(precisions));
}

int list_workloads(const Arguments& arguments) {
  if (!arguments.operands.empty()) throw InputError("workloads takes no operand");
  for (const auto& name : built_in_workloads()) print_result(describe(load_job(name)));
  return 0;
}

}  // namespace

Command workloads_command() {
  return {.name = "workloads",
          .summary = "Lists the built-in workloads, their variants and what n means.",
          .examples = {"clcompare workloads"},
          .run = list_workloads};
}

}  // namespace clcompare
