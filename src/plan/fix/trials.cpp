#include "plan/fix/trials.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/requests.hpp"
#include "plan/bench/tuner.hpp"
#include "plan/inspect/small_sizes.hpp"

namespace clcompare {
namespace {

/// A job that takes longer is tried at a smaller size, if it has one.
constexpr double longest_attempt_s = 0.06;

/// So is one with more data than this, if the smaller size still has half as much. Copying and
/// checking that would take most of the search, and far less would fit a cache.
constexpr std::int64_t most_attempt_bytes = 256 * mebi;

/// With fewer work-items, the luck of how groups fall on the cores would decide between changes.
bool fills_device(const Instance& instance, const Device& device) {
  constexpr std::int64_t items_for_a_core = 1024;
  return std::ranges::any_of(instance.dispatches, [&](const Dispatch& dispatch) {
    return items_in(dispatch.global) >= items_for_a_core * core_count(device);
  });
}

std::int64_t bytes_of_buffers(const Instance& instance) {
  std::int64_t bytes = 0;
  for (const Buffer& buffer : instance.buffers)
    bytes += static_cast<std::int64_t>(size_bytes(buffer));
  return bytes;
}

}  // namespace

Rejection rejection_of(const Case& failed) {
  switch (failed.status) {
    case Status::wrong:
      return {ChangeOutcome::different_output, "its output differs"};
    case Status::build_failed:
      return {ChangeOutcome::failed, "it does not build"};
    case Status::crashed:
      return {ChangeOutcome::failed, "it crashed"};
    case Status::timed_out:
      return {ChangeOutcome::failed, "it did not end in time"};
    default:
      return {ChangeOutcome::failed, "the device cannot launch it"};
  }
}

Trials::Trials(const Job& job, const Device& device, Task task, Case baseline, Workers& workers)
    : device_(device),
      task_(std::move(task)),
      baseline_(std::move(baseline)),
      workers_(workers),
      candidate_(candidate_with(job, task_, baseline_.tuning).value_or(0)),
      size_(task_.size),
      simulations_(job, device, task_, candidate_, baseline_.passes, workers) {}

void Trials::add_other_launch(const Job& job) {
  other_launches_.emplace_back(job, device_, task_, baseline_, workers_);
}

Choice Trials::choice_at(std::int64_t size, std::uint64_t seed) const {
  Choice choice = choice_for(task_);
  choice.candidate = candidate_;
  choice.n = size;
  choice.seed = seed;
  return choice;
}

Request Trials::request_for(const Job& job, const Choice& choice) const {
  Request request = trial_request(job, device_, task_, candidate_);
  request.choice = choice;
  request.transfer = Transfer::pinned;
  return request;
}

Instance Trials::instance_of(const Job& job) const { return instantiate(job, choice_at(size_)); }

Instance Trials::whole_instance_of(const Job& job) const {
  return instantiate(job, choice_at(task_.size));
}

std::vector<Instance> Trials::all_instances_of(const Job& job) const {
  std::vector<Instance> instances{whole_instance_of(job), instance_of(job)};
  for (const std::int64_t size : other_sizes(job))
    instances.push_back(instantiate(job, choice_at(size)));
  for (const Trials& other : other_launches_) instances.push_back(other.instance_of(other.job()));
  return instances;
}

std::filesystem::path Trials::outputs_folder(const Choice& choice) const {
  return outputs_.path() / fmt::format("{}-{}", choice.n, choice.seed);
}

Case Trials::run_original(const Choice& choice, const SamplingRule& rule) {
  const auto [run, is_new] = original_runs_.try_emplace(outputs_folder(choice));
  if (!is_new) return run->second;
  Request request = request_for(job(), choice);
  request.rule = rule;
  request.save_folder = run->first;
  return run->second = workers_.run(device_.id, request);
}

Case Trials::run_against_original(const Job& job, const Choice& choice, const SamplingRule& rule) {
  Request request = request_for(job, choice);
  request.rule = rule;
  request.expected_folder = outputs_folder(choice);
  request.expected_from = "the original";
  return workers_.run(device_.id, request);
}

std::optional<std::string> Trials::prepare(bool may_shrink) {
  double run_s = baseline_.kernel->median_s;
  for (const std::int64_t size : small_sizes(job(), choice_at(size_))) {
    const Instance next = instantiate(job(), choice_at(size));
    const bool has_much_data = bytes_of_buffers(instance_of(job())) > most_attempt_bytes &&
                               bytes_of_buffers(next) >= most_attempt_bytes / 2;
    if (!may_shrink || (run_s <= longest_attempt_s && !has_much_data) ||
        !fills_device(next, device_))
      break;
    const Case smaller = run_original(choice_at(size), rough_timing);
    // A time that does not fall with the size is that of a device which is no longer filled.
    if (smaller.status != Status::ok || smaller.kernel->median_s > 0.8 * run_s) break;
    size_ = size;
    run_s = smaller.kernel->median_s;
  }
  const Instance instance = instance_of(job());
  if (std::ranges::none_of(instance.buffers, is_read_back)) return "it has no output to check";
  if (run_original(choice_at(size_), rough_timing).status != Status::ok)
    return "it failed when it was run again";
  const std::string weakness = weakness_of_check(instance, outputs_folder(choice_at(size_)));
  if (weakness.empty()) return std::nullopt;
  return "a wrong change would match its output too. `clcompare compare` of it with itself says "
         "why";
}

/// A little above and well below that of the attempts, and as odd as both jobs allow.
std::vector<std::int64_t> Trials::other_sizes(const Job& edited) const {
  if (!job().size.has_n || job().size.is_tied_to_data) return {};
  std::vector<std::int64_t> sizes;
  for (const std::int64_t near : {size_ + size_ / 16 + 2, size_ / 7}) {
    Task task = task_;
    for (std::int64_t unit = job().size.multiple_of; unit <= near; unit *= 2) {
      task.size = (near / unit | 1) * unit;
      if (task.size == size_ || !can_run_at(job(), task) || !can_run_at(edited, task)) continue;
      if (!beyond_memory(job(), device_, task)) sizes.push_back(task.size);
      break;
    }
  }
  return sizes;
}

const std::vector<Inspection>& Trials::original_counts() {
  return counts_of(simulations_.original());
}

const std::vector<Inspection>& Trials::counts_of(Revision& revision) {
  static const std::vector<Inspection> none;
  return can_simulate() ? simulations_.of(revision, size_) : none;
}

}  // namespace clcompare
