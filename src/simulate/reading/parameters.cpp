// The types of a kernel's parameters, from its debug information.

#include <algorithm>
#include <bit>

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "simulate/oclgrind.hpp"
#include "simulate/reading/reading.hpp"

namespace clcompare::simulate {
namespace {

namespace dwarf = llvm::dwarf;

/// Looks through typedefs and qualifiers. `name` gets that of the innermost typedef.
const llvm::DIType* plain_type(const llvm::DIType* type, std::string* name = nullptr) {
  while (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
    if (derived->getTag() == dwarf::DW_TAG_pointer_type) break;
    if (name != nullptr && derived->getTag() == dwarf::DW_TAG_typedef) *name = derived->getName();
    type = derived->getBaseType();
  }
  return type;
}

std::int64_t bytes_of(const llvm::DIType& type) {
  return static_cast<std::int64_t>(type.getSizeInBits() / 8);
}

std::vector<std::int64_t> extents_of(const llvm::DICompositeType& array) {
  std::vector<std::int64_t> extents;
  for (const llvm::DINode* range : array.getElements()) {
    const auto* count =
        llvm::cast<llvm::DISubrange>(range)->getCount().dyn_cast<llvm::ConstantInt*>();
    extents.push_back(count == nullptr ? 0 : count->getSExtValue());
  }
  return extents;
}

/// "uint" or "float4"; empty for what is no number or vector.
std::string number_name(const llvm::DIType* type) {
  const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(type);
  if (composite != nullptr && composite->isVector()) {
    return number_name(plain_type(composite->getBaseType())) +
           std::to_string(extents_of(*composite).front());
  }
  if (composite != nullptr && composite->getTag() == dwarf::DW_TAG_enumeration_type) return "int";
  const auto* basic = llvm::dyn_cast_or_null<llvm::DIBasicType>(type);
  if (basic == nullptr || bytes_of(*basic) > 8) return "";
  const int place = std::countr_zero(static_cast<std::uint64_t>(bytes_of(*basic)));
  const unsigned encoding = basic->getEncoding();
  if (encoding == dwarf::DW_ATE_float) return std::array{"", "half", "float", "double"}.at(place);
  const bool is_signed = encoding == dwarf::DW_ATE_signed || encoding == dwarf::DW_ATE_signed_char;
  return std::string(is_signed ? "" : "u") + std::array{"char", "short", "int", "long"}.at(place);
}

std::int64_t round_up(std::int64_t bytes, std::int64_t step) {
  return (bytes + step - 1) / step * step;
}

/// Adds a struct and those within it, and gives its alignment. Gives nothing unless each field lies
/// where the usual rules put it.
std::optional<std::int64_t> declare_struct(const llvm::DIType* named, std::string name,
                                           std::vector<StructDeclaration>& structs) {
  const auto* type = llvm::dyn_cast_or_null<llvm::DICompositeType>(plain_type(named, &name));
  if (type == nullptr || type->getTag() != dwarf::DW_TAG_structure_type) return std::nullopt;
  StructDeclaration declaration{type->getName().empty() ? name : type->getName().str()};
  std::int64_t end_bytes = 0;
  std::int64_t alignment_bytes = 1;
  for (const llvm::DINode* node : type->getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node);
    if (member == nullptr || member->isBitField() || member->getName().empty()) return std::nullopt;
    std::string field = member->getName().str();
    const llvm::DIType* element = member->getBaseType();
    while (const auto* array = llvm::dyn_cast<llvm::DICompositeType>(plain_type(element))) {
      if (array->getTag() != dwarf::DW_TAG_array_type || array->isVector()) break;
      for (const std::int64_t extent : extents_of(*array)) {
        if (extent < 1) return std::nullopt;
        field += "[" + std::to_string(extent) + "]";
      }
      element = array->getBaseType();
    }
    const std::string number = number_name(plain_type(element));
    const auto own_alignment =
        number.empty()
            ? declare_struct(element, declaration.name + "_" + member->getName().str(), structs)
            : bytes_of(*plain_type(element));
    const auto start = static_cast<std::int64_t>(member->getOffsetInBits() / 8);
    if (!own_alignment || start != round_up(end_bytes, *own_alignment)) return std::nullopt;
    declaration.fields.push_back((number.empty() ? structs.back().name : number) + " " + field);
    end_bytes = start + bytes_of(*member);
    alignment_bytes = std::max(alignment_bytes, *own_alignment);
  }
  if (end_bytes == 0 || bytes_of(*type) != round_up(end_bytes, alignment_bytes))
    return std::nullopt;
  structs.push_back(std::move(declaration));
  return alignment_bytes;
}

std::string argument_text(const llvm::Function& kernel, const char* key, unsigned index) {
  const llvm::MDNode* node = kernel.getMetadata(key);
  return node == nullptr ? ""
                         : llvm::cast<llvm::MDString>(node->getOperand(index))->getString().str();
}

std::int64_t integer_in(const llvm::MDOperand& operand) {
  return llvm::mdconst::extract<llvm::ConstantInt>(operand)->getSExtValue();
}

ParameterKind kind_of(const std::string& base_type, std::int64_t space) {
  if (base_type == "sampler_t") return ParameterKind::sampler;
  if (base_type.starts_with("image") && base_type.ends_with("_t")) return ParameterKind::image;
  if (space == oclgrind::AddrSpaceLocal) return ParameterKind::local;
  return space == oclgrind::AddrSpacePrivate ? ParameterKind::scalar : ParameterKind::buffer;
}

}  // namespace

