#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "clcompare/measure/reference.hpp"
#include "clcompare/result/case.hpp"
#include "clcompare/result/device.hpp"

namespace clcompare {

/// Page-aligned host memory, and whatever keeps it alive.
struct HostBlock {
  std::span<std::byte> memory;
  std::shared_ptr<void> owner;
};

HostBlock allocate_pageable(std::size_t size_bytes);

/// A job's data on the host. An in-out buffer is in both sets, so that its input survives a run.
struct HostData {
  Arrays inputs;   ///< each buffer that has a fill
  Arrays outputs;  ///< each buffer that is read back
  std::vector<HostBlock> blocks;
};

/// What outputs hold before a run. An element that keeps both in turn was never written.
enum class Poison { first, second };
std::byte poison_byte(Poison poison, Scalar scalar);

/// Whether a run starts from poison in this buffer, and whether from a fill that it overwrites.
inline bool is_poisoned(const Buffer& buffer) { return !buffer.fill; }
inline bool needs_restoring(const Buffer& buffer) { return buffer.fill && !is_only_read(buffer); }

/// These two use every core on a block of at least this size.
inline constexpr std::size_t parallel_block_bytes = 32 << 20;
void poison_memory(std::span<std::byte> memory, Poison poison, Scalar scalar);
void copy_memory(std::span<const std::byte> from, std::span<std::byte> to);

inline constexpr std::size_t guard_bytes = 16384;
inline constexpr std::byte guard_byte{0xC3};

/// Names the first stray write in the guard zones before and after a buffer.
Mismatch describe_overrun(const Buffer& buffer, std::span<const std::byte> before,
                          std::span<const std::byte> after);

/// An instance, built and allocated on a device. Every call returns with the device idle.
/// Any of them may throw a CaseFailure.
class Execution {
 public:
  virtual ~Execution() = default;

  // Timed.
  virtual void to_device() = 0;
  virtual void kernel() = 0;
  virtual void readback() = 0;
  virtual void round_trip() = 0;

  /// Runs the kernels, and gives the time of each of Case::launches by the device's events. Empty
  /// if those cannot be trusted.
  virtual std::vector<double> profiled_kernel() = 0;

  /// A driver may report a failed launch only through its event, and an event slows a short launch.
  /// Without `every`, only a run's last launch gets one. An execution starts with `every`.
  virtual void watch_launches(bool /*every*/) {}

  // Never timed.
  virtual void poison(Poison poison) = 0;
  virtual void restore() = 0;  ///< undoes a run's changes to what the next run reads
  virtual void before_upload() { restore(); }  ///< the same, for a run that begins with its upload

  /// Brings what was read back into HostData::outputs. It must follow a readback, unless
  /// `before_upload` comes next, which drops that output.
  virtual void after_readback() {}

  virtual Mismatch damaged_guard() = 0;

  /// Records how the instance was built and launched.
  virtual void describe(Case& measured) const = 0;

  /// Records what only a run can tell: the passes of a loop with `until`, and its launches.
  virtual void describe_last_run(Case& /*measured*/) const {}
};

/// Called before each step that could hang, with what the step is. It restarts the deadline.
enum class Step { preparing, building, running };
constexpr auto spellings(Step /*tag*/) { return std::array{"preparing", "building", "running"}; }
using Heartbeat = std::function<void(Step)>;

struct Setup {
  Transfer transfer = Transfer::pinned;
  bool guarded = false;          ///< with guard zones around the buffers
  std::vector<Instance> slices;  ///< for `overlapped`: the consecutive parts of the instance
  Heartbeat heartbeat;

  /// An execution on the same device, whose memory to use for each buffer that is just like one of
  /// its own. Where memory lies can change a kernel's time by more than an edit does.
  const Execution* shares_with = nullptr;

  bool checks_inputs = false;  ///< that no kernel has changed an `in` buffer
  bool times_copies = true;    ///< else uploads and readbacks may take any quicker way
};

/// A device, as the measuring code sees it.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual const Device& device() const = 0;
  virtual double context_s() const = 0;  ///< what it took to open
  virtual HostBlock allocate(std::size_t size_bytes, Transfer transfer) = 0;

  /// Whether a map is measured to move nothing, on a device that works in the host's memory anyway.
  virtual bool maps_are_free() { return false; }

  /// The instance, the data and the setup must outlive the execution.
  virtual std::unique_ptr<Execution> prepare(const Instance& instance, const HostData& data,
                                             const Setup& setup) = 0;
};

/// Allocates an instance's shared buffers on the host, and fills the inputs.
HostData make_host_data(Backend& backend, const Instance& instance, Transfer transfer);

}  // namespace clcompare
