#include "simulate/reading/formulas.hpp"

#include <algorithm>
#include <cmath>

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "simulate/operations.hpp"

namespace clcompare::simulate {
namespace {

using SymbolKind = Symbol::Kind;

#if LLVM_VERSION_MAJOR >= 20
using OffsetTerms = llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4>;
#else
using OffsetTerms = llvm::MapVector<llvm::Value*, llvm::APInt>;
#endif

/// A hash makes far more, and says nothing of sizes.
constexpr std::size_t most_terms = 48;
constexpr std::size_t most_factors = 5;

Formula constant_formula(double value) { return value == 0 ? Formula() : Formula{{{}, value}}; }
Formula formula_of(const Symbol& symbol) { return {{{symbol}, 1}}; }

std::optional<double> constant_in(const Formula& formula) {
  if (formula.size() != 1 || !formula.begin()->first.empty()) return std::nullopt;
  return formula.begin()->second;
}

Formula product_of(const Formula& a, const Formula& b) {
  Formula product;
  for (const auto& [left, left_factor] : a) {
    for (const auto& [right, right_factor] : b) {
      Term term;
      std::ranges::merge(left, right, std::back_inserter(term));
      if (term.size() <= most_factors && product.size() < most_terms)
        product[term] += left_factor * right_factor;
    }
  }
  return product;
}

Formula either_of(Formula a, const Formula& b) {
  if (a.size() < most_terms) a.insert(b.begin(), b.end());
  return a;
}

std::optional<SymbolKind> kind_of_query(std::string_view name) {
  if (name == "get_global_id") return SymbolKind::global_id;
  if (name == "get_local_id") return SymbolKind::local_id;
  if (name == "get_group_id") return SymbolKind::group_id;
  return name.starts_with("get_") ? std::optional(SymbolKind::extent) : std::nullopt;
}

}  // namespace

Formula sum_of(Formula a, const Formula& b, double factor) {
  for (const auto& [term, own_factor] : b) {
    if (a.size() < most_terms && (a[term] += factor * own_factor) == 0) a.erase(term);
  }
  return a;
}

Formulas::Formulas(const llvm::Function& kernel, const Signature& signature)
    : layout_(kernel.getParent()->getDataLayout()),
      signature_(signature),
      dominators_(const_cast<llvm::Function&>(kernel)),
      loops_(dominators_) {}

Formula Formulas::of(const llvm::Value* value, int lane) {
  if (!value->getType()->isVectorTy()) lane = 0;
  const auto [entry, is_new] = values_.try_emplace({value, lane});  // Empty, should it meet itself.
  if (is_new) entry->second = work_out(value, lane);
  return entry->second;
}

Formula Formulas::work_out(const llvm::Value* value, int lane) {
  const llvm::Type* number = value->getType()->getScalarType();
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value)) {
    if (value->getType()->isVectorTy()) constant = constant->getAggregateElement(lane);
    const auto* integer = llvm::dyn_cast_or_null<llvm::ConstantInt>(constant);
    return constant_formula(integer == nullptr ? 1 : static_cast<double>(integer->getSExtValue()));
  }
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(value)) {
    if (!number->isIntegerTy()) return constant_formula(1);
    return formula_of(
        {SymbolKind::setting, argument->getArgNo(), lane * number->getIntegerBitWidth() / 8});
  }
  if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(value))
    return of(cast->getOperand(0), lane);
  if (const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(value))
    return of_arithmetic(*operation, lane);
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(value)) return of_call(*call, lane);
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) return of_load(*load, lane);
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) return of_phi(*phi, lane);
  if (const auto* choice = llvm::dyn_cast<llvm::SelectInst>(value))
    return either_of(of(choice->getTrueValue(), lane), of(choice->getFalseValue(), lane));
  const auto lane_in = [&](const llvm::Value* index) {
    return static_cast<int>(constant_in(of(index)).value_or(0));
  };
  if (const auto* extract = llvm::dyn_cast<llvm::ExtractElementInst>(value))
    return of(extract->getVectorOperand(), lane_in(extract->getIndexOperand()));
  if (const auto* insert = llvm::dyn_cast<llvm::InsertElementInst>(value))
    return of(insert->getOperand(lane_in(insert->getOperand(2)) == lane ? 1 : 0), lane);
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(value)) {
    const auto mask = shuffle->getShuffleMask();
    const int from = std::max(0, mask[lane % mask.size()]);
    const int width = width_of(*shuffle->getOperand(0)->getType());
    return of(shuffle->getOperand(from / width), from % width);
  }
  return constant_formula(1);
}

