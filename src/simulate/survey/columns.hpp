#pragma once

#include <deque>
#include <functional>

#include <llvm/IR/Operator.h>

#include "clcompare/simulate/simulator.hpp"
#include "simulate/kernel_code.hpp"

namespace clcompare::simulate {

/// One value for each work-item of a group: an integer with its sign extended, the bits of a
/// double, or a pointer's offset in bytes. A condition is 0 or 1.
using Column = std::vector<std::int64_t>;

/// What can be worked out of a value. False if nothing can.
struct Known {
  const Column* column = nullptr;
  bool is_exact = true;  ///< else it holds only in a loop's first iteration, or on one of two paths
  std::size_t argument = 0;  ///< that a pointer leads into

  explicit operator bool() const { return column != nullptr; }
  std::int64_t operator[](std::size_t item) const { return (*column)[item]; }
};

/// Works out those scalar values of a kernel that follow from the ids, the arguments and the
/// inputs, for a whole group at a time. Asking for a value adds the steps that fill its column.
class Columns {
 public:
  Columns(const Simulation& simulation, const KernelCode& code);

  Known value_of(const llvm::Value& value);

  /// Whether a work-item may get there. A branch that is not known exactly goes both ways.
  Known reach_of(const llvm::BasicBlock& block);

  bool is_in_loop(const llvm::BasicBlock& block) const;
  std::span<const std::byte> memory_of(const Known& pointer) const;

  /// Adds a step that sets each element to `function` of its index.
  template <typename Function>
  const Column* compute(Function function) {
    Column& column = columns_.emplace_back(items_);
    steps_.emplace_back([&column, function]() mutable {
      for (std::size_t i = 0; i < column.size(); ++i) column[i] = function(i);
    });
    return &column;
  }

  /// Fills all columns.
  void evaluate(std::int64_t group);

  /// For one group, with one for each element.
  double steps() const { return static_cast<double>((steps_.size() + extra_steps_) * items_); }

 private:
  Known constant(std::int64_t value);
  Known derive(const llvm::Value& value);
  Known derive_argument(const llvm::Argument& argument);
  Known derive_id(std::string_view name, std::size_t axis);
  Known derive_choice(const llvm::PHINode& phi);
  Known derive_address(const llvm::GEPOperator& address);
  Known derive_load(const llvm::LoadInst& load);
  Known edge(const llvm::BasicBlock& from, const llvm::BasicBlock& to);
  bool is_before_all_writes(const llvm::LoadInst& load) const;
  bool comes_before(const llvm::BasicBlock* a, const llvm::BasicBlock* b) const;

  const Simulation& simulation_;
  const KernelCode& code_;
  std::size_t items_ = 1;
  std::array<std::int64_t, 3> group_ids_{};
  std::deque<Column> columns_;
  std::vector<std::function<void()>> steps_;
  std::size_t extra_steps_ = 0;                      ///< for those that cost more than one
  llvm::DenseMap<const llvm::Value*, Known> known_;  ///< for a block, its reach
  Known everyone_;
};

/// The column of an instruction that only calculates, from those of its operands. Null if it is of
/// a kind that seldom decides a branch.
const Column* calculate(const llvm::Instruction& instruction, std::span<const Known> operands,
                        Columns& columns);

/// As a Column holds an integer of that many bits.
inline std::int64_t extended(std::uint64_t value, unsigned bits) {
  return bits == 1 ? value & 1 : static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

}  // namespace clcompare::simulate
