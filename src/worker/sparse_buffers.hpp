#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "clcompare/job/instance.hpp"

namespace clcompare {

/// A job's buffers, whose data is made only where a sample touches it. So a job of any size takes
/// little time and memory. A buffer with no fill holds zeros.
class SparseBuffers {
 public:
  /// Throws a CaseFailure.
  explicit SparseBuffers(std::vector<Buffer> buffers);
  ~SparseBuffers();
  SparseBuffers(const SparseBuffers&) = delete;
  SparseBuffers& operator=(const SparseBuffers&) = delete;

  const std::vector<std::span<std::byte>>& memory() const { return memory_; }

  /// As Simulation::supply.
  int supply(std::size_t index, std::size_t offset, std::size_t size_bytes);

 private:
  void fill_whole(std::size_t index);

  std::vector<Buffer> buffers_;
  std::vector<std::span<std::byte>> memory_;
  std::vector<std::unordered_set<std::size_t>> supplied_;  ///< each buffer's pieces
  std::size_t whole_bytes_ = 0;
};

}  // namespace clcompare
