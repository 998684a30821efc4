#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "clcompare/layer/capture_format.hpp"
#include "layer/driver.hpp"
#include "layer/log.hpp"

// What the layer knows of the program's OpenCL objects. One mutex guards all of it. That is never
// held during a call of the driver, which may wait for a callback that needs it.

namespace clcompare::layer {

/// What the host last sent to one part of a buffer, or read from it.
struct Contents {
  std::uint64_t hash = 0;
  std::uint64_t version = 0;  ///< of the memory at that time
};

struct Memory {
  std::uint32_t number = 0;
  int references = 1;
  std::uint64_t bytes = 0;
  std::uint64_t pixel_bytes = 0;  ///< 0 for a buffer
  std::uint64_t context = 0;
  bool is_read_only = false;  ///< to kernels
  bool is_used = false;
  bool is_coarse_svm = false;      ///< shared virtual memory that only commands and maps change
  std::shared_ptr<Memory> parent;  ///< whose bytes a sub-buffer or an image shares

  std::uint64_t version = 0;  ///< rises with each command that may have written it
  std::map<std::pair<std::uint64_t, std::uint64_t>, Contents> contents;  ///< by offset and size
  bool do_kernels_write_it = false;                                      ///< as a probe has found

  Record* allocation = nullptr;
  std::int64_t allocating_pass = 0;  ///< in which it was made

  Memory& root() { return parent ? parent->root() : *this; }
};

struct Program {
  std::uint32_t number = 0;
  int references = 1;
  std::uint64_t hash = 0;  ///< of its source or binary
  bool is_binary = false;
  std::string source;  ///< only while capturing
  std::string binary;  ///< the same
  std::string options;
  std::string folder;
  std::string open_files;      ///< when it was made, each ended by a null; only while capturing
  std::string headers;         ///< the names and texts that clCompileProgram was given, likewise
  std::vector<Program> units;  ///< the compiled programs that it was linked from
  std::set<std::uint32_t> launched_kinds;  ///< since its last build
};

struct KernelArgument {
  ArgumentKind kind = ArgumentKind::unset;
  std::size_t size_bytes = 0;
  std::string value;  ///< only while capturing
  void* handle = nullptr;
  std::shared_ptr<Memory> memory;  ///< none for a pointer, which is `handle`
};

/// Commands that are taken to last about as long as each other.
struct CommandKind {
  std::uint32_t number = 0;
  std::int64_t count = 0;
  std::int64_t timed = 0;
  double timed_ns = 0;
  std::int64_t next_capture = 1;

  double total_ns() const { return timed == 0 ? 0 : timed_ns * count / timed; }
};

/// A device, the binary logarithm of the work-items or bytes, and a work-group size.
using KindKey = std::tuple<std::uint8_t, std::uint64_t, std::array<std::int64_t, 3>>;
using CommandKinds = std::map<KindKey, CommandKind>;

struct Kernel {
  std::string name;
  int references = 1;
  std::shared_ptr<Program> program;
  std::vector<KernelArgument> arguments;
  CommandKinds* kinds = nullptr;  ///< shared by all kernels with this name and code
};

/// A command whose event the layer holds.
struct PendingCommand {
  cl_event event = nullptr;
  Record* record = nullptr;  ///< takes its times
  CommandKind* kind = nullptr;
  cl_kernel kernel = nullptr;  ///< to name it if it fails
  std::function<void()> when_done;
};

/// Memory of the host that a command is yet to write.
struct Arrival {
  std::int64_t enqueued_ns = 0;
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

struct Queue {
  std::uint16_t number = 0;
  std::uint8_t device = 0;
  std::atomic<int> references = 1;
  bool is_out_of_order = false;
  bool hides_profiling = false;                 ///< the layer turned it on
  std::vector<cl_queue_properties> properties;  ///< as the program gave them
  std::deque<PendingCommand> pending;
  std::deque<Arrival> arrivals;
  std::atomic<bool> has_untimed = false;  ///< commands, since the last whose times will be known
  std::atomic<bool> has_hidden_waits = false;  ///< such as barriers that wait for other queues
};

struct Mapping {
  std::uint64_t bytes = 0;
  bool is_for_writing = false;
};

/// What the large copies with one glimpse have turned out to hold.
struct Glimpse {
  std::int64_t misses = 0;  ///< since the last whose whole bytes had been seen before
};

struct CommandBuffer {
  cl_command_queue queue = nullptr;
  std::set<std::string> kernels;
  std::int64_t launches = 0;
  Ranges ranges{};  ///< if there is only one
};

struct StagedCapture {
  std::string folder;
  const CommandKind* kind = nullptr;
  std::uint64_t bytes = 0;
};

struct State {
  explicit State(const std::string& log_folder) : log(log_folder) {}

