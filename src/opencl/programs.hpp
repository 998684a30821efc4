#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "clcompare/job/signature.hpp"
#include "opencl/devices.hpp"

namespace clcompare::opencl {

struct BuiltProgram {
  cl::Program program;
  std::string options;
  double build_s = 0;
  std::map<std::string, Signature> signatures;  ///< of the kernels that have been asked for
  std::set<std::string> matching_structs;       ///< a key for each that was found to be the job's
};

/// In the order of Instance::programs.
using BuiltPrograms = std::vector<BuiltProgram*>;

/// Throws a CaseFailure with the compiler's log.
BuiltProgram build(const OpenDevice& device, const Program& program);

std::vector<std::string> kernel_names(const BuiltProgram& built);

/// Empty if the driver keeps no argument information.
std::optional<Signature> read_signature(const OpenDevice& device, const Program& program,
                                        const cl::Kernel& kernel);

/// Appends `code` to a program as the body of a kernel that writes `count` ints to
/// `clcompare_answers`, and runs that. Throws a CaseFailure if it does not build.
std::vector<cl_int> ask_compiler(const OpenDevice& device, Program program, const std::string& code,
                                 std::size_t count);

/// C code for the place of a type in all_element_types(), counted from 1, or else 0.
std::string place_of_type(const OpenDevice& device, const std::string& type);

/// Says how a job's struct differs from the program's type of the name `declared`, if it does.
std::optional<std::string> struct_mismatch(const OpenDevice& device, const Program& program,
                                           const std::string& declared, const StructType& type);

/// Builds each distinct program once, and remembers failures too.
class ProgramCache {
 public:
  BuiltProgram& get(const OpenDevice& device, const Program& program);

 private:
  std::map<std::string, BuiltProgram> built_;
  std::map<std::string, CaseFailure> failed_;
};

}  // namespace clcompare::opencl
