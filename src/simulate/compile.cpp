#include "simulate/compile.hpp"

#include <array>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "simulate/data_flow.hpp"
#include "simulate/unsupported.hpp"

namespace clcompare::simulate {
namespace {

// Oclgrind's own optimiser goes for size: it merges the arms of a branch, and keeps arrays in
// memory that a GPU's compiler unrolls into registers. These passes inline, hoist and unroll, and
// leave branches and source lines as they are.
constexpr const char* passes =
    "always-inline,globaldce,function(sroa,early-cse,sccp,instsimplify,simplifycfg,"
    "loop-mssa(loop-rotate,licm),loop(loop-unroll-full),sroa,instsimplify,simplifycfg,"
    "loop(loop-unroll-full),sroa,gvn<no-load-pre>,loop-mssa(licm),dse,instsimplify,adce,"
    "simplifycfg,"
    "loop-simplify)";

// As written: the first passes turn variables into values. The others spare the simulator some
// arithmetic, and run while the accesses to memory are pinned.
constexpr const char* inlining_passes = "always-inline,globaldce,function(mem2reg)";
constexpr const char* pinned_passes =
    "function(early-cse,sccp,instsimplify,simplifycfg,loop-mssa(loop-rotate,licm),simplifycfg,loop-"
    "simplify)";

// For reading: each loop stays as it is written, and each variable becomes a value.
constexpr const char* reading_passes =
    "always-inline,function(sroa,early-cse,instsimplify,simplifycfg,adce,loop-simplify)";

void set_unrolling_once() {
  constexpr std::array options{"clcompare", "-unroll-threshold=1500", "-unroll-peel-max-count=0"};
  [[maybe_unused]] static const bool is_set =
      (LLVMParseCommandLineOptions(options.size(), options.data(), ""), true);
}

/// Other options tune a driver's compiler, and Oclgrind refuses those that it does not know.
std::string front_end_options(const std::string& options) {
  std::string kept =
      "-I . -O2 -disable-llvm-passes -w -D__asm__=asm -D__asm=asm" + options_to_hide_extensions();
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    const bool is_tuning = word.starts_with("-cl-") && !word.starts_with("-cl-std=");
    if (!is_tuning && !word.starts_with("-O") && !word.starts_with("-W")) kept += " " + word;
  }
  return kept;
}

/// Oclgrind's log counts lines from the first macro, so the line is quoted and not numbered.
std::string first_error(const std::string& log) {
  if (log.find("'asm'") != std::string::npos) return "it holds inline assembly, such as PTX";
  std::istringstream lines(log.substr(std::min(log.find("error: "), log.size())));
  std::string error;
  std::string line;
  std::getline(lines, error);
  std::getline(lines >> std::ws, line);
  return "the code does not compile, with the " + error +
         (line.empty() ? "" : " in `" + line + "`");
}

/// A draft runs one program many times, so the last is kept.
const std::vector<unsigned char>& unoptimised_bitcode(const std::string& source,
                                                      const std::string& options) {
  static std::string last_key;
  static std::vector<unsigned char> bitcode;
  if (last_key == options + "\n" + source) return bitcode;
  const oclgrind::Context context;
  oclgrind::Program program(&context, source);
  if (!program.build(oclgrind::Program::BUILD, front_end_options(options).c_str()))
    throw CompileError(first_error(program.getBuildLog()), program.getBuildLog());
  bitcode.resize(program.getBinarySize());
  last_key = options + "\n" + source;
  program.getBinary(bitcode.data());
  return bitcode;
}

bool is_kernel(const llvm::Function& function) {
  return !function.isDeclaration() && function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL;
}

/// With no `kernel`, all the kernels stay.
void prepare_for_passes(llvm::Module& module, const llvm::Function* kernel) {
  for (llvm::Function& function : module) {
    const bool is_pure = function.isDeclaration() && function.onlyReadsMemory();
    if (is_pure) {
      function.removeFnAttr(llvm::Attribute::Convergent);
      function.addFnAttr(llvm::Attribute::WillReturn);
    } else if (!function.isDeclaration() && &function != kernel) {
      function.removeFnAttr(llvm::Attribute::NoInline);
      function.addFnAttr(llvm::Attribute::AlwaysInline);
      if (kernel != nullptr || !is_kernel(function))
        function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && call->onlyReadsMemory()) call->setNotConvergent();
    }
  }
}

/// Takes out what the passes leave and Oclgrind cannot run: hints, and values that are undefined.
void make_runnable(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty()) {
      instruction.eraseFromParent();
      continue;
    }
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      const llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr || !callee->isDeclaration())
        throw std::runtime_error("it calls a function recursively, or with no prototype");
    }
    for (llvm::Use& operand : instruction.operands()) {
      auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      if (constant == nullptr) continue;
      llvm::Type* type = constant->getType();
      if (llvm::isa<llvm::UndefValue>(constant)) {
        operand = llvm::Constant::getNullValue(type);
      } else if (constant->containsUndefOrPoisonElement()) {
        operand = llvm::Constant::replaceUndefsWith(
            constant, llvm::Constant::getNullValue(type->getScalarType()));
      }
    }
  }
}

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

