#include "opencl/images.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"

namespace clcompare::opencl {
namespace {

static_assert(facts_of(ImageFormat::single_float).code == CL_FLOAT &&
              facts_of(ChannelOrder::luminance).code == CL_LUMINANCE &&
              CL_ADDRESS_NONE + static_cast<int>(Addressing::repeat) == CL_ADDRESS_REPEAT);

cl::ImageFormat format_of(const ImageShape& image) {
  return {facts_of(image.order).code, facts_of(image.format).code};
}

cl_mem_object_type image_type_of(const ImageShape& image) {
  return image_type_codes.at(image.size.size() - 1);
}

cl_mem_flags access_flags(const Buffer& buffer) {
  return is_only_read(buffer) ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
}

bool has_format(const OpenDevice& device, const Buffer& buffer) {
  std::vector<cl::ImageFormat> formats;
  device.context.getSupportedImageFormats(access_flags(buffer), image_type_of(*buffer.image),
                                          &formats);
  const cl::ImageFormat wanted = format_of(*buffer.image);
  return std::ranges::any_of(formats, [&](const cl::ImageFormat& format) {
    return format.image_channel_order == wanted.image_channel_order &&
           format.image_channel_data_type == wanted.image_channel_data_type;
  });
}

std::vector<std::int64_t> largest_image(const cl::Device& device, std::size_t dimensions) {
  std::vector<std::int64_t> size;
  for (const cl_device_info query :
       dimensions == 3
           ? std::vector<cl_device_info>{CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT,
                                         CL_DEVICE_IMAGE3D_MAX_DEPTH}
           : std::vector<cl_device_info>{CL_DEVICE_IMAGE2D_MAX_WIDTH,
                                         CL_DEVICE_IMAGE2D_MAX_HEIGHT}) {
    std::size_t extent = 0;
    device.getInfo(query, &extent);
    size.push_back(static_cast<std::int64_t>(extent));
  }
  size.resize(dimensions);
  return size;
}

}  // namespace

void require_image_support(const OpenDevice& device, const Instance& instance) {
  for (const Buffer& buffer : instance.buffers) {
    if (!buffer.image) continue;
    const auto& [size, format, order] = *buffer.image;
    if (device.handle.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE)
      throw CaseFailure(Status::unsupported, "the device has no images");
    if (!has_format(device, buffer)) {
      throw CaseFailure(
          Status::unsupported,
          fmt::format(
              "the device has no {}D images in the format {} with the order {}, as \"{}\" is",
              size.size(), name_of(format), name_of(order), buffer.name));
    }
    const auto largest = largest_image(device.handle, size.size());
    if (!std::ranges::equal(size, largest, std::less_equal<>())) {
      throw CaseFailure(Status::skipped,
                        fmt::format("image \"{}\" has {} pixels, and the device allows {}",
                                    buffer.name, format_range(size), format_range(largest)));
    }
  }
}

cl::Buffer make_image(const OpenDevice& device, const Buffer& buffer, cl_mem_flags more_flags) {
  auto size = buffer.image->size;
  size.resize(3, 0);
  const cl::ImageFormat format = format_of(*buffer.image);
  cl_image_desc description{};
  description.image_type = image_type_of(*buffer.image);
  description.image_width = size[0];
  description.image_height = size[1];
  description.image_depth = size[2];
  cl_int code = CL_SUCCESS;
  cl_mem image = clCreateImage(device.context(), access_flags(buffer) | more_flags, &format,
                               &description, nullptr, &code);
  if (code != CL_SUCCESS) throw cl::Error(code, "clCreateImage");
  return cl::Buffer(image);
}

cl::Sampler make_sampler(const cl::Context& context, const SamplerArgument& sampler) {
  return {context, sampler.is_normalized ? cl_bool{CL_TRUE} : cl_bool{CL_FALSE},
          CL_ADDRESS_NONE + static_cast<cl_addressing_mode>(sampler.addressing),
          static_cast<cl_filter_mode>(sampler.is_linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST)};
}

}  // namespace clcompare::opencl
