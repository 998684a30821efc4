#include <exception>

#include <llvm/IR/InstIterator.h>

#include "simulate/arguments.hpp"
#include "simulate/data_flow.hpp"
#include "simulate/lines.hpp"
#include "simulate/reading/reading.hpp"

namespace clcompare::simulate {
namespace {

/// Oclgrind takes this long to word a complaint, in instructions.
constexpr std::int64_t complaint_cost = 1000;

/// Oclgrind runs every group, and each work-item to its end before the next. So this takes over
/// when the first group begins, runs groups of its own choice, and then ends the launch.
class SamplingPlugin : public oclgrind::Plugin {
 public:
  SamplingPlugin(const oclgrind::Context& context, const Simulation& simulation,
                 const KernelCode& code, MemoryWatch& watch)
      : Plugin(&context), simulation_(simulation), code_(code), watch_(watch) {}

  const SampledLaunch& outcome() const {
    if (failure_) std::rethrow_exception(failure_);
    return sampled_;
  }

  bool isThreadSafe() const override { return false; }
  void kernelBegin(const oclgrind::KernelInvocation* launch) override { launch_ = launch; }

  void workGroupBegin(const oclgrind::WorkGroup* /*group*/) override {
    // Oclgrind reports accesses only while it has a current work-item, and any will do.
    const_cast<oclgrind::KernelInvocation*>(launch_)->switchWorkItem({0, 0, 0});
    try {
      sampled_ = sample_groups(*launch_, simulation_, code_, watch_);
    } catch (const oclgrind::FatalError& error) {
      failure_ = std::make_exception_ptr(std::runtime_error(error.what()));
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
    throw oclgrind::FatalError("the sample is complete", "", 0);
  }

  void memoryLoad(const oclgrind::Memory* memory, const oclgrind::WorkItem* /*item*/,
                  size_t address, size_t size) override {
    watch_.note(*memory, UseKind::read, address, size, nullptr);
  }
  void memoryStore(const oclgrind::Memory* memory, const oclgrind::WorkItem* /*item*/,
                   size_t address, size_t size, const uint8_t* data) override {
    watch_.note(*memory, UseKind::write, address, size, data);
  }
  void memoryAtomicLoad(const oclgrind::Memory* memory, const oclgrind::WorkItem* /*item*/,
                        oclgrind::AtomicOp /*operation*/, size_t address, size_t size) override {
    watch_.note(*memory, UseKind::atomic, address, size, nullptr);
  }
  void log(oclgrind::MessageType /*type*/, const char* /*message*/) override {
    watch_.extra_work += complaint_cost;
  }

 private:
  const Simulation& simulation_;
  const KernelCode& code_;
  MemoryWatch& watch_;
  const oclgrind::KernelInvocation* launch_ = nullptr;
  SampledLaunch sampled_;
  std::exception_ptr failure_;
};

oclgrind::Size3 to_size3(std::vector<std::int64_t> range, std::int64_t missing = 1) {
  range.resize(3, missing);
  return oclgrind::Size3(range[0], range[1], range[2]);
}

MathsOptions maths_options(const std::string& options) {
  const auto has = [&](const char* option) { return options.find(option) != std::string::npos; };
  return {has("-cl-fast-relaxed-math"), has("-cl-single-precision-constant")};
}

std::vector<std::size_t> steering_arguments(const std::string& source, const std::string& options,
                                            const std::string& kernel) {
  const CompiledKernel compiled = compile(source, options, kernel);
  const llvm::Function& function = *compiled.kernel->getFunction();
  const DataFlow flow(function);
  ArgumentSet steering;
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    steering |= flow.steering(instruction);
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < steering.size(); ++i) {
    if (steering[i]) indices.push_back(i);
  }
  return indices;
}

Inspection run_sample(const Simulation& simulation, const CompiledKernel& compiled) {
  const Program& program = program_of(simulation.instance, simulation.dispatch);
  const Dispatch& dispatch = simulation.dispatch;
  const KernelCode code =
      read_code(*compiled.kernel->getFunction(), maths_options(program.options));
  const BoundArguments bound = bind_arguments(simulation, compiled);
  MemoryWatch watch(simulation, code, bound.buffer_at);
  watch.has_made_up_data = simulation.lacks_data;

  oclgrind::Context& context = *compiled.context;
  SamplingPlugin plugin(context, simulation, code, watch);
  context.registerPlugin(&plugin);
  oclgrind::KernelInvocation::run(&context, compiled.kernel.get(), dispatch.global.size(),
                                  to_size3(dispatch.offset, 0), to_size3(dispatch.global),
                                  to_size3(simulation.local));
  context.unregisterPlugin(&plugin);
  return sum_by_line(plugin.outcome(), code, watch);
}

std::set<std::string> private_arrays(const CompiledKernel& compiled) {
  std::set<std::string> names;
  for (const llvm::Instruction& instruction : llvm::instructions(*compiled.kernel->getFunction())) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && variable->getAllocatedType()->isArrayTy())
      names.insert(array_name(*variable));
  }
  return names;
}

Inspection simulate_launch(const Simulation& simulation) {
  const auto compiled = [&](Optimisation optimisation) {
    return compile(simulation.source, program_of(simulation.instance, simulation.dispatch).options,
                   simulation.instance.launches[simulation.dispatch.launch].kernel, optimisation);
  };
  Inspection inspection = run_sample(simulation, compiled(Optimisation::like_a_gpu));
  const CompiledKernel plain = compiled(Optimisation::keep_arrays);
  const auto arrays = private_arrays(plain);
  if (arrays.empty()) return inspection;

  Simulation again = simulation;
  again.budget /= 8;
  again.watch = nullptr;
  again.lacks_data = true;  // The first sample has changed it.
  for (const KernelFault& fault : run_sample(again, plain).faults) {
    if (arrays.contains(fault.array)) inspection.faults.push_back(fault);
  }
  return inspection;
}

}  // namespace
}  // namespace clcompare::simulate

extern "C" [[gnu::visibility("default")]] const clcompare::Simulator clcompare_simulator{
    clcompare::simulate::steering_arguments, clcompare::simulate::simulate_launch,
    clcompare::simulate::read_kernels};
