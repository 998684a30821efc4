#pragma once

#include <map>
#include <optional>
#include <vector>

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "clcompare/job/signature.hpp"

namespace clcompare::simulate {

/// Something that a kernel's integers are made of.
struct Symbol {
  enum class Kind {
    setting,  ///< an integer that is the same for all work-items: an argument, or a part of one
    extent,   ///< the size of the range, of a group or of an image
    element,  ///< an integer in a buffer; this and those below it vary
    global_id,
    local_id,
    group_id,
    iteration,
  };
  Kind kind = Kind::setting;
  std::int64_t which = 0;  ///< the argument, the dimension or the loop
  std::int64_t offset_bytes = 0;
  auto operator<=>(const Symbol&) const = default;

  bool varies() const { return kind >= Kind::element; }
};

/// A product of symbols, in ascending order.
using Term = std::vector<Symbol>;

/// A sum of terms, each with its factor. It tells what a value is made of, and not what it is: a
/// choice between two values has the terms of both.
using Formula = std::map<Term, double>;

Formula sum_of(Formula a, const Formula& b, double factor = 1);

struct Address {
  const llvm::Argument* base = nullptr;  ///< null if it leads into no argument
  Formula bytes;
};

/// Works out the formulas of one kernel's values.
class Formulas {
 public:
  Formulas(const llvm::Function& kernel, const Signature& signature);

  Formula of(const llvm::Value* value, int lane = 0);
  Address address_of(const llvm::Value* pointer);

  /// Whether a comparison decides if a loop goes on.
  bool ends_loop(const llvm::Instruction& comparison) const;

  /// The start of each loop variable that has been met.
  const std::vector<Formula>& loop_starts() const { return loop_starts_; }

 private:
  Formula work_out(const llvm::Value* value, int lane);
  Formula of_arithmetic(const llvm::BinaryOperator& operation, int lane);
  Formula of_call(const llvm::CallInst& call, int lane);
  Formula of_load(const llvm::LoadInst& load, int lane);
  Formula of_phi(const llvm::PHINode& phi, int lane);

  /// Null unless the node is a loop's variable.
  const llvm::Value* start_of(const llvm::PHINode& phi) const;
  Formula loop_variable(const llvm::PHINode& phi, const Formula& start);

  /// What each pass adds to a loop's variable, if that is all that it does to it.
  std::optional<Formula> step_of(const llvm::PHINode& phi);

  const llvm::DataLayout& layout_;
  const Signature& signature_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::map<std::pair<const llvm::Value*, int>, Formula> values_;
  std::map<const llvm::Value*, Address> addresses_;
  std::vector<Formula> loop_starts_;
  std::map<const llvm::Value*, std::int64_t>
      iterations_;  ///< Symbol::which, by loop header or variable
};

}  // namespace clcompare::simulate
