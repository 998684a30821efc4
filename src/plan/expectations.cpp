#include "plan/expectations.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/measure/expected.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/requests.hpp"

namespace clcompare {
namespace {

std::string default_key(const std::string& device, std::int64_t size, std::size_t candidate) {
  return fmt::format("{} {} {}", device, size, candidate);
}

}  // namespace

void Expectations::begin(const Job& job, const Task& task) {
  auto work =
      fmt::format("{} {} {} {}", job.locator, task.variant, task.size, name_of(task.precision));
  for (const auto& [name, value] : task.overrides) work += fmt::format(" {}={}", name, value);
  if (work == work_) return;
  work_ = work;
  saved_.clear();
  folder_.reset();
  failed_reference_.reset();
}

const Expectations::Saved& Expectations::save(const std::string& key, const std::string& device,
                                              Request request) {
  if (const auto known = saved_.find(key); known != saved_.end()) return known->second;
  if (!folder_) folder_.emplace();
  request.save_folder = folder_->path() / std::to_string(saved_.size());
  return saved_[key] = {*request.save_folder, executor_.run(device, request)};
}

const Expectations::Saved& Expectations::native_outputs(const Job& job, const Task& task,
                                                        const Request& request) {
  // Partial sums have a length that follows the work-group, so each length gets its reference.
  auto key = fmt::format("{} {}", native_id, task.size);
  for (const auto& buffer : instantiate(job, request.choice).buffers) {
    if (buffer.shared) key += fmt::format(" {}", buffer.count);
  }
  const Device native{.id = native_id, .type = DeviceType::native};
  const auto& saved =
      save(key, native_id, trial_request(job, native, task, request.choice.candidate));
  if (saved.outcome.status != Status::ok && !failed_reference_) {
    failed_reference_ = saved.outcome;
    failed_reference_->key = key_for(job, native, task);
  }
  return saved;
}

const Expectations::Saved& Expectations::default_outputs(const Job& job, const Device& device,
                                                         Task task) {
  task.local.clear();
  task.extra_options.clear();
  if (task.transfer == Transfer::overlapped) task.transfer = Transfer::pinned;
  const auto count = variant_of(job, task).candidates.size();
  for (std::size_t candidate = 0;; ++candidate) {
    const auto& saved = save(default_key(device.id, task.size, candidate), device.id,
                             trial_request(job, device, task, candidate));
    if (saved.outcome.status != Status::unsupported || candidate + 1 == count) return saved;
  }
}

Case Expectations::run(const Job& job, const Device& device, const Task& task, Request request) {
  const auto finish = [&](Check check) {
    auto measured = executor_.run(device.id, request);
    if (measured.status == Status::ok) measured.check = check;
    return measured;
  };
  if (job.built_in) return finish(Check::verified);
  const auto instance = instantiate(job, request.choice);
  if (expects_every_output(instance)) return finish(Check::verified);
  if (std::ranges::none_of(instance.buffers, is_read_back)) return finish(Check::unchecked);

  if (job.has_native_function) {
    const bool is_native = device.type == DeviceType::native;
    const auto& saved = native_outputs(job, task, request);
    if (saved.outcome.status == Status::ok) {
      request.expected_folder = saved.folder;
      request.expected_from = is_native ? "its own first run" : "the native function";
      return finish(is_native ? Check::unchecked : Check::verified);
    }
    if (is_native) return saved.outcome;
  }
  const auto& saved = default_outputs(job, device, task);
  const bool is_default =
      request.choice.candidate == 0 && task.local.empty() && task.extra_options.empty();
  if (saved.outcome.status == Status::ok) {
    request.expected_folder = saved.folder;
    request.expected_from = is_default           ? "its own first run"
                            : task.local.empty() ? "the default candidate"
                                                 : "the job's own work-group size";
  } else if (task.local.empty()) {
    return saved.outcome;
  }
  return finish(Check::unchecked);
}

void Expectations::cross_check(const Job& job, const Task& task, const std::vector<Case*>& cases) {
  const auto is_verified = [](const Case* measured) { return measured->check == Check::verified; };
  const bool matched_native = std::ranges::any_of(cases, is_verified);
  std::vector<std::pair<Case*, std::filesystem::path>> witnesses;
  for (auto* measured : cases) {
    if (measured->status != Status::ok || is_verified(measured)) continue;
    // A kernel that matches the native function vouches for it in turn.
    if (measured->key.device == native_id && matched_native) measured->check = Check::verified;
    const auto saved = saved_.find(default_key(measured->key.device, task.size, 0));
    if (saved != saved_.end() && saved->second.outcome.status == Status::ok) {
      witnesses.emplace_back(measured, saved->second.folder);
    }
  }
  if (witnesses.size() < 2) return;

  auto choice = choice_for(task);
  choice.local.clear();
  const auto instance = instantiate(job, choice);
  for (const auto& [measured, folder] : witnesses) {
    std::size_t agreeing = 1;
    std::string dispute;
    for (const auto& [other, other_folder] : witnesses) {
      const auto mismatch =
          other == measured ? std::nullopt : compare_saved_outputs(instance, folder, other_folder);
      if (mismatch) dispute = fmt::format("against {}, {}", other->key.device, *mismatch);
      if (!mismatch && other != measured) ++agreeing;
    }
    if (2 * agreeing > witnesses.size()) {
      measured->check = Check::agreed;
    } else {
      record_failure(
          *measured, Status::wrong,
          "the devices disagree, and only [native] or an expect file could tell which is right: " +
              dispute);
    }
  }
}

}  // namespace clcompare
