// Copies and fills within the device.

#include "layer/contents.hpp"

namespace clcompare::layer {
namespace {

/// The places, after the queue, of the arguments that name the target and the size. A size is a
/// count of bytes or a region, whose unit is the pixel of argument `image`, if that is an image.
template <auto entry, std::size_t target, std::size_t size, std::size_t image = target>
constexpr auto copy_on_device = [](Call& call, cl_command_queue queue, auto... rest) {
  const std::tuple arguments(rest...);
  std::uint64_t bytes = 0;
  if constexpr (std::is_pointer_v<std::tuple_element_t<size, decltype(arguments)>>) {
    bytes = volume_of(std::get<size>(arguments)) *
            std::max<std::uint64_t>(1, memory_of(std::get<image>(arguments))->pixel_bytes);
  } else {
    bytes = std::get<size>(arguments);
  }
  forget_contents(std::get<target>(arguments));
  // The source of a copy may be memory that was kept for it.
  if constexpr (target > 0) {
    const auto source = memory_of(std::get<0>(arguments));
    const std::lock_guard lock(state().mutex);
    note_use(*source);
  }
  return enqueue_command(call, Action::device_copy, bytes, driver.*entry, queue, rest...);
};

}  // namespace

void hook_device_copies() {
  using Table = cl_icd_dispatch;
  HOOK(clEnqueueCopyBuffer, copy_on_device<&Table::clEnqueueCopyBuffer, 1, 4>);
  HOOK(clEnqueueCopyBufferRect, copy_on_device<&Table::clEnqueueCopyBufferRect, 1, 4>);
  HOOK(clEnqueueCopyImage, copy_on_device<&Table::clEnqueueCopyImage, 1, 4>);
  HOOK(clEnqueueCopyImageToBuffer, copy_on_device<&Table::clEnqueueCopyImageToBuffer, 1, 3, 0>);
  HOOK(clEnqueueCopyBufferToImage, copy_on_device<&Table::clEnqueueCopyBufferToImage, 1, 4>);
  HOOK(clEnqueueFillBuffer, copy_on_device<&Table::clEnqueueFillBuffer, 0, 4>);
  HOOK(clEnqueueFillImage, copy_on_device<&Table::clEnqueueFillImage, 0, 3>);
}

}  // namespace clcompare::layer
