#include "trace/capture/parameters.hpp"

#include <algorithm>
#include <set>

#include "clcompare/core/stopwatch.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/job/program.hpp"
#include "clcompare/measure/failure.hpp"
#include "trace/capture/nearby_files.hpp"

namespace clcompare {
namespace {

/// A job is OpenCL C 1.2 unless it says otherwise, and some drivers start from a later version.
std::vector<Signature> signatures_in_any_version(Workers& workers, const std::string& device,
                                                 Program& program) {
  try {
    return workers.signatures(device, program);
  } catch (const CaseFailure&) {
    const bool may_need_later = program.options.find("-cl-std=") == std::string::npos;
    if (!may_need_later) throw;
  }
  program.options = trim("-cl-std=CL3.0 " + program.options);
  return signatures_in_any_version(workers, device, program);
}

/// Only the simulator's front end knows a struct's fields, and which buffers the code reads and
/// writes. Without it, a struct is its bytes.
void add_reading(const std::vector<KernelReading>& readings, CapturedKernel& kernel) {
  for (const KernelReading& reading : readings) {
    if (reading.signature.kernel != kernel.name || reading.uses.size() != kernel.parameters.size())
      continue;
    for (std::size_t i = 0; i < reading.uses.size(); ++i) {
      const ParameterUse& use = reading.uses[i];
      // It may have lost sight of a pointer that it never saw used.
      if (use.is_read || use.is_written) kernel.parameters[i].use = use;
      if (kernel.parameters[i].type) continue;
      std::vector<StructType> types;
      for (const StructDeclaration& declared : use.structs)
        types.push_back(lay_out_struct(declared.name, declared.fields, types));
      if (types.empty() || types.back().size_bytes != kernel.parameters[i].size_bytes) continue;
      kernel.parameters[i].struct_type = types.back();
      std::ranges::copy(use.structs, std::back_inserter(kernel.structs));
    }
  }
}

BuiltSource build_source(Workers& workers, const std::string& device, const CopiedSource& source,
                         const std::filesystem::path& job_folder) {
  std::vector<std::string> paths;
  paths.reserve(source.file_names.size());
  for (const std::string& file_name : source.file_names) paths.push_back(job_folder / file_name);
  Program program = load_kernel_files(paths, "");
  program.options = source.options;
  const Stopwatch watch;
  BuiltSource built{.signatures = signatures_in_any_version(workers, device, program)};
  built.build_s = watch.elapsed_s();
  built.options = program.options;
  try {
    built.readings = workers.read_kernels(program);
  } catch (const CaseFailure&) {
    built.readings.clear();
  }
  return built;
}

/// A source that is no file takes the name of each kernel, so only the names of headers count.
std::string identity_of_copy(const CopiedSource& source, const std::filesystem::path& job_folder) {
  std::string identity = source.options;
  std::set<std::filesystem::path> headers(std::filesystem::directory_iterator(job_folder), {});
  for (const std::string& name : source.file_names) {
    headers.erase(job_folder / name);
    identity += "\n" + fingerprint(plain_text_of(job_folder / name));
  }
  for (const std::filesystem::path& header : headers)
    identity += "\n" + header.filename().string() + "\n" + fingerprint(plain_text_of(header));
  return identity;
}

}  // namespace

CapturedKernel read_captured_kernel(Workers& workers, const std::string& device,
                                    const std::string& name, CopiedSource source,
                                    const std::filesystem::path& job_folder, BuiltSources& built) {
  const std::string key = device + "\n" + identity_of_copy(source, job_folder);
  if (!built.contains(key)) built.emplace(key, build_source(workers, device, source, job_folder));
  const BuiltSource& own = built.at(key);
  const auto signature = std::ranges::find(own.signatures, name, &Signature::kernel);
  if (signature == own.signatures.end())
    throw InputError("the copy of its source has no such kernel");
  source.options = own.options;
  CapturedKernel kernel{name, std::move(source), workers.open(device)};
  kernel.build_s = own.build_s;
  for (const Parameter& parameter : signature->parameters) kernel.parameters.push_back({parameter});
  add_reading(own.readings, kernel);
  return kernel;
}

}  // namespace clcompare
