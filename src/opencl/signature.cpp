#include <algorithm>

#include <fmt/core.h>

#include "clcompare/opencl/backend.hpp"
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
  if (declared == "sampler_t" || (declared.starts_with("image") && declared.ends_with("_t"))) {
    parameter.kind = ParameterKind::other;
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

/// A kernel that writes, for each type, its size and its place (from 1) in `known`, else 0.
std::string type_probe(const std::vector<Parameter*>& unresolved,
                       const std::vector<ElementType>& known) {
  std::string text = "\n__kernel void clcompare_types(__global int* clcompare_out) {\n";
  for (std::size_t i = 0; i < unresolved.size(); ++i) {
    const auto& type = unresolved[i]->declared_type;
    text += fmt::format("clcompare_out[{}] = sizeof({});\nclcompare_out[{}] = 0", 2 * i, type,
                        2 * i + 1);
    for (std::size_t k = 0; k < known.size(); ++k) {
      text += fmt::format(" + {} * __builtin_types_compatible_p({}, {})", k + 1, type,
                          name_of(known[k]));
    }
    text += ";\n";
  }
  return text + "}\n";
}

/// Drivers report a typedef by its own name, so the compiler is asked what stands behind it.
void resolve_typedefs(const OpenDevice& device, Program program,
                      const std::vector<Parameter*>& unresolved) {
  auto known = all_element_types();
  std::erase_if(known, [&](ElementType type) {
    return type.scalar == Scalar::f16 ||
           (type.scalar == Scalar::f64 && !device.description.has_fp64);
  });
  program.source += type_probe(unresolved, known);
  std::vector<cl_int> answers(2 * unresolved.size());
  const auto answer_bytes = answers.size() * sizeof(cl_int);
  try {
    cl::Kernel probe(build(device, program).program, "clcompare_types");
    const cl::Buffer buffer(device.context, CL_MEM_WRITE_ONLY, answer_bytes);
    probe.setArg(0, buffer);
    device.queue.enqueueNDRangeKernel(probe, cl::NullRange, cl::NDRange(1));
    device.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, answer_bytes, answers.data());
  } catch (const CaseFailure&) {
    return;  // The built-in is Clang's. With another compiler these types go unchecked.
  }
  for (std::size_t i = 0; i < unresolved.size(); ++i) {
    const auto place = answers[2 * i + 1];
    unresolved[i]->size_bytes = answers[2 * i];
    if (place >= 1 && place <= std::ssize(known)) unresolved[i]->type = name_of(known[place - 1]);
  }
}

}  // namespace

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
    const bool has_values =
        parameter.kind != ParameterKind::other && parameter.declared_type != "void";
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
