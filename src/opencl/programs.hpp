#pragma once

#include <map>
#include <optional>
#include <string>

#include "clcompare/job/signature.hpp"
#include "opencl/devices.hpp"

namespace clcompare::opencl {

struct BuiltProgram {
  cl::Program program;
  std::string options;
  double build_s = 0;
  std::map<std::string, Signature> signatures;  ///< of the kernels that have been asked for
};

/// Throws a CaseFailure with the compiler's log.
BuiltProgram build(const OpenDevice& device, const Program& program);

std::vector<std::string> kernel_names(const BuiltProgram& built);

/// Empty if the driver keeps no argument information.
std::optional<Signature> read_signature(const OpenDevice& device, const Program& program,
                                        const cl::Kernel& kernel);

/// Builds each distinct program once, and remembers failures too.
class ProgramCache {
 public:
  BuiltProgram& get(const OpenDevice& device, const Program& program);

 private:
  std::map<std::string, BuiltProgram> built_;
  std::map<std::string, CaseFailure> failed_;
};

}  // namespace clcompare::opencl
