// Which versions `compare` sets side by side, and at which sizes.

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "clcompare/plan/edits.hpp"
#include "plan/run/series.hpp"

namespace clcompare {
namespace {

bool names_a_kernel(const std::string& operand) { return lower_case(operand).ends_with(".cl"); }

std::vector<Version> versions_of_variants(const std::string& operand, const RunPlan& plan) {
  const Job& job = plan.jobs.front();
  std::vector<Version> versions;
  if (plan.variants.empty()) {
    for (const Variant& variant : job.variants)
      versions.push_back({variant.name, job, variant.name});
  } else {
    for (const std::string& name : variants_of(job, plan)) versions.push_back({name, job, name});
  }
  if (versions.size() > 1) return versions;
  throw InputError(fmt::format(
      "{0}, so there is nothing to compare it with. Name an edited copy of its kernel, as in "
      "`clcompare compare {1} new.cl`, or another job file",
      plan.variants.empty() ? operand + " has only one variant" : "--variant names only one",
      operand));
}

/// The file's name, with its folder if another operand has that name too. A result holds no more
/// of a path.
std::string label_of(const std::vector<std::string>& operands, const std::string& operand) {
  namespace fs = std::filesystem;
  const fs::path name = fs::path(operand).filename();
  const bool has_namesake = std::ranges::any_of(operands, [&](const fs::path& other) {
    return other != operand && other.filename() == name;
  });
  return has_namesake ? fs::weakly_canonical(fs::absolute(operand)).parent_path().filename() / name
                      : name;
}

/// A job with one variant leaves no choice. One with several must have the one that was named.
std::string variant_to_compare(const Job& job, RunPlan plan) {
  plan.jobs = {job};
  if (job.variants.size() > 1) check_variants(plan);
  return variants_of(job, plan).front();
}

std::vector<Version> versions_of_operands(const std::vector<std::string>& operands,
                                          const RunPlan& plan) {
  if (plan.variants.size() > 1) {
    throw InputError(
        "--variant: name one variant to compare these files in, or name one job alone to compare "
        "its variants");
  }
  std::vector<Version> versions;
  auto next_job = plan.jobs.begin();
  for (const std::string& operand : operands) {
    const bool is_kernel = names_a_kernel(operand);
    const Job& job = is_kernel ? plan.jobs.front() : *next_job++;
    const std::string variant = variant_to_compare(job, plan);
    const std::string name = label_of(operands, operand);
    std::string label = name;
    for (int copy = 2; std::ranges::count(versions, label, &Version::label) > 0; ++copy)
      label = fmt::format("{} ({})", name, copy);
    versions.push_back({label, is_kernel ? with_source(job, variant, operand) : job, variant});
  }
  return versions;
}

}  // namespace

ComparePlan plan_comparison(const std::vector<std::string>& operands, RunPlan settings) {
  if (operands.empty()) {
    throw InputError(
        "compare needs a job and what to compare it with, as in `clcompare compare job.toml "
        "new.cl`");
  }
  if (settings.precisions.size() > 1) throw InputError("--precision: compare takes f32 or f64");
  settings.jobs = {load_job(operands.front())};
  for (const std::string& operand : std::span(operands).subspan(1)) {
    if (!names_a_kernel(operand)) settings.jobs.push_back(load_job(operand));
  }
  const Job& first = settings.jobs.front();
  if (!settings.sizes) settings.sizes = SizeRequest{{first.size.default_size}};
  const PlannedSeries series = plan_series(settings).front();
  if (std::ranges::count(first.precisions, series.task.precision) == 0) {
    throw InputError(fmt::format("--precision: {} is defined in {} only", first.name,
                                 name_of(first.precisions.front())));
  }
  return {.versions = operands.size() == 1 ? versions_of_variants(operands.front(), settings)
                                           : versions_of_operands(operands, settings),
          .sizes = series.sizes,
          .precision = series.task.precision,
          .local = settings.local,
          .quick = settings.quick,
          .tune = settings.tune};
}

}  // namespace clcompare
