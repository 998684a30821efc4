// Copies and fills within the device.

#include "layer/contents.hpp"

namespace clcompare::layer {
namespace {

/// The places, after the queue, of the arguments that name the target and the size. A size is a
/// count of bytes or a region, whose unit is the pixel of argument `image`, if that is an image.
template <auto entry, std::size_t target, std::size_t size, std::size_t image = target>
constexpr auto copy_on_device = [](Call& call, cl_command_queue queue, auto... rest) {
  std::tuple arguments(rest...);
  constexpr std::size_t last = sizeof...(rest) - 1;
  Command command(
      call, Action::device_copy, queue_of(queue),
      {std::get<last - 2>(arguments), std::get<last - 1>(arguments), std::get<last>(arguments)});
  if constexpr (std::is_pointer_v<std::tuple_element_t<size, decltype(arguments)>>) {
    command.record.amount =
        volume_of(std::get<size>(arguments)) *
        std::max<std::uint64_t>(1, memory_of(std::get<image>(arguments))->pixel_bytes);
  } else {
    command.record.amount = std::get<size>(arguments);
  }
  command.time_as_copy();
  forget_contents(std::get<target>(arguments));
  std::get<last>(arguments) = command.event();
  return command.enqueued(std::apply(
      [&](auto... passed) { return call.forward(driver.*entry, queue, passed...); }, arguments));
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
