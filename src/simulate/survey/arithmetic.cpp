#include <algorithm>
#include <bit>
#include <cmath>

#include "simulate/survey/columns.hpp"

namespace clcompare::simulate {
namespace {

using llvm::Instruction;

double real_of(std::int64_t element) { return std::bit_cast<double>(element); }

std::uint64_t without_sign(std::int64_t element, unsigned bits) {
  return static_cast<std::uint64_t>(element) << (64 - bits) >> (64 - bits);
}

/// The operands of an instruction, of which missing ones repeat the last.
struct Calculation {
  const Instruction& instruction;
  Columns& columns;
  Known a, b, c;

  /// `function` takes two integers without their signs. Its result is cut to the type.
  template <typename Function>
  const Column* on_unsigned(Function function) const {
    const unsigned from = instruction.getOperand(0)->getType()->getScalarSizeInBits();
    return on_signed([=](std::int64_t x, std::int64_t y) {
      return function(without_sign(x, from), without_sign(y, from));
    });
  }

  template <typename Function>
  const Column* on_signed(Function function) const {
    const unsigned bits = instruction.getType()->getScalarSizeInBits();
    return columns.compute(
        [=, a = a, b = b](std::size_t i) { return extended(function(a[i], b[i]), bits); });
  }

  /// `function` takes three elements as they are. Its result is rounded to the type.
  template <typename Function>
  const Column* to_real(Function function) const {
    const bool is_single = instruction.getType()->isFloatTy();
    return columns.compute([=, a = a, b = b, c = c](std::size_t i) {
      const double value = function(a[i], b[i], c[i]);
      return std::bit_cast<std::int64_t>(is_single ? static_cast<float>(value) : value);
    });
  }

