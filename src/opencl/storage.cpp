#include "opencl/storage.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "clcompare/measure/expected.hpp"
#include "opencl/images.hpp"

namespace clcompare::opencl {
namespace {

/// Some drivers fill a byte at a time unless the pattern is wide.
void fill(const cl::CommandQueue& queue, Events& events, const cl::Buffer& buffer, std::byte value,
          std::size_t size_bytes) {
  std::array<std::byte, 64> wide{};
  wide.fill(value);
  const std::size_t bulk_bytes = size_bytes / sizeof(wide) * sizeof(wide);
  if (bulk_bytes > 0)
    queue.enqueueFillBuffer(buffer, wide, 0, bulk_bytes, nullptr, events.of_copy());
  if (bulk_bytes < size_bytes) {
    queue.enqueueFillBuffer(buffer, static_cast<cl_uchar>(value), bulk_bytes,
                            size_bytes - bulk_bytes, nullptr, events.of_copy());
  }
}

}  // namespace

Storage::Storage(const OpenDevice& device, cl::CommandQueue queue, Events& events,
                 const Instance& instance, std::vector<HostSide> host, const Setup& setup,
                 const Storage* shared)
    : queue_(std::move(queue)),
      events_(&events),
      instance_(&instance),
      host_(std::move(host)),
      mapped_(setup.transfer == Transfer::mapped),
      checks_inputs_(setup.checks_inputs),
      times_copies_(setup.times_copies),
      is_on_cpu_(device.description.type == DeviceType::cpu),
      mappings_(instance.buffers.size()) {
  if (setup.guarded) {
    const std::size_t alignment_bytes = device.handle.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
    guard_bytes_ = std::max(guard_bytes, alignment_bytes);
  }
  const std::vector<std::byte> guard(guard_bytes_, guard_byte);
  for (const auto& buffer : instance.buffers) {
    final_storage_.push_back(buffer.final_storage);
    if (const cl::Buffer* alike = shared != nullptr ? shared->find_alike(buffer) : nullptr) {
      buffers_.push_back(*alike);
      continue;
    }
    const bool is_mapped = mapped_ && (is_uploaded(buffer) || is_read_back(buffer));
    if (buffer.image) {
      buffers_.push_back(make_image(device, buffer, is_mapped ? CL_MEM_ALLOC_HOST_PTR : 0));
      continue;
    }
    // OpenCL has no empty buffers.
    const cl_buffer_region region{guard_bytes_, std::max<std::size_t>(size_bytes(buffer), 1)};
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (is_mapped ? CL_MEM_ALLOC_HOST_PTR : 0);
    const std::size_t whole_bytes = region.size + 2 * guard_bytes_;
    // A buffer at the device's limit for one allocation leaves no room for guard zones.
    if (!setup.guarded || std::cmp_greater(whole_bytes, device.description.max_allocation_bytes)) {
      buffers_.emplace_back(device.context, flags, region.size);
      continue;
    }
    cl::Buffer whole(device.context, flags, whole_bytes);
    queue_.enqueueWriteBuffer(whole, CL_TRUE, 0, guard.size(), guard.data(), nullptr,
                              events_->of_copy());
    queue_.enqueueWriteBuffer(whole, CL_TRUE, guard.size() + size_bytes(buffer), guard.size(),
                              guard.data(), nullptr, events_->of_copy());
    guarded_[buffers_.size()] = whole;
    buffers_.push_back(
        whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region));
  }
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (instance.buffers[i].resident) write_untimed(i);
  }
  queue_.finish();
}

const cl::Buffer* Storage::find_alike(Buffer buffer) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Buffer& own = instance_->buffers[i];
    buffer.expect = own.expect;  // These two say nothing of what the memory holds.
    buffer.final_storage = own.final_storage;
    if (buffer == own) return &buffers_[i];
  }
  return nullptr;
}

DeviceMemory Storage::memory(std::size_t index) const {
  return {queue_, instance_->buffers[index], buffers_[index]};
}

void Storage::write(std::size_t index) {
  const auto input = host_[index].input;
  if (!input.empty()) enqueue_write(memory(index), input.data(), events_->of_copy());
}

bool Storage::is_quicker_mapped(std::size_t index) const {
  const Buffer& buffer = instance_->buffers[index];
  return is_on_cpu_ && !buffer.image && size_bytes(buffer) >= parallel_block_bytes;
}

void Storage::with_map(std::size_t index, cl_map_flags flags,
                       const std::function<void(std::span<std::byte>)>& work) {
  std::byte* start = enqueue_map(memory(index), flags, nullptr).start;
  work({start, size_bytes(instance_->buffers[index])});
  queue_.enqueueUnmapMemObject(buffers_[index], start, nullptr, events_->of_copy());
}

void Storage::write_untimed(std::size_t index) {
  if (!is_quicker_mapped(index)) return write(index);
  with_map(index, CL_MAP_WRITE_INVALIDATE_REGION,
           [&](std::span<std::byte> mapped) { copy_memory(host_[index].input, mapped); });
}

/// A fill takes a colour, which the driver converts. The poison must be exact bytes.
void Storage::poison_image(std::size_t index, std::byte value) {
  const std::vector<std::byte> pixels(size_bytes(instance_->buffers[index]), value);
  enqueue_write(memory(index), pixels.data(), events_->of_copy());
  queue_.finish();
}

