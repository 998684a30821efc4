#include "plan/bench/early_builds.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "plan/bench/requests.hpp"

namespace clcompare {
namespace {

/// Beyond this, making the data takes longer than the compiling that it would bring forward.
constexpr std::size_t largest_early_run_bytes = 32 * mebi;

std::string program_key(const Device& device, const Program& program) {
  std::string key = fmt::format("{} {} {}", device.id, program.hash, program.options);
  for (const auto& [name, value] : program.macros) key += fmt::format(" {}={}", name, value);
  return key;
}

/// Notes what PoCL compiles a kernel anew for: each work-group size, which it chooses by the range
/// where none is given, and whether the range is wide. Gives whether any of that is new.
bool add_shapes(const Instance& instance, std::set<std::string>& shapes) {
  constexpr std::int64_t least_wide_range = 65535;
  const std::size_t known = shapes.size();
  for (const Dispatch& dispatch : instance.dispatches) {
    shapes.insert(
        fmt::format("{} {} {}", instance.launches[dispatch.launch].kernel,
                    format_range(dispatch.local.empty() ? dispatch.global : dispatch.local),
                    std::ranges::max(dispatch.global) >= least_wide_range));
  }
  return shapes.size() > known;
}

}  // namespace

void EarlyBuildList::add(const Job& job, const Device& device, const Task& task,
                         std::size_t candidate) {
  Request request = trial_request(job, device, task, candidate);
  request.transfer = Transfer::pageable;
  Request first = request;
  first.choice.n = std::min(task.size, job.size.sweep_from.value_or(job.size.default_size));
  const Instance smallest = instantiate(job, first.choice);
  const Program& program = smallest.programs.front();
  Entry& entry = by_program_[program_key(device, program)];
  entry.source_bytes = program.source.size();
  EarlyBuild& build = entry.build;
  build.device = device.id;
  const bool is_known = std::ranges::any_of(build.first_runs, [&](const Request& other) {
    return other.job == first.job && other.choice.variant == first.choice.variant &&
           other.choice.candidate == candidate;
  });
  if (!is_known) build.first_runs.push_back(first);
  add_shapes(smallest, entry.shapes);

  if (device.type != DeviceType::cpu || task.size == first.choice.n) return;
  const Instance instance = instantiate(job, request.choice);
  const bool is_same_program =
      program_key(device, instance.programs.front()) == program_key(device, program);
  if (!is_same_program || data_bytes(instance) > largest_early_run_bytes) return;
  if (!add_shapes(instance, entry.shapes)) return;
  request.purpose = Purpose::compile;
  build.larger_runs.push_back(request);
}

std::vector<EarlyBuild> EarlyBuildList::builds() const {
  std::vector<Entry> entries;
  entries.reserve(by_program_.size());
  for (const auto& [key, entry] : by_program_) entries.push_back(entry);
  std::ranges::stable_sort(entries, std::greater<>(), &Entry::source_bytes);
  std::vector<EarlyBuild> builds(entries.size());
  std::ranges::transform(entries, builds.begin(), &Entry::build);
  return builds;
}

}  // namespace clcompare
