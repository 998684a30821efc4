#include "simulate/reading/reading.hpp"

#include <utility>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "simulate/compile.hpp"
#include "simulate/data_flow.hpp"
#include "simulate/operations.hpp"
#include "simulate/reading/roles.hpp"

namespace clcompare::simulate {
namespace {

class KernelReader {
 public:
  KernelReader(const llvm::Function& kernel, KernelReading& reading)
      : kernel_(kernel), reading_(reading), formulas_(kernel, reading.signature) {}

  void read() {
    const DataFlow flow(kernel_);
    for (const llvm::Instruction& instruction : llvm::instructions(kernel_)) {
      const std::string_view name = builtin_name(instruction);
      if (name.starts_with("get_") || name == "barrier") read_query(instruction, name);
      if (name.starts_with("read_image") || name.starts_with("write_image")) {
        read_pixel_access(llvm::cast<llvm::CallInst>(instruction), name);
      } else if (name != "printf" && name != "prefetch" && !name.starts_with("get_")) {
        for (const bool writes : {false, true}) read_access(instruction, name, writes);
      }
      read_arithmetic(instruction, name);
      reading_.uses_floats |= instruction.getType()->isFPOrFPVectorTy();
      reading_.uses_atomics |= name.starts_with("atom");
      if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
        read_fixed_arrays(*step);
      const ArgumentSet steering = flow.steering(instruction);
      for (std::size_t i = 0; i < std::min(reading_.uses.size(), steering.size()); ++i)
        reading_.uses[i].steers |= steering[i];
    }
    clues_.loop_starts = formulas_.loop_starts();
    if (!asks_for_position_) std::ranges::fill(reading_.range_powers, 0);
    find_roles(clues_, reading_);
  }

 private:
  void read_query(const llvm::Instruction& call, std::string_view name) {
    reading_.uses_groups |= name == "barrier" || name.starts_with("get_local_") ||
                            name == "get_group_id" || name == "get_num_groups";
    if (!name.ends_with("_id") || llvm::cast<llvm::CallInst>(call).arg_size() == 0) return;
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(call.getOperand(0));
    const std::size_t dimension = constant == nullptr ? 0 : constant->getZExtValue();
    if (dimension < 3 && reading_.range_powers.size() <= dimension)
      reading_.range_powers.resize(dimension + 1, 1);
    asks_for_position_ |= name != "get_local_id";
  }

  void read_pixel_access(const llvm::CallInst& call, std::string_view name) {
    const bool writes = name.starts_with("write");
    if (const auto* image = llvm::dyn_cast<llvm::Argument>(call.getArgOperand(0))) {
      ParameterUse& use = reading_.uses[image->getArgNo()];
      (writes ? use.is_written : use.is_read) = true;
      use.pixel_type = name.ends_with("ui") ? "uint" : (name.ends_with('i') ? "int" : "float");
    }
    const llvm::Value* position = call.getArgOperand(writes ? 1 : call.arg_size() - 1);
    for (int lane = 0; lane < width_of(*position->getType()); ++lane)
      clues_.indices.push_back({formulas_.of(position, lane), writes});
  }

  void read_access(const llvm::Instruction& instruction, std::string_view name, bool writes) {
    const llvm::Value* pointer = pointer_of(instruction, writes);
    if (pointer == nullptr || name.starts_with(writes ? "vload" : "vstore")) return;
    Formula index = formulas_.address_of(pointer).bytes;
    if (name.starts_with("vload") || name.starts_with("vstore")) {
      const llvm::Value* value = writes ? instruction.getOperand(0) : &instruction;
      index = sum_of(index, formulas_.of(instruction.getOperand(writes ? 1 : 0)),
                     width_of(*value->getType()) * value->getType()->getScalarSizeInBits() / 8.0);
    }
    const bool is_atomic = name.starts_with("atom");
    clues_.indices.push_back({index, writes && !is_atomic});

    llvm::SmallVector<const llvm::Value*> arrays;
    llvm::getUnderlyingObjects(pointer, arrays, nullptr, 0);
    for (const llvm::Value* array : arrays) {
      const auto* argument = llvm::dyn_cast<llvm::Argument>(array);
      if (argument == nullptr) continue;
      ParameterUse& use = reading_.uses[argument->getArgNo()];
      (writes ? use.is_written : use.is_read) = true;
      use.is_atomic |= is_atomic;
      use.power = std::max(use.power, power_of_index(index));
    }
  }

  /// As in `body.history[k]`, where k is a loop's variable and nothing more.
  void read_fixed_arrays(const llvm::GetElementPtrInst& step) {
    const llvm::Type* outer = nullptr;
    for (auto part = llvm::gep_type_begin(step); part != llvm::gep_type_end(step); ++part) {
      const auto* array =
          llvm::dyn_cast_or_null<llvm::ArrayType>(std::exchange(outer, part.getIndexedType()));
      const Formula index = formulas_.of(part.getOperand());
      if (array == nullptr || index.size() != 1) continue;
      const auto& [term, factor] = *index.begin();
      if (term.size() != 1 || term[0].kind != Symbol::Kind::iteration) continue;
      const auto length = static_cast<std::int64_t>(array->getNumElements());
      std::int64_t& shortest = clues_.array_lengths.try_emplace(term[0], length).first->second;
      shortest = std::min(shortest, length);
    }
  }

  void read_arithmetic(const llvm::Instruction& instruction, std::string_view name) {
    const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
    const bool ends_loop = comparison != nullptr && formulas_.ends_loop(instruction);
    const bool is_bound = comparison != nullptr || name == "min" || name == "clamp";
    const bool is_equality = comparison != nullptr && !ends_loop && comparison->isEquality();
    if (!is_bound && !instruction.isIntDivRem()) return;
    const llvm::Value* first = instruction.getOperand(0);
    for (int lane = 0; first->getType()->isIntOrIntVectorTy() && lane < width_of(*first->getType());
         ++lane) {
      const Formula left = formulas_.of(first, lane);
      const Formula right = formulas_.of(instruction.getOperand(name == "clamp" ? 2 : 1), lane);
      const Formula difference = sum_of(left, right, -1);
      if (!is_bound) {
        clues_.divisions.push_back({left, right});
      } else if (!is_equality ||
                 difference.contains({})) {  // `y == height - 1`, but not `y == row`.
        clues_.comparisons.push_back({difference, ends_loop});
      }
    }
  }

  const llvm::Function& kernel_;
  KernelReading& reading_;
  Formulas formulas_;
  IntegerClues clues_;
  bool asks_for_position_ = false;
};

}  // namespace

std::vector<KernelReading> read_kernels(const std::string& source, const std::string& options) {
  std::vector<KernelReading> readings;
  try {
    for_each_kernel(source, options, [&](const llvm::Function& kernel) {
      KernelReading& reading = readings.emplace_back();
      read_parameters(kernel, reading);
      KernelReader(kernel, reading).read();
    });
  } catch (const CompileError& error) {
    throw std::runtime_error(error.log);
  }
  return readings;
}

}  // namespace clcompare::simulate