Formula Formulas::of_arithmetic(const llvm::BinaryOperator& operation, int lane) {
  using llvm::Instruction;
  Formula left = of(operation.getOperand(0), lane);
  const Formula right = of(operation.getOperand(1), lane);
  const auto constant = constant_in(right);
  switch (operation.getOpcode()) {
    case Instruction::Add:
    case Instruction::FAdd:
    case Instruction::Or:
      return sum_of(left, right);
    case Instruction::Sub:
    case Instruction::FSub:
      return sum_of(left, right, -1);
    case Instruction::Mul:
    case Instruction::FMul:
      return product_of(left, right);
    case Instruction::Shl:
      return sum_of({}, left, std::exp2(constant.value_or(0)));
    case Instruction::LShr:
    case Instruction::AShr:
      return sum_of({}, left, std::exp2(-constant.value_or(0)));
    case Instruction::SDiv:
    case Instruction::UDiv:
      return sum_of({}, left, 1 / constant.value_or(1));
    default:
      return left;
  }
}

Formula Formulas::of_call(const llvm::CallInst& call, int lane) {
  const std::string_view name = builtin_name(call);
  const auto argument = [&](unsigned index) { return of(call.getArgOperand(index), lane); };
  if (call.arg_size() == 0) return constant_formula(1);
  if (const auto kind = kind_of_query(name))
    return formula_of({*kind, std::lround(constant_in(argument(0)).value_or(0))});
  if (name == "mul24") return product_of(argument(0), argument(1));
  if (name == "mad24") return sum_of(product_of(argument(0), argument(1)), argument(2));
  if (name == "min" || name == "max" || name == "select")
    return either_of(argument(0), argument(1));
  const bool keeps_its_argument =
      name == "clamp" || name == "abs" || name == "floor" || name.starts_with("convert_");
  return keeps_its_argument ? argument(0) : constant_formula(1);
}

Formula Formulas::of_load(const llvm::LoadInst& load, int lane) {
  const Address address = address_of(load.getPointerOperand());
  const llvm::Type* number = load.getType()->getScalarType();
  if (address.base == nullptr || !number->isIntegerTy()) return constant_formula(1);
  const Parameter& parameter = signature_.parameters[address.base->getArgNo()];
  if (parameter.kind == ParameterKind::local) return constant_formula(1);
  const auto fixed = address.bytes.find({});
  const std::int64_t each_bytes = std::max<std::int64_t>(1, parameter.size_bytes);
  const std::int64_t offset_bytes =
      (fixed == address.bytes.end() ? 0 : std::llround(fixed->second)) +
      lane * number->getIntegerBitWidth() / 8;
  const bool is_uniform = address.bytes.size() == address.bytes.count({});
  return formula_of({is_uniform ? SymbolKind::setting : SymbolKind::element,
                     address.base->getArgNo(),
                     (offset_bytes % each_bytes + each_bytes) % each_bytes});
}

const llvm::Value* Formulas::start_of(const llvm::PHINode& phi) const {
  if (!loops_.isLoopHeader(phi.getParent())) return nullptr;
  const llvm::BasicBlock* before = loops_.getLoopFor(phi.getParent())->getLoopPredecessor();
  return before == nullptr ? nullptr : phi.getIncomingValueForBlock(before);
}