void Storage::poison(Poison poison) {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const auto& buffer = instance_->buffers[i];
    if (!is_poisoned(buffer)) continue;
    const std::byte value = poison_byte(poison, buffer.type.scalar);
    if (buffer.image) {
      poison_image(i, value);
    } else if (is_quicker_mapped(i)) {
      with_map(i, CL_MAP_WRITE_INVALIDATE_REGION, [&](std::span<std::byte> mapped) {
        poison_memory(mapped, poison, buffer.type.scalar);
      });
    } else {
      fill(queue_, *events_, buffers_[i], value, size_bytes(buffer));
    }
  }
}

void Storage::restore() {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (needs_restoring(instance_->buffers[i])) write_untimed(i);
  }
}

void Storage::before_upload() {
  end_mappings();
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Buffer& buffer = instance_->buffers[i];
    const auto input = host_[i].input;
    if (!is_uploaded(buffer) && needs_restoring(buffer)) write_untimed(i);
    if (!mapped_ || !is_uploaded(buffer) || input.empty()) continue;
    // Native code finds its inputs as its last run left them in the caches, and so must a CPU here.
    if (is_on_cpu_ && has_filled_inputs_ && !needs_restoring(buffer)) {
      mappings_[i] = enqueue_map(memory(i), CL_MAP_WRITE, nullptr);
      continue;
    }
    mappings_[i] = enqueue_map(memory(i), CL_MAP_WRITE_INVALIDATE_REGION, nullptr);
    for_each_row(buffer, mappings_[i], [&](std::span<std::byte> row, std::size_t offset) {
      copy_memory(input.subspan(offset), row);
    });
  }
  has_filled_inputs_ = true;
}

void Storage::upload() {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (mappings_[i].start != nullptr) {
      queue_.enqueueUnmapMemObject(buffers_[i], std::exchange(mappings_[i], {}).start, nullptr,
                                   events_->of_copy());
    } else if (is_uploaded(instance_->buffers[i])) {
      times_copies_ ? write(i) : write_untimed(i);
    }
  }
}

void Storage::read_back() {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const auto output = host_[i].output;
    if (output.empty()) continue;
    if (mapped_) {
      mappings_[i] = enqueue_map(memory(final_storage_[i]), CL_MAP_READ, events_->of_copy());
    } else if (!times_copies_ && is_quicker_mapped(i)) {
      with_map(final_storage_[i], CL_MAP_READ,
               [&](std::span<std::byte> mapped) { copy_memory(mapped, output); });
    } else {
      enqueue_read(memory(final_storage_[i]), output.data(), events_->of_copy());
    }
  }
}

void Storage::reset(const cl::CommandQueue& queue, std::size_t index) {
  enqueue_write({queue, instance_->buffers[index], buffers_[index]}, host_[index].input.data(),
                events_->of_copy());
}

bool Storage::holds(const cl::CommandQueue& queue, const Until& until) {
  const Scalar scalar = instance_->buffers[until.buffer].type.scalar;
  std::array<std::byte, sizeof(double)> first{};
  queue.enqueueReadBuffer(buffers_[until.buffer], CL_TRUE, 0, size_bytes(scalar), first.data(),
                          nullptr, events_->of_copy());
  const long double value = load_scalar(scalar, first.data());
  return until.is_below ? value < until.value : value == until.value;
}

std::vector<cl::Buffer> Storage::end_loop(std::size_t passes) {
  std::iota(final_storage_.begin(), final_storage_.end(), 0);
  for (std::size_t pass = 0; pass < passes; ++pass) {
    for (const auto& [first, second] : instance_->loop->swaps)
      std::swap(final_storage_[first], final_storage_[second]);
  }
  std::vector<cl::Buffer> ordered(buffers_.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    ordered[instance_->buffers[i].final_storage] = buffers_[final_storage_[i]];
  return ordered;
}

void Storage::drain_mappings() {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (mappings_[i].start == nullptr) continue;
    for_each_row(instance_->buffers[i], mappings_[i],
                 [&](std::span<std::byte> row, std::size_t offset) {
                   copy_memory(row, host_[i].output.subspan(offset, row.size()));
                 });
  }
  end_mappings();
}

void Storage::end_mappings() {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (mappings_[i].start == nullptr) continue;
    queue_.enqueueUnmapMemObject(buffers_[final_storage_[i]],
                                 std::exchange(mappings_[i], {}).start);
    queue_.finish();
  }
}

Mismatch Storage::damaged_guard() {
  std::vector<std::byte> before(guard_bytes_);
  std::vector<std::byte> after(guard_bytes_);
  for (const auto& [index, whole] : guarded_) {
    const auto& buffer = instance_->buffers[index];
    queue_.enqueueReadBuffer(whole, CL_TRUE, 0, guard_bytes_, before.data(), nullptr,
                             events_->of_copy());
    queue_.enqueueReadBuffer(whole, CL_TRUE, guard_bytes_ + size_bytes(buffer), guard_bytes_,
                             after.data(), nullptr, events_->of_copy());
    if (auto overrun = describe_overrun(buffer, before, after)) return overrun;
  }
  for (std::size_t i = 0; checks_inputs_ && i < buffers_.size(); ++i) {
    const auto input = host_[i].input;
    if (input.empty() || needs_restoring(instance_->buffers[i])) continue;
    std::vector<std::byte> now(input.size());
    enqueue_read(memory(i), now.data(), events_->of_copy());
    queue_.finish();
    if (std::memcmp(now.data(), input.data(), now.size()) != 0)
      return describe_changed_input(instance_->buffers[i]);
  }
  return std::nullopt;
}

}  // namespace clcompare::opencl