void read_parameters(const llvm::Function& kernel, KernelReading& reading) {
  reading.signature.kernel = kernel.getName().str();
  if (const llvm::MDNode* required = kernel.getMetadata("reqd_work_group_size")) {
    for (const auto& extent : required->operands())
      reading.signature.required_local.push_back(integer_in(extent));
  }
  const auto types = kernel.getSubprogram()->getType()->getTypeArray();
  for (const llvm::Argument& argument : kernel.args()) {
    const unsigned index = argument.getArgNo();
    const std::string declared = argument_text(kernel, "kernel_arg_type", index);
    const std::string base = argument_text(kernel, "kernel_arg_base_type", index);
    const auto space = integer_in(kernel.getMetadata("kernel_arg_addr_space")->getOperand(index));
    ParameterUse& use = reading.uses.emplace_back();
    use.is_constant = space == oclgrind::AddrSpaceConstant;
    Parameter& parameter = reading.signature.parameters.emplace_back(Parameter{
        .name = argument_text(kernel, "kernel_arg_name", index),
        .kind = kind_of(base, space),
        .is_const = use.is_constant ||
                    argument_text(kernel, "kernel_arg_type_qual", index).starts_with("const") ||
                    argument_text(kernel, "kernel_arg_access_qual", index) == "read_only",
        .declared_type = declared.substr(0, declared.find('*'))});
    if (parameter.name.empty()) parameter.name = "argument_" + std::to_string(index + 1);
    if (parameter.kind == ParameterKind::image) parameter.declared_type = base;
    if (parameter.kind == ParameterKind::image || parameter.kind == ParameterKind::sampler)
      continue;

    const llvm::DIType* type = types[index + 1];
    if (parameter.kind != ParameterKind::scalar)
      type = llvm::cast<llvm::DIDerivedType>(plain_type(type))->getBaseType();
    if (plain_type(type) == nullptr) continue;  // void
    parameter.size_bytes = bytes_of(*plain_type(type));
    if (const std::string number = number_name(plain_type(type)); !number.empty()) {
      parameter.type = number;
    } else if (!declare_struct(type, parameter.name + "_type", use.structs)) {
      use.structs.clear();
    }
  }
}

}  // namespace clcompare::simulate
