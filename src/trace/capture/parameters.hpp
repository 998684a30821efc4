#pragma once

#include "clcompare/job/structs.hpp"
#include "clcompare/worker/workers.hpp"
#include "trace/capture/source_copy.hpp"

namespace clcompare {

struct CapturedParameter : Parameter {
  std::optional<StructType> struct_type;
  std::optional<ParameterUse> use;  ///< what the code does with it, if the simulator can tell
};

struct CapturedKernel {
  std::string name;
  CopiedSource source;
  Device device;  ///< that ran it
  std::vector<CapturedParameter> parameters;
  std::vector<StructDeclaration> structs;  ///< each after those that it holds
  double build_s = 0;                      ///< of the copy, with all that its signatures needed
  bool is_from_binary = false;             ///< so its source was searched for
  std::vector<std::string> guesses;
};

/// What a build of a source tells of all its kernels.
struct BuiltSource {
  std::string options;
  double build_s = 0;
  std::vector<Signature> signatures;
  std::vector<KernelReading> readings;  ///< none without the simulator
};

/// By the device, the options and the text, so that the kernels of one source share its build.
using BuiltSources = std::map<std::string, BuiltSource>;

/// Builds a copied source on the device that ran it, which knows the parameters' names and types.
/// Throws a CaseFailure if it does not build, or an InputError.
CapturedKernel read_captured_kernel(Workers& workers, const std::string& device,
                                    const std::string& name, CopiedSource source,
                                    const std::filesystem::path& job_folder, BuiltSources& built);

}  // namespace clcompare
