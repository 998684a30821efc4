#include <algorithm>

#include <fmt/core.h>

#include "clcompare/opencl/backend.hpp"
#include "opencl/events.hpp"
#include "opencl/programs.hpp"

namespace clcompare::opencl {
namespace {

Parameter read_parameter(const cl::Kernel& kernel, cl_uint index) {
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  const auto qualifiers = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index);
  const auto type_name = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
  Parameter parameter{.name = kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                      .is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 ||
                                  space == CL_KERNEL_ARG_ADDRESS_CONSTANT,
                      .declared_type = split(type_name, '*').front()};
  const auto& declared = parameter.declared_type;
  if (declared == "sampler_t") {
    parameter.kind = ParameterKind::sampler;
  } else if (declared.starts_with("image") && declared.ends_with("_t") &&
             !type_name.ends_with('*')) {
    parameter.kind = ParameterKind::image;
    const auto access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
    parameter.is_const =
        access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY && access != CL_KERNEL_ARG_ACCESS_READ_WRITE;
  } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    parameter.kind = ParameterKind::local;
  } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    parameter.kind = ParameterKind::buffer;
  }
  if (const auto type = parse_element_type(declared)) {
    parameter.type = declared;
    parameter.size_bytes = size_bytes(*type);
  }
  return parameter;
}

/// Drivers report a typedef by its own name, so the compiler is asked what stands behind it.
void resolve_typedefs(const OpenDevice& device, const Program& program,
                      const std::vector<Parameter*>& unresolved) {
  std::string code;
  for (std::size_t i = 0; i < unresolved.size(); ++i) {
    const auto& type = unresolved[i]->declared_type;
    code += fmt::format("clcompare_answers[{}] = sizeof({});\nclcompare_answers[{}] = {};\n", 2 * i,
                        type, 2 * i + 1, place_of_type(device, type));
  }
  std::vector<cl_int> answers;
  try {
    answers = ask_compiler(device, program, code, 2 * unresolved.size());
  } catch (const CaseFailure&) {
    return;  // The built-in is Clang's. With another compiler these types go unchecked.
  }
  const auto known = all_element_types();
  for (std::size_t i = 0; i < unresolved.size(); ++i) {
    const auto place = answers[2 * i + 1];
    unresolved[i]->size_bytes = answers[2 * i];
    if (place >= 1 && place <= std::ssize(known)) unresolved[i]->type = name_of(known[place - 1]);
  }
}

}  // namespace

std::string place_of_type(const OpenDevice& device, const std::string& type) {
  std::string sum = "0";
  int place = 0;
  for (const ElementType known : all_element_types()) {
    ++place;
    if (known.scalar == Scalar::f16 ||
        (known.scalar == Scalar::f64 && !device.description.has_fp64))
      continue;
    sum += fmt::format(" + {} * __builtin_types_compatible_p({}, {})", place, type, name_of(known));
  }
  return sum;
}

std::vector<cl_int> ask_compiler(const OpenDevice& device, Program program, const std::string& code,
                                 std::size_t count) {
  program.source +=
      "\n__kernel void clcompare_types(__global int* clcompare_answers) {\n" + code + "}\n";
  std::vector<cl_int> answers(count);
  cl::Kernel probe(build(device, program).program, "clcompare_types");
  const cl::Buffer buffer(device.context, CL_MEM_WRITE_ONLY, count * sizeof(cl_int));
  probe.setArg(0, buffer);
  Events events;
  device.queue.enqueueNDRangeKernel(probe, cl::NullRange, cl::NDRange(1), cl::NullRange, nullptr,
                                    events.of_kernel("clcompare_types"));
  device.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(cl_int), answers.data(),
                                 nullptr, events.of_copy());
  events.require_success();
  return answers;
}

std::optional<Signature> read_signature(const OpenDevice& device, const Program& program,
                                        const cl::Kernel& kernel) {
  Signature signature{.kernel = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()};
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device.handle);
  if (required[0] != 0) signature.required_local.assign(required.begin(), required.end());
  try {
    for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
      signature.parameters.push_back(read_parameter(kernel, i));
    }
  } catch (const cl::Error& error) {
    if (error.err() == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return std::nullopt;
    throw;
  }
  std::vector<Parameter*> unresolved;
  for (auto& parameter : signature.parameters) {
    const bool has_values = parameter.kind != ParameterKind::image &&
                            parameter.kind != ParameterKind::sampler &&
                            parameter.declared_type != "void";
    if (!parameter.type && has_values) unresolved.push_back(&parameter);
  }
  if (!unresolved.empty()) resolve_typedefs(device, program, unresolved);
  return signature;
}

std::vector<Signature> read_signatures(std::size_t device_index, const Program& program) {
  return or_fail([&] {
    const auto device = open_context(device_index);
    const auto built = build(device, program);
    std::vector<Signature> signatures;
    for (const auto& name : kernel_names(built)) {
      const auto signature =
          read_signature(device, program, cl::Kernel(built.program, name.c_str()));
      if (!signature) throw CaseFailure(Status::unsupported, "the driver gives no argument names");
      signatures.push_back(*signature);
    }
    return signatures;
  });
}

}  // namespace clcompare::opencl
