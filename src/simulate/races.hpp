#pragma once

#include <optional>

#include <llvm/ADT/DenseMap.h>

#include "simulate/request.hpp"

namespace clcompare::simulate {

/// One work-item's access to a word.
struct Visit {
  std::int64_t group = -1;  ///< negative for none
  std::int64_t barriers_passed = 0;
  int item = 0;  ///< within the group
  std::uint32_t stretch = 0;
  std::uint8_t bytes = 0;  ///< of the word, a bit each
  bool writes = false;
};

struct DataRace {
  Visit earlier;
  Visit later;
  std::uint64_t address = 0;
};

/// Finds two work-items that use one address with no barrier between, where one changes its value.
/// Atomic operations, and writes of the value that is there already, race with nothing.
class RaceFinder {
 public:
  std::optional<DataRace> check(const MemoryRequest& request);

  /// Each group has its own.
  void forget_local_memory() { local_.clear(); }

 private:
  struct History {
    Visit writer;
    std::array<Visit, 2> readers;  ///< two different ones, so that a writer cannot be both
  };
  llvm::DenseMap<std::uint64_t, History> global_;
  llvm::DenseMap<std::uint64_t, History> local_;
};

}  // namespace clcompare::simulate
