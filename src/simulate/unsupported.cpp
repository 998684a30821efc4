#include "simulate/unsupported.hpp"

#include <array>
#include <sstream>

#include <llvm/IR/InstIterator.h>

#include "simulate/operations.hpp"

namespace clcompare::simulate {
namespace {

constexpr const char* missing_extensions =
    "cl_amd_media_ops cl_amd_media_ops2 cl_arm_integer_dot_product_int8 "
    "cl_arm_integer_dot_product_accumulate_int8 cl_arm_integer_dot_product_accumulate_int16 "
    "cl_arm_integer_dot_product_accumulate_saturate_int8 cl_clang_storage_class_specifiers "
    "cl_ext_float_atomics cl_intel_device_side_avc_motion_estimation cl_intel_planar_yuv "
    "cl_intel_subgroups cl_intel_subgroups_short cl_khr_depth_images cl_khr_extended_bit_ops "
    "cl_khr_fp16 cl_khr_gl_msaa_sharing cl_khr_integer_dot_product cl_khr_mipmap_image "
    "cl_khr_mipmap_image_writes cl_khr_srgb_image_writes cl_khr_subgroups cl_khr_subgroup_ballot "
    "cl_khr_subgroup_clustered_reduce cl_khr_subgroup_extended_types "
    "cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_non_uniform_vote "
    "cl_khr_subgroup_rotate "
    "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative __opencl_c_device_enqueue "
    "__opencl_c_generic_address_space __opencl_c_integer_dot_product_input_4x8bit "
    "__opencl_c_integer_dot_product_input_4x8bit_packed __opencl_c_pipes __opencl_c_subgroups "
    "__opencl_c_work_group_collective_functions";

/// Functions, by a part of their names.
struct MissingFamily {
  std::string_view part;
  const char* name;
};

constexpr auto missing_families = std::to_array<MissingFamily>({
    {"sub_group", "a sub-group function"},
    {"work_group_reduce", "a work-group function of OpenCL 2.0"},
    {"work_group_scan", "a work-group function of OpenCL 2.0"},
    {"work_group_broadcast", "a work-group function of OpenCL 2.0"},
    {"work_group_all", "a work-group function of OpenCL 2.0"},
    {"work_group_any", "a work-group function of OpenCL 2.0"},
    {"atomic_fetch", "an atomic function of OpenCL 2.0"},
    {"atomic_load", "an atomic function of OpenCL 2.0"},
    {"atomic_store", "an atomic function of OpenCL 2.0"},
    {"exchange", "an atomic function of OpenCL 2.0"},
    {"_pipe", "a function on pipes"},
    {"enqueue_kernel", "which launches a kernel from the device"},
});

constexpr unsigned generic_address_space = 4;

bool calculates_with_half(const llvm::Instruction& instruction) {
  const auto is_half = [](const llvm::Value* value) {
    return value->getType()->getScalarType()->isHalfTy();
  };
  const auto is_half_literal = [&](const llvm::Value* value) {
    return is_half(value) && llvm::isa<llvm::Constant>(value);
  };
  const bool only_moves =
      llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::PHINode, llvm::BitCastInst>(instruction);
  if (only_moves) return llvm::any_of(instruction.operands(), is_half_literal);
  return is_half(&instruction) || llvm::any_of(instruction.operands(), is_half);
}

}  // namespace

std::string options_to_hide_extensions() {
  std::string options;
  std::istringstream names(missing_extensions);
  for (std::string name; names >> name;) options += " -U" + name;
  return options;
}

std::optional<std::string> unsupported_feature(const llvm::Function& kernel) {
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const std::string name(builtin_name(instruction));
    for (const MissingFamily& family : missing_families) {
      if (name.find(family.part) != std::string::npos)
        return "it calls " + name + ", " + family.name;
    }
    if (calculates_with_half(instruction)) return "it does arithmetic on `half`";
  }
  const auto is_generic = [](const llvm::Value* value) {
    return value->getType()->isPointerTy() &&
           value->getType()->getPointerAddressSpace() == generic_address_space;
  };
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (llvm::any_of(instruction.operands(), is_generic))
      return "it uses pointers with no address space, as OpenCL 2.0 allows";
  }
  return std::nullopt;
}

std::string reason_from(const std::string& error) {
  const std::string undefined = "Undefined external function: ";
  if (error.starts_with(undefined))
    return "it calls " + error.substr(undefined.size()) + ", which the simulator lacks";
  if (error.starts_with("Unsupported image channel"))
    return "it uses an image in a format that the simulator lacks";
  return "it uses something that the simulator lacks, which says \"" + error + "\"";
}

}  // namespace clcompare::simulate
