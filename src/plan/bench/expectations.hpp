#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "clcompare/core/files.hpp"
#include "clcompare/plan/bench.hpp"
#include "plan/bench/watchdog.hpp"

namespace clcompare {

/// Finds what the outputs of a user's job are held against: its expect files, else its native
/// function, else the default candidate of its first variant on the same device.
/// Outputs pass between workers as files.
class Expectations {
 public:
  explicit Expectations(Executor& executor) : executor_(executor) {}

  /// Forgets the saved outputs, unless this task is the same work as the last.
  void begin(const Job& job, const Task& task);

  /// Runs a request with its reference, and sets the case's `check`. If the default candidate
  /// was to give the reference and fails, the other candidates are skipped.
  Case run(const Job& job, const Device& device, const Task& task, const Request& request);

  void cross_check(const Job& job, const Task& task, const std::vector<Case*>& cases);
  const std::optional<Case>& failed_reference() const { return failed_reference_; }

 private:
  struct Saved {
    std::filesystem::path folder;
    Choice choice;
    Case outcome;
    std::string weakness;  ///< why wrong code would match these outputs too, if it would
    /// A native function's: a kernel has matched it, or put it to the test.
    bool was_examined = false;
  };

  Saved& save(const Job& job, const std::string& key, const std::string& device, Request request);
  Saved& native_outputs(const Job& job, const Task& task, const Request& request);
  void fail_native(const Job& job, const Task& task, const Case& outcome);
  bool is_native_at_fault(const Job& job, const Device& device, const Task& task, Saved& native);
  const Saved& default_outputs(const Job& job, const Device& device, Task task);
  const Saved* first_variant_outputs(const Job& job, const Device& device, const Task& task,
                                     const Request& request);
  Case run_checked(const Device& device, const Request& request, Check check,
                   const std::string& note = "");
  Case run_against(const Saved& saved, const std::string& origin, const Device& device,
                   Request request, Check check, const std::string& note);
  Case run_against_expect_files(const Instance& instance, const Device& device,
                                const Request& request);
  Case run_without_reference(const Job& job, const Device& device, const Task& task,
                             const Request& request);

  Executor& executor_;
  std::string work_;
  std::optional<TemporaryFolder> folder_;
  std::map<std::string, Saved> saved_;
  std::optional<std::string> weakness_of_expect_files_;
  std::map<std::pair<std::string, std::int64_t>, const Saved*>
      own_outputs_;  ///< by device and size
  std::optional<Case> failed_reference_;
  std::set<std::string> slow_first_variants_;  ///< by job and device: it has timed out
  std::map<std::string, LaunchHistory> first_variant_launches_;  ///< likewise
};

}  // namespace clcompare
