#include "simulate/arguments.hpp"

#include <algorithm>
#include <stdexcept>

namespace clcompare::simulate {
namespace {

void set_bytes(oclgrind::Kernel& kernel, unsigned index, const void* bytes,
               std::size_t size_bytes) {
  // Oclgrind copies the value.
  kernel.setArgument(index, {static_cast<unsigned>(size_bytes), 1,
                             static_cast<unsigned char*>(const_cast<void*>(bytes))});
}

bool fits(const oclgrind::Kernel& kernel, unsigned index, const Argument& argument) {
  const unsigned space = kernel.getArgumentAddressQualifier(index);
  if (const auto* scalar = std::get_if<ScalarArgument>(&argument))
    return space == CL_KERNEL_ARG_ADDRESS_PRIVATE &&
           scalar->bytes.size() == kernel.getArgumentSize(index);
  return space != CL_KERNEL_ARG_ADDRESS_PRIVATE &&
         std::holds_alternative<LocalArgument>(argument) == (space == CL_KERNEL_ARG_ADDRESS_LOCAL);
}

oclgrind::Image image_at(std::size_t address, const Buffer& buffer) {
  const int lanes = buffer.type.lanes;
  oclgrind::Image image{address};
  image.format = {cl_channel_order(lanes == 1   ? CL_R
                                   : lanes == 2 ? CL_RG
                                                : CL_RGBA),
                  CL_UNSIGNED_INT32};
  image.desc.image_type = CL_MEM_OBJECT_IMAGE2D;
  image.desc.image_width = buffer.image->size[0];
  image.desc.image_height = buffer.image->size[1];
  image.desc.image_depth = image.desc.image_array_size = 1;
  return image;
}

}  // namespace

BoundArguments bind_arguments(const Simulation& simulation, const CompiledKernel& compiled) {
  oclgrind::Kernel& kernel = *compiled.kernel;
  oclgrind::Memory& memory = *compiled.context->getGlobalMemory();
  const auto& arguments = simulation.dispatch.arguments;
  if (arguments.size() != kernel.getNumArguments()) {
    throw std::runtime_error("it has " + std::to_string(kernel.getNumArguments()) +
                             " parameters, and the job gives " + std::to_string(arguments.size()));
  }
  BoundArguments bound;
  std::vector<std::size_t> addresses;
  for (const std::span<std::byte> buffer : simulation.memory) {
    addresses.push_back(memory.createHostBuffer(buffer.size(), buffer.data(), CL_MEM_USE_HOST_PTR));
    bound.buffer_at[memory.extractBuffer(addresses.back())] = addresses.size() - 1;
  }
  for (unsigned i = 0; i < arguments.size(); ++i) {
    if (!fits(kernel, i, arguments[i])) {
      throw std::runtime_error("argument " + std::to_string(i + 1) +
                               " of the job does not fit the parameter `" +
                               kernel.getArgumentName(i).str() + "`");
    }
    if (const auto* scalar = std::get_if<ScalarArgument>(&arguments[i])) {
      set_bytes(kernel, i, scalar->bytes.data(), scalar->bytes.size());
    } else if (const auto* local = std::get_if<LocalArgument>(&arguments[i])) {
      set_bytes(kernel, i, nullptr, local->size_bytes);
    } else {
      const std::size_t index = std::get<BufferArgument>(arguments[i]).storage;
      const Buffer& buffer = simulation.instance.buffers[index];
      std::size_t value = addresses[index];
      if (buffer.image)
        value = reinterpret_cast<std::size_t>(&bound.images.emplace_back(image_at(value, buffer)));
      set_bytes(kernel, i, &value, sizeof(value));
    }
  }
  return bound;
}

}  // namespace clcompare::simulate
