#pragma once

#include <map>
#include <span>
#include <vector>

#include "clcompare/measure/backend.hpp"
#include "opencl/copies.hpp"
#include "opencl/devices.hpp"
#include "opencl/events.hpp"

namespace clcompare::opencl {

/// The host memory that belongs to one buffer of one slice. Either part may be empty.
struct HostSide {
  std::span<std::byte> input;
  std::span<std::byte> output;
};

/// An instance's buffers on the device, and the copies to and from them. Nothing here waits for
/// the queue unless it says so.
class Storage {
 public:
  Storage(const OpenDevice& device, cl::CommandQueue queue, Events& events,
          const Instance& instance, std::vector<HostSide> host, const Setup& setup,
          const Storage* shared);

  const std::vector<cl::Buffer>& buffers() const { return buffers_; }

  void poison(Poison poison);
  void restore();
  void upload();
  void read_back();

  // A loop's part between passes. `queue` is the one that its kernels are in.
  void reset(const cl::CommandQueue& queue, std::size_t index);
  bool holds(const cl::CommandQueue& queue, const Until& until);  ///< waits

  /// Notes after how many passes a loop ended, which decides where its swapped buffers are. Gives
  /// the buffers in the order that suits the launches after the loop, which were worked out for all
  /// its passes.
  std::vector<cl::Buffer> end_loop(std::size_t passes);

  // A program that maps its buffers makes and uses its data in the mapping, so these copy between
  // the mapping and our own arrays, outside any transfer. The first also restores what no upload
  // will.
  void before_upload();
  void drain_mappings();

  /// Waits.
  Mismatch damaged_guard();

 private:
  const cl::Buffer* find_alike(Buffer buffer) const;
  void write(std::size_t index);
  void end_mappings();  ///< of the last readback; waits

  // A driver for a CPU copies and fills with one thread. What is not timed goes through a map
  // instead, with every core. The last two wait if they do that.
  bool is_quicker_mapped(std::size_t index) const;
  void with_map(std::size_t index, cl_map_flags flags,
                const std::function<void(std::span<std::byte>)>& work);
  void write_untimed(std::size_t index);

  DeviceMemory memory(std::size_t index) const;
  void poison_image(std::size_t index, std::byte value);

  cl::CommandQueue queue_;
  Events* events_;
  const Instance* instance_;
  std::vector<HostSide> host_;
  bool mapped_;
  bool checks_inputs_;
  bool times_copies_;
  bool is_on_cpu_;
  bool has_filled_inputs_ = false;
  std::size_t guard_bytes_ = 0;
  std::map<std::size_t, cl::Buffer> guarded_;  ///< the allocation that a buffer lies within
  std::vector<cl::Buffer> buffers_;
  std::vector<Mapping> mappings_;
  std::vector<std::size_t> final_storage_;  ///< as in Buffer, but after the last run
};

}  // namespace clcompare::opencl