  Log log;
  std::mutex mutex;
  std::uint32_t last_number = 0;  ///< handles are used again, and numbers are not
  std::uint16_t last_queue_number = 0;

  std::atomic<bool> has_build_log = false;
  std::atomic<bool> has_unknown_commands = false;
  /// The program can learn that a command is done before the layer does, as by a callback.
  std::atomic<bool> learns_of_ends_first = false;

  std::recursive_mutex devices_mutex;
  std::vector<cl_device_id> devices;
  std::unordered_map<cl_command_queue, std::shared_ptr<Queue>> queues;
  std::set<std::shared_ptr<Queue>> busy_queues;       ///< those with pending commands
  std::set<std::shared_ptr<Queue>> receiving_queues;  ///< those with arrivals
  std::unordered_map<void*, std::shared_ptr<Memory>> memories;
  std::map<const void*, std::shared_ptr<Memory>> shared_memories;  ///< by their first byte
  std::unordered_map<void*, CommandBuffer> command_buffers;
  std::unordered_map<cl_program, std::shared_ptr<Program>> programs;
  std::unordered_map<cl_kernel, std::shared_ptr<Kernel>> kernels;
  std::unordered_map<void*, ArgumentNote> samplers;  ///< only while capturing
  /// The one thread's memo of arguments that still holds. A new object may reuse a handle in it.
  std::atomic<const void*> trusted_memo = nullptr;
  std::set<cl_event> open_user_events;
  std::multimap<const void*, Mapping> mappings;

  std::map<std::pair<std::uint64_t, std::string>, CommandKinds> launch_kinds;
  std::map<Action, CommandKinds> copy_kinds;
  std::vector<StagedCapture> staged_captures;
  std::size_t untried_kinds = 0;  ///< that were captured before anything was known of their cost

  std::uint64_t probed_bytes = 0;  ///< that are on their way
  std::shared_ptr<std::string> spare_probe_room;

  std::unordered_map<std::uint64_t, Glimpse> glimpses;
  std::unordered_set<std::uint64_t> whole_hashes;      ///< of large copies
  std::map<std::uint64_t, std::int64_t> hashes_ahead;  ///< by size: how many new copies get one

  std::mutex stacks_mutex;
  std::unordered_map<std::uint64_t, std::uint32_t> stacks;  ///< their numbers, by hash

  std::int64_t allocating_passes = 0;  ///< stretches between launches in which memory was made
  bool has_launched_since_allocation = false;
};

[[gnu::visibility("hidden")]] inline std::atomic<State*> current_state = nullptr;
State& start_state();

/// This process's. It is never destroyed, since programs call OpenCL from their own destructors.
[[gnu::always_inline]] inline State& state() {
  State* known = current_state;
  return known != nullptr ? *known : start_state();
}

/// Looks a handle up under the mutex. Null if it is unknown.
auto find_object(const auto& objects, auto handle) {
  const std::lock_guard lock(state().mutex);
  const auto found = objects.find(handle);
  return found == objects.end() ? nullptr : found->second;
}

/// Follows a clRetain... or, with -1, a clRelease... Gives the object if that was its last release.
auto count_reference(auto& objects, auto handle, int change) {
  const std::lock_guard lock(state().mutex);
  const auto found = objects.find(handle);
  const bool is_last = found != objects.end() && (found->second->references += change) == 0;
  return is_last ? objects.extract(found).mapped() : nullptr;
}

/// Follows a command's use of some memory, under the mutex. Gives whether it is the first.
bool note_use(Memory& memory);

/// The place of a device's DeviceNote. A sub-device counts as its parent.
std::uint8_t device_number(cl_device_id device);

// These are never null, although an extension may have made the object behind the layer's back.
std::shared_ptr<Queue> queue_of(cl_command_queue handle);
std::shared_ptr<Program> program_of(cl_program handle);
std::shared_ptr<Kernel> kernel_of(cl_kernel handle);
std::shared_ptr<Memory> memory_of(cl_mem handle);

}  // namespace clcompare::layer
