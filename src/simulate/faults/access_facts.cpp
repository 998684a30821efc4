#include "simulate/faults/access_facts.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

namespace clcompare::simulate {
namespace {

/// The values and blocks of a kernel that may be false once iterations of a loop have been skipped.
class DoubtfulCode {
 public:
  DoubtfulCode(const KernelCode& code, const ArgumentSet& unreliable)
      : kernel_(*code.stretches.front().last->getFunction()),
        joins_(const_cast<llvm::Function&>(kernel_)),
        unreliable_(unreliable) {
    for (const CodeLoop& loop : code.loops) {
      if (loop.test == nullptr) continue;
      for (const llvm::PHINode& carried : code.stretches[loop.first].last->getParent()->phis())
        doubtful_.insert(&carried);
      // A jump rounds a floating-point counter otherwise than its steps would.
      for (const Induction& induction : loop.inductions) {
        if (!induction.now->getType()->isFloatingPointTy()) doubtful_.erase(induction.now);
      }
    }
    for (std::size_t known = -1; std::exchange(known, doubtful_.size()) != doubtful_.size();) {
      for (const llvm::Instruction& instruction : llvm::instructions(kernel_))
        spread_to(instruction);
    }
  }

  /// Whether a real run makes this access too, at the same address.
  bool is_sure(const llvm::Instruction& access) const {
    if (doubtful_.contains(access.getParent())) return false;
    if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access))
      return !doubtful_.contains(pointer);
    const std::string_view name = builtin_name(access);
    return llvm::none_of(access.operands(), [&](const llvm::Use& operand) {
      const unsigned place = operand.getOperandNo();
      const bool is_data = (name.starts_with("vstore") && place == 0) ||
                           (name.starts_with("atom") && place > 0) ||
                           (name.starts_with("write_image") && place == 2);
      return !is_data && doubtful_.contains(operand);
    });
  }

 private:
  bool is_reliable(const llvm::Value* array) const {
    if (const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(array)) return table->isConstant();
    const auto* argument = llvm::dyn_cast<llvm::Argument>(array);
    return argument != nullptr && !unreliable_[argument->getArgNo()];
  }

  void spread_to(const llvm::Instruction& instruction) {
    if (doubtful_.contains(&instruction)) return;
    const auto is_doubtful = [&](const llvm::Value* value) {
      return !llvm::isa<llvm::BasicBlock>(value) && doubtful_.contains(value);
    };
    if (!doubtful_.contains(instruction.getParent()) &&
        llvm::none_of(instruction.operands(), is_doubtful) &&
        llvm::all_of(arrays_behind(pointer_of(instruction, false)),
                     [&](const llvm::Value* array) { return is_reliable(array); }))
      return;
    doubtful_.insert(&instruction);
    if (instruction.isTerminator() && instruction.getNumSuccessors() > 1)
      doubt_arms_of(*instruction.getParent());
  }

  /// The blocks up to where the arms of a branch meet, and the values that they choose there.
  void doubt_arms_of(const llvm::BasicBlock& branch) {
    const auto* node = joins_.getNode(&branch)->getIDom();
    const llvm::BasicBlock* join = node == nullptr ? nullptr : node->getBlock();
    llvm::SmallVector<const llvm::BasicBlock*> pending(llvm::successors(&branch));
    while (!pending.empty()) {
      const llvm::BasicBlock* block = pending.pop_back_val();
      for (const llvm::PHINode& chosen : block->phis()) doubtful_.insert(&chosen);
      if (block != join && doubtful_.insert(block).second)
        llvm::append_range(pending, llvm::successors(block));
    }
  }

  const llvm::Function& kernel_;
  llvm::PostDominatorTree joins_;
  ArgumentSet unreliable_;
  llvm::DenseSet<const llvm::Value*> doubtful_;
};

/// Whether a value decides nothing but comparisons.
bool is_only_compared(const llvm::Value& value, int reach = 3) {
  return llvm::all_of(value.users(), [&](const llvm::User* user) {
    const bool passes_it_on = llvm::isa<llvm::CastInst, llvm::BinaryOperator>(user);
    return llvm::isa<llvm::CmpInst>(user) ||
           (passes_it_on && reach > 0 && is_only_compared(*user, reach - 1));
  });
}

/// Whether a read leads, before any barrier, to an atomic operation on its array that it prepares.
/// That is a compare-and-swap, or any other if the read only tells whether it is needed.
bool prepares_atomic(const KernelCode& code, std::size_t read) {
  const Stretch& start = code.stretches[read];
  const bool is_test = is_only_compared(*start.last);
  llvm::DenseSet<std::size_t> seen;
  for (std::vector pending{read + 1}; !pending.empty();) {
    const std::size_t index = pending.back();
    pending.pop_back();
    if (!seen.insert(index).second) continue;
    const Stretch& stretch = code.stretches[index];
    const std::string_view name = builtin_name(*stretch.last);
    if (!stretch.memory) {
      for (const llvm::BasicBlock* next : llvm::successors(stretch.last))
        pending.push_back(code.first_stretch.lookup(next));
    } else if (name.starts_with("atom") && (is_test || name.ends_with("cmpxchg")) &&
               stretch.memory->read_array == start.memory->read_array) {
      return true;
    } else if (stretch.memory->role != GroupRole::barrier) {
      pending.push_back(index + 1);
    }
  }
  return false;
}

/// The compiler reads a whole vector for `v[i].x`.
std::vector<bool> unused_bytes_of(const llvm::LoadInst& load) {
  const int width = width_of(*load.getType());
  if (width == 1) return {};
  const std::size_t element_bytes = load.getType()->getScalarSizeInBits() / 8;
  std::vector<bool> unused(width * element_bytes, true);
  const auto use = [&](std::int64_t element) {
    if (element >= 0 && element < width)
      std::fill_n(unused.begin() + element * element_bytes, element_bytes, false);
  };
  for (const llvm::Use& operand : load.uses()) {
    const llvm::User* user = operand.getUser();
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(user)) {
      for (const int element : shuffle->getShuffleMask())
        use(element - static_cast<int>(operand.getOperandNo()) * width);
    } else if (llvm::isa<llvm::ExtractElementInst>(user) &&
               llvm::isa<llvm::ConstantInt>(user->getOperand(1))) {
      use(llvm::cast<llvm::ConstantInt>(user->getOperand(1))->getSExtValue());
    } else {
      return {};
    }
  }
  return unused;
}

}  // namespace

void add_access_facts(KernelCode& code, const ArgumentSet& unreliable) {
  const DoubtfulCode doubtful(code, unreliable);
  std::set<std::string> with_atomics;
  for (const Stretch& stretch : code.stretches) {
    if (stretch.memory && builtin_name(*stretch.last).starts_with("atom"))
      with_atomics.insert(stretch.memory->read_array);
  }
  for (std::size_t i = 0; i < code.stretches.size(); ++i) {
    Stretch& stretch = code.stretches[i];
    if (!stretch.memory) continue;
    MemoryStep& step = *stretch.memory;
    step.is_sure = doubtful.is_sure(*stretch.last);
    step.is_in_loop_with_barrier = llvm::any_of(code.loops, [&](const CodeLoop& loop) {
      return loop.has_barrier && loop.first <= i && i <= loop.last;
    });
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(stretch.last)) {
      step.is_peek = with_atomics.contains(step.read_array) && prepares_atomic(code, i);
      step.unused_bytes = unused_bytes_of(*load);
    }
  }
}

}  // namespace clcompare::simulate
