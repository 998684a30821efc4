#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "clcompare/plan/bench.hpp"

namespace clcompare {

/// Sorts the candidates that a run will try by the program that they need.
class EarlyBuildList {
 public:
  void add(const Job& job, const Device& device, const Task& task, std::size_t candidate);

  /// The longest sources first, so that the slowest build is not the last to start.
  std::vector<EarlyBuild> builds() const;

 private:
  struct Entry {
    EarlyBuild build;
    std::size_t source_bytes = 0;
    std::set<std::string> shapes;  ///< of the launches in its runs so far
  };
  std::map<std::string, Entry> by_program_;
};

}  // namespace clcompare
