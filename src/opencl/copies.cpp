#include "opencl/copies.hpp"

namespace clcompare::opencl {
namespace {

using Region = std::array<std::size_t, 3>;

Region region_of(const ImageShape& image) {
  Region region{1, 1, 1};
  std::ranges::copy(image.size, region.begin());
  return region;
}

cl::Image2D as_image(const cl::Buffer& handle) { return cl::Image2D(handle(), true); }

}  // namespace

void enqueue_write(const DeviceMemory& memory, const std::byte* from, cl::Event* event) {
  const auto& [queue, buffer, handle] = memory;
  if (buffer.image) {
    queue.enqueueWriteImage(as_image(handle), CL_FALSE, Region(), region_of(*buffer.image), 0, 0,
                            from, nullptr, event);
  } else {
    queue.enqueueWriteBuffer(handle, CL_FALSE, 0, size_bytes(buffer), from, nullptr, event);
  }
}

void enqueue_read(const DeviceMemory& memory, std::byte* to, cl::Event* event) {
  const auto& [queue, buffer, handle] = memory;
  if (buffer.image) {
    queue.enqueueReadImage(as_image(handle), CL_FALSE, Region(), region_of(*buffer.image), 0, 0, to,
                           nullptr, event);
  } else {
    queue.enqueueReadBuffer(handle, CL_FALSE, 0, size_bytes(buffer), to, nullptr, event);
  }
}

Mapping enqueue_map(const DeviceMemory& memory, cl_map_flags flags, cl::Event* event) {
  const auto& [queue, buffer, handle] = memory;
  const cl_bool waits = event == nullptr ? CL_TRUE : CL_FALSE;
  Mapping mapping;
  mapping.start = static_cast<std::byte*>(
      buffer.image
          ? queue.enqueueMapImage(as_image(handle), waits, flags, Region(),
                                  region_of(*buffer.image), &mapping.row_step_bytes,
                                  &mapping.plane_step_bytes, nullptr, event)
          : queue.enqueueMapBuffer(handle, waits, flags, 0, size_bytes(buffer), nullptr, event));
  return mapping;
}

void for_each_row(const Buffer& buffer, const Mapping& mapping,
                  const std::function<void(std::span<std::byte>, std::size_t)>& copy) {
  if (!buffer.image) return copy({mapping.start, size_bytes(buffer)}, 0);
  const auto [width, height, depth] = region_of(*buffer.image);
  const std::size_t row_bytes = width * element_bytes(buffer);
  for (std::size_t row = 0; row < height * depth; ++row) {
    copy({mapping.start + row / height * mapping.plane_step_bytes +
              row % height * mapping.row_step_bytes,
          row_bytes},
         row * row_bytes);
  }
}

}  // namespace clcompare::opencl
