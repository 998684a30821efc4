#pragma once

#include <map>
#include <optional>
#include <string>

#include "clcompare/core/files.hpp"
#include "clcompare/plan/bench.hpp"

namespace clcompare {

/// Finds what the outputs of a user's job are held against: its expect files, else its native
/// function, else the same device's default candidate. Outputs pass between workers as files.
class Expectations {
 public:
  explicit Expectations(Executor& executor) : executor_(executor) {}

  /// Forgets the saved outputs, unless this task is the same work as the last.
  void begin(const Job& job, const Task& task);

  /// Runs a request with its reference, and sets the case's `check`. If the default candidate
  /// was to give the reference and fails, the other candidates are skipped.
  Case run(const Job& job, const Device& device, const Task& task, Request request);

  void cross_check(const Job& job, const Task& task, const std::vector<Case*>& cases);
  const std::optional<Case>& failed_reference() const { return failed_reference_; }

 private:
  struct Saved {
    std::filesystem::path folder;
    Choice choice;
    Case outcome;
    bool mostly_nan = false;
  };

  const Saved& save(const Job& job, const std::string& key, const std::string& device,
                    Request request);
  const Saved& native_outputs(const Job& job, const Task& task, const Request& request);
  const Saved& default_outputs(const Job& job, const Device& device, Task task);
  const Saved* first_valid_default(const std::string& device, std::int64_t size) const;

  Executor& executor_;
  std::string work_;
  std::optional<TemporaryFolder> folder_;
  std::map<std::string, Saved> saved_;
  std::optional<Case> failed_reference_;
};

}  // namespace clcompare
