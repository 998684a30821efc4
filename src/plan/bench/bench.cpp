#include "clcompare/plan/bench.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/plan/sizes.hpp"
#include "plan/bench/early_builds.hpp"
#include "plan/bench/expectations.hpp"
#include "plan/bench/requests.hpp"
#include "plan/bench/tuner.hpp"

namespace clcompare {
namespace {

/// The case, if it is clear without launching anything that the task cannot run.
std::optional<Case> refusal(const Job& job, const Device& device, const Task& task) {
  if (std::ranges::count(job.precisions, task.precision) == 0) {
    return Case{.status = Status::unsupported,
                .reason = fmt::format("{} is defined in {} only", job.name,
                                      name_of(job.precisions.front()))};
  }
  if (task.precision == Precision::f64 && !device.has_fp64) {
    return Case{.status = Status::unsupported, .reason = describe_lack_of_fp64(device)};
  }
  auto reason = outside_limits(job, task.size);
  if (!reason) reason = beyond_memory(job, device, task);
  if (reason) return Case{.status = Status::skipped, .reason = *reason};
  return std::nullopt;
}

}  // namespace

Bench::Bench(Executor& executor, const std::filesystem::path& cache_folder)
    : executor_(executor),
      expectations_(std::make_unique<Expectations>(executor)),
      tuner_(std::make_unique<Tuner>(*expectations_, cache_folder)) {}

Bench::~Bench() = default;

Case Bench::run_and_save(const Job& job, const Device& device, const Task& task, Request request) {
  if (!task.save_folder || save_errors_.contains(device.id))
    return expectations_->run(job, device, task, request);
  try {
    request.save_folder = *task.save_folder / device.id;
    return expectations_->run(job, device, task, request);
  } catch (const InputError& error) {
    // An error that has another cause comes again.
    request.save_folder.reset();
    Case measured = expectations_->run(job, device, task, request);
    save_errors_[device.id] = error.what();
    return measured;
  }
}

Case Bench::measure(const Job& job, const Device& device, const Task& task) {
  expectations_->begin(job, task);
  auto measured = refusal(job, device, task);
  if (!measured) {
    const bool is_native = device.type == DeviceType::native;
    const auto pick = is_native ? Pick{} : tuner_->pick(job, device, task);
    auto request = trial_request(job, device, task, pick.candidate);
    request.purpose = task.kernel_only ? Purpose::kernel : Purpose::phases;
    request.rule = task.rule;
    request.tries_maps = task.tries_maps;
    measured = pick.failure ? *pick.failure : run_and_save(job, device, task, request);
    if (!is_native) measured->tuning = tuning_of(job, task, pick.candidate);
    measured->trials = pick.trials;
  }
  measured->key = key_for(job, device, task);
  measured->has_n = job.size.has_n;
  measured->guesses = job.guesses;
  return *measured;
}

void Bench::build_early(const std::vector<std::pair<Device, Intent>>& intents) {
  EarlyBuildList list;
  for (const auto& [device, intent] : intents) {
    const Job& job = intent.job;
    if (!job.built_in || device.type == DeviceType::native) continue;
    for (const std::int64_t size : intent.sizes) {
      Task task = intent.task;
      task.size = size;
      if (refusal(job, device, task)) continue;
      for (const std::size_t candidate : tuner_->likely_candidates(job, device, task))
        list.add(job, device, task, candidate);
    }
  }
  executor_.build_early(list.builds());
}

void Bench::cross_check(const Job& job, const Task& task, const std::vector<Case*>& cases) {
  expectations_->cross_check(job, task, cases);
}

const std::optional<Case>& Bench::failed_reference() const {
  return expectations_->failed_reference();
}

std::vector<std::string> Bench::unsaved_outputs() const {
  std::vector<std::string> errors;
  errors.reserve(save_errors_.size());
  for (const auto& [device, error] : save_errors_) errors.push_back(error);
  return errors;
}

void Bench::restart_workers() { executor_.restart(); }

}  // namespace clcompare
