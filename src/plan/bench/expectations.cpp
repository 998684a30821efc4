#include "plan/bench/expectations.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "clcompare/measure/expected.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/kernel_changes.hpp"
#include "plan/bench/requests.hpp"

namespace clcompare {
namespace {

std::string default_key(const std::string& device, const Task& task, std::size_t candidate) {
  return fmt::format("{} {} {} {}", device, task.variant, task.size, candidate);
}

Device host() { return {.id = native_id, .type = DeviceType::native}; }

Task in_first_variant(const Job& job, Task task) {
  task.variant = job.variants.front().name;
  return task;
}

/// Of the inputs and outputs. Partial sums have a length that follows the work-group, so candidates
/// can differ in these.
std::string buffer_lengths(const Job& job, const Choice& choice) {
  std::string lengths;
  for (const auto& buffer : instantiate(job, choice).buffers) {
    if (buffer.shared && buffer.access != Access::scratch)
      lengths += fmt::format(" {}", buffer.count);
  }
  return lengths;
}

/// A large tile can leave a small size with an empty buffer, which is no fault of the others.
std::optional<Case> unfit_for_size(const Job& job, const Choice& choice) {
  try {
    instantiate(job, choice);
    return std::nullopt;
  } catch (const InputError& error) {
    return Case{.status = Status::unsupported, .reason = error.what()};
  }
}

/// Whether the next candidate may stand in for one that ended like this, before it could run.
bool gives_way(Status status, Search search) {
  const bool never_ran = status == Status::build_failed || status == Status::launch_failed;
  return status == Status::unsupported || (never_ran && search != Search::first);
}

std::string describe_default(const Task& task, std::size_t candidate, std::size_t reference) {
  if (!task.local.empty()) return "the job's own work-group size";
  if (candidate == reference && task.extra_options.empty()) return "its own first run";
  return reference == 0 ? "the default candidate" : "the first candidate that runs";
}

/// What a job has in the place of a reference, for Case::check_note.
std::string describe_lack(const Job& job, const Instance& instance) {
  if (job.has_native_function) return "Its native function failed, which leaves it no reference.";
  std::vector<std::string> names;
  for (const auto& buffer : instance.buffers) {
    if (is_read_back(buffer) && !buffer.expect) names.push_back('"' + buffer.name + '"');
  }
  if (std::ssize(names) == std::ranges::count_if(instance.buffers, is_read_back)) return "";
  return fmt::format("Only {} {} no reference: add `expect` there too, or [native] to the job.",
                     (names.size() == 1 ? "the buffer " : "the buffers ") + join(names),
                     names.size() == 1 ? "has" : "have");
}

/// Native may have had its turn before the kernels that vouch for it, or show it to be at fault.
void update_native_check(Case& measured, bool matches_a_kernel,
                         const std::optional<Case>& failure) {
  if (failure && failure->status == Status::wrong) {
    copy_failure(measured, *failure);
  } else if (matches_a_kernel) {
    measured.check = Check::verified;
    measured.check_note.clear();
  }
}

}  // namespace

void Expectations::begin(const Job& job, const Task& task) {
  auto work = fmt::format("{} {} {} {}", job.locator + job.hash, task.variant, task.size,
                          name_of(task.precision));
  for (const auto& [name, value] : task.overrides) work += fmt::format(" {}={}", name, value);
  if (work == work_) return;
  work_ = work;
  own_outputs_.clear();
  saved_.clear();
  weakness_of_expect_files_.reset();
  folder_.reset();
  failed_reference_.reset();
}

Expectations::Saved& Expectations::save(const Job& job, const std::string& key,
                                        const std::string& device, Request request) {
  if (const auto known = saved_.find(key); known != saved_.end()) return known->second;
  if (!folder_) folder_.emplace();
  request.save_folder = folder_->path() / std::to_string(saved_.size());
  const auto unfit = unfit_for_size(job, request.choice);
  Saved saved{*request.save_folder, request.choice,
              unfit ? *unfit : executor_.run(device, request)};
  if (saved.outcome.status == Status::ok)
    saved.weakness = weakness_of_check(instantiate(job, saved.choice), saved.folder);
  return saved_[key] = std::move(saved);
}

Expectations::Saved& Expectations::native_outputs(const Job& job, const Task& task,
                                                  const Request& request) {
  // The function may take tuned names, and it is timed with the default candidate's values.
  auto reference = trial_request(job, host(), task, 0);
  const auto lengths = buffer_lengths(job, request.choice);
  if (lengths != buffer_lengths(job, reference.choice))
    reference.choice.candidate = request.choice.candidate;
  auto& saved =
      save(job, fmt::format("{} {}{}", native_id, task.size, lengths), native_id, reference);
  if (saved.outcome.status != Status::ok) fail_native(job, task, saved.outcome);
  return saved;
}

void Expectations::fail_native(const Job& job, const Task& task, const Case& outcome) {
  if (failed_reference_) return;
  failed_reference_ = outcome;
  failed_reference_->key = key_for(job, host(), task);
  failed_reference_->has_n = job.size.has_n;
}

/// A reference can be the wrong side of a mismatch. It is, if it does not even match itself, or if
/// all that sets it apart is NaN where the job's first variant has numbers.
bool Expectations::is_native_at_fault(const Job& job, const Device& device, const Task& task,
                                      Saved& native) {
  if (std::exchange(native.was_examined, true)) return false;
  auto again = trial_request(job, host(), task, native.choice.candidate);
  again.expected_folder = native.folder;
  again.expected_from = "its own first run";
  const Case second_run = executor_.run(native_id, again);
  std::string fault;
  if (second_run.status == Status::wrong) {
    fault =
        "its output changes from run to run (a race, or a read of memory that nothing wrote): " +
        second_run.reason;
  } else if (const Saved& kernel = default_outputs(job, device, in_first_variant(job, task));
             kernel.outcome.status == Status::ok &&
             buffer_lengths(job, kernel.choice) == buffer_lengths(job, native.choice)) {
    if (const auto nan = blame_nan(instantiate(job, native.choice), native.folder, kernel.folder))
      fault = fmt::format("it gives NaN where the kernel on {} gives numbers: {}", device.id, *nan);
  }
  if (fault.empty()) return false;
  record_failure(native.outcome, Status::wrong, "the native function is at fault, since " + fault);
  fail_native(job, task, native.outcome);
  return true;
}

const Expectations::Saved& Expectations::default_outputs(const Job& job, const Device& device,
                                                         Task task) {
  task.local.clear();
  task.extra_options.clear();
  if (task.transfer == Transfer::overlapped) task.transfer = Transfer::pinned;
  const auto count = variant_of(job, task).candidates.size();
  for (std::size_t candidate = 0;; ++candidate) {
    Request request = trial_request(job, device, task, candidate);
    // Its time tells at what size it would come near the watchdog.
    if (device.watchdog_s) request.rule = {.warm_up_s = 0, .min_samples = 1, .max_samples = 1};
    const auto& saved = save(job, default_key(device.id, task, candidate), device.id, request);
    if (!gives_way(saved.outcome.status, task.search) || candidate + 1 == count) return saved;
  }
}

/// Null for the first variant itself, and where it gives nothing to compare with.
const Expectations::Saved* Expectations::first_variant_outputs(const Job& job, const Device& device,
                                                               const Task& task,
                                                               const Request& request) {
  const Task first = in_first_variant(job, task);
  const auto place = job.locator + " " + device.id;
  if (task.variant == first.variant || slow_first_variants_.contains(place)) return nullptr;
  const Instance instance = instance_for(job, first).value_or(Instance());
  LaunchHistory& history = first_variant_launches_[place];
  if (history.risk(device, {task.size, instance.flops, instance.bytes})) return nullptr;
  const Saved& saved = default_outputs(job, device, first);
  if (device.watchdog_s) history.note(task.size, saved.outcome);
  if (saved.outcome.status == Status::timed_out) slow_first_variants_.insert(place);
  const bool is_comparable =
      saved.outcome.status == Status::ok &&
      buffer_lengths(job, saved.choice) == buffer_lengths(job, request.choice);
  return is_comparable ? &saved : nullptr;
}

Case Expectations::run_checked(const Device& device, const Request& request, Check check,
                               const std::string& note) {
  auto measured = executor_.run(device.id, request);
  if (measured.status == Status::ok) {
    measured.check = check;
    measured.check_note = note;
  }
  return measured;
}

Case Expectations::run_against(const Saved& saved, const std::string& origin, const Device& device,
                               Request request, Check check, const std::string& note) {
  request.expected_folder = saved.folder;
  request.expected_from = origin;
  if (saved.weakness.empty()) return run_checked(device, request, check, note);
  return run_checked(device, request, Check::unchecked, saved.weakness);
}

Case Expectations::run_against_expect_files(const Instance& instance, const Device& device,
                                            const Request& request) {
  auto& weakness = weakness_of_expect_files_;
  if (!weakness) weakness = weakness_of_check(instance, std::nullopt);
  return run_checked(device, request, weakness->empty() ? Check::verified : Check::unchecked,
                     *weakness);
}

Case Expectations::run_without_reference(const Job& job, const Device& device, const Task& task,
                                         const Request& request) {
  auto note = describe_lack(job, instantiate(job, request.choice));
  if (const Saved* first = first_variant_outputs(job, device, task, request)) {
    own_outputs_[{device.id, task.size}] = first;
    const auto origin = fmt::format("the first variant, \"{}\"", first->choice.variant);
    if (note.empty()) {
      note =
          "Its variants match each other, but no reference checked them: add [native] or "
          "`expect` to the job.";
    }
    return run_against(*first, origin, device, request, Check::unchecked, note);
  }
  const Saved& saved = default_outputs(job, device, task);
  if (saved.outcome.status == Status::ok) {
    own_outputs_[{device.id, task.size}] = &saved;
    const auto origin = describe_default(task, request.choice.candidate, saved.choice.candidate);
    return run_against(saved, origin, device, request, Check::unchecked, note);
  }
  if (!task.local.empty()) return run_checked(device, request, Check::unchecked, note);
  const auto own = saved_.find(default_key(device.id, task, request.choice.candidate));
  if (own != saved_.end()) return own->second.outcome;
  return {.status = Status::skipped,
          .reason = "the default candidate failed, so there is no output to check it against"};
}

Case Expectations::run(const Job& job, const Device& device, const Task& task,
                       const Request& request) {
  if (job.built_in) return run_checked(device, request, Check::verified);
  if (const auto unfit = unfit_for_size(job, request.choice)) return *unfit;
  const auto instance = instantiate(job, request.choice);
  if (expects_every_output(instance) || std::ranges::none_of(instance.buffers, is_read_back))
    return run_against_expect_files(instance, device, request);
  if (!job.has_native_function) return run_without_reference(job, device, task, request);

  Saved& native = native_outputs(job, task, request);
  const bool is_usable = native.outcome.status == Status::ok;
  if (device.type == DeviceType::native) {
    if (!is_usable) return native.outcome;
    return run_against(native, "its own first run", device, request, Check::unchecked,
                       "No kernel has confirmed what the native function computes.");
  }
  if (is_usable) {
    Case measured =
        run_against(native, "the native function", device, request, Check::verified, "");
    if (measured.status == Status::ok) native.was_examined = true;
    if (!measured.is_mismatch || !is_native_at_fault(job, device, task, native)) return measured;
  }
  return run_without_reference(job, device, task, request);
}

void Expectations::cross_check(const Job& job, const Task& task, const std::vector<Case*>& cases) {
  const auto is_verified = [](const Case* measured) { return measured->check == Check::verified; };
  const bool matched_native = std::ranges::any_of(cases, is_verified);
  std::vector<std::pair<Case*, const Saved*>> witnesses;
  Choice choice;
  for (auto* measured : cases) {
    if (measured->status != Status::ok || is_verified(measured)) continue;
    if (measured->key.device == native_id)
      update_native_check(*measured, matched_native, failed_reference_);
    const auto own = own_outputs_.find({measured->key.device, task.size});
    if (own == own_outputs_.end()) continue;
    const Saved* saved = own->second;
    if (witnesses.empty()) choice = saved->choice;
    if (buffer_lengths(job, saved->choice) == buffer_lengths(job, choice))
      witnesses.emplace_back(measured, saved);
  }
  if (witnesses.size() < 2) return;

  const auto instance = instantiate(job, choice);
  for (const auto& [measured, ours] : witnesses) {
    std::size_t agreeing = 1;
    std::string dispute;
    for (const auto& [other, theirs] : witnesses) {
      const auto mismatch = other == measured
                                ? std::nullopt
                                : compare_saved_outputs(instance, ours->folder, theirs->folder);
      if (mismatch) dispute = fmt::format("against {}, {}", other->key.device, *mismatch);
      if (!mismatch && other != measured) ++agreeing;
    }
    if (2 * agreeing > witnesses.size()) {
      if (ours->weakness.empty()) measured->check = Check::agreed;
    } else {
      record_failure(
          *measured, Status::wrong,
          "the devices disagree, and only [native] or an expect file could tell which is right: " +
              dispute);
    }
  }
}

}  // namespace clcompare