std::optional<Formula> Formulas::step_of(const llvm::PHINode& phi) {
  const llvm::Loop* loop = loops_.getLoopFor(phi.getParent());
  for (const llvm::Value* incoming : phi.incoming_values()) {
    const auto* next = llvm::dyn_cast<llvm::Instruction>(incoming);
    const bool adds = next != nullptr && (next->getOpcode() == llvm::Instruction::Add ||
                                          llvm::isa<llvm::GetElementPtrInst>(next));
    if (!adds || !loop->contains(next) || next->getOperand(0) != &phi) continue;
    const Formula step = of(next->getOperand(1));
    if (step.size() != 1) continue;
    const Term& term = step.begin()->first;
    if (std::ranges::count(term, SymbolKind::setting, &Symbol::kind) == std::ssize(term))
      return term.empty() ? constant_formula(1) : step;
  }
  return std::nullopt;
}

/// Variables that step along with each other share their symbol, so a bound on one bounds all.
Formula Formulas::loop_variable(const llvm::PHINode& phi, const Formula& start) {
  loop_starts_.push_back(start);
  const auto step = step_of(phi);
  const llvm::Value* owner = phi.getParent();
  const auto which = iterations_.try_emplace(step ? owner : &phi, iterations_.size()).first->second;
  return sum_of(
      product_of(formula_of({SymbolKind::iteration, which}), step.value_or(constant_formula(1))),
      start);
}

Formula Formulas::of_phi(const llvm::PHINode& phi, int lane) {
  if (const llvm::Value* start = start_of(phi))
    return phi.getType()->isIntOrIntVectorTy() ? loop_variable(phi, of(start, lane))
                                               : constant_formula(1);
  Formula any;
  for (const llvm::Value* incoming : phi.incoming_values())
    any = either_of(any, of(incoming, lane));
  return any;
}

Address Formulas::address_of(const llvm::Value* pointer) {
  pointer = pointer->stripPointerCasts();
  const auto [entry, is_new] = addresses_.try_emplace(pointer);
  if (!is_new) return entry->second;
  Address address{llvm::dyn_cast<llvm::Argument>(pointer)};
  if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
    address = address_of(step->getPointerOperand());
    const unsigned bits = layout_.getIndexSizeInBits(step->getPointerAddressSpace());
    OffsetTerms indices;
    llvm::APInt fixed(bits, 0);
    step->collectOffset(layout_, bits, indices, fixed);
    address.bytes = sum_of(address.bytes, constant_formula(fixed.signedRoundToDouble()));
    for (const auto& [index, each_bytes] : indices)
      address.bytes = sum_of(address.bytes, of(index), each_bytes.signedRoundToDouble());
  } else if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(pointer)) {
    const llvm::Value* start = start_of(*phi);
    address = address_of(start != nullptr ? start : phi->getIncomingValue(0));
    if (start != nullptr) {
      const auto each_bytes =
          address.base == nullptr ? 1 : signature_.parameters[address.base->getArgNo()].size_bytes;
      address.bytes = sum_of(address.bytes, loop_variable(*phi, {}),
                             static_cast<double>(std::max<std::int64_t>(1, each_bytes)));
    }
  } else if (const auto* choice = llvm::dyn_cast<llvm::SelectInst>(pointer)) {
    address = address_of(choice->getTrueValue());
  }
  return entry->second = address;
}

bool Formulas::ends_loop(const llvm::Instruction& comparison) const {
  const llvm::Loop* loop = loops_.getLoopFor(comparison.getParent());
  return loop != nullptr && llvm::any_of(comparison.users(), [&](const llvm::User* user) {
           const auto* next = llvm::cast<llvm::Instruction>(user);
           if (llvm::isa<llvm::SelectInst, llvm::BinaryOperator>(next))
             return next->getType()->isIntegerTy(1) && ends_loop(*next);
           return next->isTerminator() && loop->contains(next) &&
                  loop->isLoopExiting(next->getParent());
         });
}

}  // namespace clcompare::simulate