  template <typename Function>
  const Column* on_reals(Function function) const {
    return to_real([=](auto x, auto y, auto /*z*/) { return function(real_of(x), real_of(y)); });
  }
};

const Column* calculate_integer(const Calculation& on) {
  const unsigned bits = on.instruction.getType()->getScalarSizeInBits();
  switch (on.instruction.getOpcode()) {
    case Instruction::Add:
      return on.on_unsigned(std::plus());
    case Instruction::Sub:
      return on.on_unsigned(std::minus());
    case Instruction::Mul:
      return on.on_unsigned(std::multiplies());
    case Instruction::And:
      return on.on_unsigned(std::bit_and());
    case Instruction::Or:
      return on.on_unsigned(std::bit_or());
    case Instruction::Xor:
      return on.on_unsigned(std::bit_xor());
    case Instruction::Shl:
      return on.on_unsigned([=](auto x, auto y) { return x << (y & (bits - 1)); });
    case Instruction::LShr:
      return on.on_unsigned([=](auto x, auto y) { return x >> (y & (bits - 1)); });
    case Instruction::AShr:
      return on.on_signed([=](auto x, auto y) { return x >> (y & (bits - 1)); });
    case Instruction::UDiv:
      return on.on_unsigned([](auto x, auto y) { return y == 0 ? 0 : x / y; });
    case Instruction::URem:
      return on.on_unsigned([](auto x, auto y) { return y == 0 ? 0 : x % y; });
    case Instruction::SDiv:
      return on.on_signed([](auto x, auto y) { return y == 0 || x == INT64_MIN ? 0 : x / y; });
    case Instruction::SRem:
      return on.on_signed([](auto x, auto y) { return y == 0 || x == INT64_MIN ? 0 : x % y; });
    case Instruction::ZExt:
    case Instruction::Trunc:
      return on.on_unsigned([](auto x, auto /*y*/) { return x; });
    case Instruction::SExt:
      if (!on.instruction.getOperand(0)->getType()->isIntegerTy(1)) return on.a.column;
      return on.on_signed([](auto x, auto /*y*/) { return -x; });
    case Instruction::FPToSI:
    case Instruction::FPToUI:
      return on.on_signed([](auto x, auto /*y*/) {
        return std::abs(real_of(x)) < 9e18 ? static_cast<std::int64_t>(real_of(x)) : 0;
      });
    default:
      return nullptr;
  }
}

const Column* calculate_real(const Calculation& on) {
  const unsigned from = on.instruction.getOperand(0)->getType()->getScalarSizeInBits();
  switch (on.instruction.getOpcode()) {
    case Instruction::FAdd:
      return on.on_reals(std::plus());
    case Instruction::FSub:
      return on.on_reals(std::minus());
    case Instruction::FMul:
      return on.on_reals(std::multiplies());
    case Instruction::FDiv:
      return on.on_reals(std::divides());
    case Instruction::FNeg:
      return on.on_reals([](double x, double /*y*/) { return -x; });
    case Instruction::FPExt:
    case Instruction::FPTrunc:
      return on.on_reals([](double x, double /*y*/) { return x; });
    case Instruction::SIToFP:
      return on.to_real([](auto x, auto /*y*/, auto /*z*/) { return x; });
    case Instruction::UIToFP:
      return on.to_real([=](auto x, auto /*y*/, auto /*z*/) { return without_sign(x, from); });
    default:
      return nullptr;
  }
}

const Column* calculate_function(const Calculation& on, std::string_view name) {
  if (on.instruction.getType()->isFloatingPointTy()) {
    if (name == "llvm.fmuladd" || name == "mad" || name == "fma")
      return on.to_real(
          [](auto x, auto y, auto z) { return real_of(x) * real_of(y) + real_of(z); });
    if (name == "fabs") return on.on_reals([](double x, double /*y*/) { return std::abs(x); });
    if (name == "sqrt") return on.on_reals([](double x, double /*y*/) { return std::sqrt(x); });
    return nullptr;
  }
  // Indices and counts are small enough for their sign not to matter.
  const unsigned bits = on.instruction.getType()->getScalarSizeInBits();
  const auto on_three = [&](auto function) {
    return on.columns.compute([=, a = on.a, b = on.b, c = on.c](std::size_t i) {
      return extended(function(a[i], b[i], c[i]), bits);
    });
  };
  if (bits < 32) return nullptr;
  if (name == "min") return on.on_signed([](auto x, auto y) { return std::min(x, y); });
  if (name == "max") return on.on_signed([](auto x, auto y) { return std::max(x, y); });
  if (name == "mul24") return on.on_unsigned(std::multiplies());
  if (name == "mad24") return on_three([](auto x, auto y, auto z) { return x * y + z; });
  if (name == "clamp")
    return on_three([](auto x, auto low, auto high) { return std::min(std::max(x, low), high); });
  return nullptr;
}

const Column* compare(const Calculation& on, const llvm::CmpInst& test) {
  if (test.isFPPredicate()) {
    // These predicates have a bit each for equal, greater, less and unordered.
    return on.on_signed([wanted = unsigned{test.getPredicate()}](std::int64_t x, std::int64_t y) {
      const double a = real_of(x);
      const double b = real_of(y);
      using llvm::CmpInst;
      const unsigned found = (a == b ? CmpInst::FCMP_OEQ : CmpInst::FCMP_FALSE) |
                             (a > b ? CmpInst::FCMP_OGT : CmpInst::FCMP_FALSE) |
                             (a < b ? CmpInst::FCMP_OLT : CmpInst::FCMP_FALSE);
      return (wanted & (found == 0 ? unsigned{CmpInst::FCMP_UNO} : found)) != 0;
    });
  }
  const auto predicate = test.getPredicate();
  const bool if_equal = llvm::CmpInst::isTrueWhenEqual(predicate);
  const bool is_unequal = predicate == llvm::CmpInst::ICMP_NE;
  const bool if_less =
      is_unequal || llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate);
  const bool if_greater =
      is_unequal || llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate);
  // Extending the sign keeps the order of unsigned values too.
  const std::int64_t flip = test.isUnsigned() ? INT64_MIN : 0;
  return on.on_signed([=](auto x, auto y) {
    return x == y ? if_equal : ((x ^ flip) < (y ^ flip) ? if_less : if_greater);
  });
}

}  // namespace

const Column* calculate(const Instruction& instruction, std::span<const Known> operands,
                        Columns& columns) {
  const auto operand = [&](std::size_t i) { return operands[std::min(i, operands.size() - 1)]; };
  const Calculation on{instruction, columns, operand(0), operand(1), operand(2)};
  if (llvm::isa<llvm::FreezeInst>(instruction)) return on.a.column;
  if (llvm::isa<llvm::SelectInst>(instruction)) {
    return columns.compute(
        [a = on.a, b = on.b, c = on.c](std::size_t i) { return a[i] != 0 ? b[i] : c[i]; });
  }
  if (const auto* test = llvm::dyn_cast<llvm::CmpInst>(&instruction))
    return on.a.argument == on.b.argument ? compare(on, *test) : nullptr;
  if (llvm::isa<llvm::CallInst>(instruction))
    return calculate_function(on, builtin_name(instruction));
  return instruction.getType()->isIntegerTy() ? calculate_integer(on) : calculate_real(on);
}

}  // namespace clcompare::simulate
