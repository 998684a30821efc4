#pragma once

#include <cstdint>
#include <optional>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace clcompare::simulate {

enum class VisitKind : std::uint8_t {
  read,
  peek,  ///< a read that prepares an atomic operation, which will notice a stale value
  write,
  rewrite,  ///< a write that puts back the value that is there, which no reader can notice
  atomic,
};

/// Stands for the warp in what an async_work_group_copy does.
inline constexpr int copying_warp = -1;

/// An access to one word, by one or more lanes of a warp.
struct Visit {
  std::int64_t group = 0;
  std::uint64_t lanes = 0;  ///< a bit each
  std::uint32_t barriers_passed = 0;
  std::uint32_t stretch = 0;
  std::uint32_t value = 0;  ///< that a write leaves in its bytes
  std::int16_t warp = 0;
  std::uint8_t bytes = 0;  ///< of the word, a bit each
  VisitKind kind = VisitKind::read;
};

/// Finds two work-items that use one byte of an address space in an order that nothing fixes, where
/// the order matters. Groups must run one after another.
class RaceFinder {
 public:
  /// Notes one lane's visit, and gives an earlier one that it races with.
  std::optional<Visit> visit(std::uint64_t word, const Visit& now);

  std::size_t words() const { return visits_.size(); }

  /// The group's writes from before this many barriers are seen by all its work-items.
  std::uint32_t fenced_barriers = 0;

 private:
  using Visits = llvm::SmallVector<Visit, 1>;

  bool is_ordered(const Visit& earlier, const Visit& later) const;
  void remember(Visits& visits, const Visit& now) const;

  llvm::DenseMap<std::uint64_t, Visits> visits_;
};

}  // namespace clcompare::simulate