std::unique_ptr<llvm::Module> parse_module(const std::vector<unsigned char>& bitcode,
                                           llvm::LLVMContext& context) {
  const Owned<LLVMOpaqueMemoryBuffer> input(
      LLVMCreateMemoryBufferWithMemoryRangeCopy(reinterpret_cast<const char*>(bitcode.data()),
                                                bitcode.size(), ""),
      LLVMDisposeMemoryBuffer);
  LLVMModuleRef parsed = nullptr;
  LLVMParseBitcodeInContext2(llvm::wrap(&context), input.get(), &parsed);
  return std::unique_ptr<llvm::Module>(llvm::unwrap(parsed));
}

void run_passes(llvm::Module& module, const char* pipeline) {
  set_unrolling_once();
  const Owned<LLVMOpaquePassBuilderOptions> options(LLVMCreatePassBuilderOptions(),
                                                    LLVMDisposePassBuilderOptions);
  if (LLVMErrorRef error = LLVMRunPasses(llvm::wrap(&module), pipeline, nullptr, options.get())) {
    const Owned<char> message(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage);
    throw std::runtime_error(message.get());
  }
}

/// An optimiser moves a read out of its branch, or deletes an access past the end, if it knows the
/// array's size. It leaves a volatile access alone. Reads through an argument stay free, so that a
/// loop's bound is read once.
void pin_accesses(llvm::Function& kernel, bool pins) {
  const auto is_argument = [](const llvm::Value* array) {
    return llvm::isa<llvm::Argument>(array);
  };
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) store->setVolatile(pins);
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load != nullptr &&
        !(pins && llvm::all_of(arrays_behind(load->getPointerOperand()), is_argument)))
      load->setVolatile(pins);
  }
}

struct OptimisedKernel {
  Owned<LLVMOpaqueMemoryBuffer> bitcode;
  std::optional<std::string> unsupported_feature;
};

OptimisedKernel optimise(const std::vector<unsigned char>& bitcode, const std::string& name,
                         Optimisation optimisation) {
  llvm::LLVMContext context;
  const auto module = parse_module(bitcode, context);
  llvm::Function* kernel = module->getFunction(name);
  if (kernel == nullptr || !is_kernel(*kernel))
    throw std::runtime_error("the source has no kernel of that name");
  prepare_for_passes(*module, kernel);
  if (optimisation == Optimisation::like_a_gpu) {
    run_passes(*module, passes);
  } else {
    run_passes(*module, inlining_passes);
    pin_accesses(*kernel, true);
    run_passes(*module, pinned_passes);
    pin_accesses(*kernel, false);
  }
  make_runnable(*kernel);
  return {{LLVMWriteBitcodeToMemoryBuffer(llvm::wrap(module.get())), LLVMDisposeMemoryBuffer},
          unsupported_feature(*kernel)};
}

/// Oclgrind says why it cannot make a kernel only on standard error, after a line of its own.
std::unique_ptr<oclgrind::Kernel> make_kernel(oclgrind::Program& program, const std::string& name,
                                              const std::optional<std::string>& feature) {
  std::stringstream complaint;
  auto* const terminal = std::cerr.rdbuf(complaint.rdbuf());
  std::unique_ptr<oclgrind::Kernel> kernel(program.createKernel(name));
  std::cerr.rdbuf(terminal);
  if (kernel) return kernel;
  std::string reason;
  for (int line = 0; line < 3; ++line) std::getline(complaint, reason);
  throw std::runtime_error(feature.value_or(reason_from(reason)));
}

}  // namespace

void for_each_kernel(const std::string& source, const std::string& options,
                     const std::function<void(const llvm::Function&)>& read) {
  const auto& bitcode = unoptimised_bitcode(source, options);
  llvm::LLVMContext context;
  const auto whole = parse_module(bitcode, context);
  prepare_for_passes(*whole, nullptr);
  run_passes(*whole, reading_passes);
  for (const llvm::Function& function : *whole) {
    if (is_kernel(function)) read(function);
  }
}

CompiledKernel compile(const std::string& source, const std::string& options,
                       const std::string& kernel, Optimisation optimisation) {
  // A draft launches each kernel many times, and a file may have hundreds that it does not need.
  static std::string last_key;
  static std::map<std::pair<std::string, Optimisation>, OptimisedKernel> kept;
  if (last_key != options + "\n" + source) kept.clear();
  last_key = options + "\n" + source;
  if (!kept.contains({kernel, optimisation})) {
    kept.emplace(std::pair(kernel, optimisation),
                 optimise(unoptimised_bitcode(source, options), kernel, optimisation));
  }
  const auto& [bitcode, feature] = kept.at({kernel, optimisation});
  CompiledKernel compiled{std::make_unique<oclgrind::Context>()};
  compiled.program.reset(oclgrind::Program::createFromBitcode(
      compiled.context.get(),
      reinterpret_cast<const unsigned char*>(LLVMGetBufferStart(bitcode.get())),
      LLVMGetBufferSize(bitcode.get())));
  compiled.kernel = make_kernel(*compiled.program, kernel, feature);
  return compiled;
}

}  // namespace clcompare::simulate
