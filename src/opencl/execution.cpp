#include "opencl/execution.hpp"

#include "opencl/launches.hpp"
#include "opencl/storage.hpp"

namespace clcompare::opencl {
namespace {

/// One each for uploading, computing and reading back at the same time.
constexpr std::size_t overlapping_queues = 3;

/// A part of a run with its own buffers. Only `overlapped` has more than one.
struct Slice {
  cl::CommandQueue queue;
  Launches launches;
  Storage storage;
};

/// Each buffer's share of the host's data. `taken` counts the bytes that earlier slices took.
std::vector<HostSide> take_host_side(const Instance& slice, const HostData& data,
                                     std::vector<std::size_t>& taken) {
  std::vector<HostSide> host;
  for (std::size_t i = 0; i < slice.buffers.size(); ++i) {
    const auto& buffer = slice.buffers[i];
    const auto part_of = [&](std::span<std::byte> all) {
      return all.empty() ? all : all.subspan(taken[i], size_bytes(buffer));
    };
    host.push_back({part_of(data.inputs.at(i)), part_of(data.outputs.at(i))});
    if (is_uploaded(buffer) || is_read_back(buffer)) taken[i] += size_bytes(buffer);
  }
  return host;
}

class DeviceExecution : public Execution {
 public:
  DeviceExecution(const OpenDevice& device, const BuiltPrograms& built, const Instance& instance,
                  const HostData& data, const Setup& setup)
      : device_(device),
        built_(built),
        instance_(instance),
        transfer_(setup.transfer),
        queues_{device.queue} {
    while (queues_.size() < std::min(setup.slices.size(), overlapping_queues)) {
      queues_.emplace_back(device.context, device.handle);
    }
    const auto* other = dynamic_cast<const DeviceExecution*>(setup.shares_with);
    const Storage* shared = other != nullptr ? &other->slices_.front().storage : nullptr;
    std::vector<std::size_t> taken(instance.buffers.size());
    for (const auto& part :
         setup.slices.empty() ? std::span(&instance, 1) : std::span(setup.slices)) {
      const auto& queue = queues_[slices_.size() % queues_.size()];
      Launches launches(device, built, part);
      Storage storage(device, queue, events_, part, take_host_side(part, data, taken), setup,
                      shared);
      slices_.push_back({queue, std::move(launches), std::move(storage)});
    }
  }

  /// After an error, copies from the host's data may still be under way.
  ~DeviceExecution() override {
    for (const auto& queue : queues_) clFinish(queue());
  }

  void to_device() override {
    on_slices([](Slice& slice) { slice.storage.upload(); });
  }
  void kernel() override {
    on_slices([&](Slice& slice) { enqueue_kernels(slice); });
  }
  void readback() override {
    on_slices([](Slice& slice) { slice.storage.read_back(); });
  }
  void round_trip() override {
    on_slices([&](Slice& slice) {
      slice.storage.upload();
      enqueue_kernels(slice);
      slice.storage.read_back();
    });
  }

  std::vector<double> profiled_kernel() override {
    if (device_.description.timer == Timer::wall) {
      kernel();
      return {};
    }
    return or_fail([&] {
      for (auto& slice : slices_)
        slice.launches.enqueue(device_.profiled_queue, slice.storage, events_, true);
      device_.profiled_queue.finish();
      std::vector<double> times_s;
      for (const auto& slice : slices_) slice.launches.add_times(times_s);
      times_s.resize(slices_.front().launches.shapes().size());
      events_.require_success();
      return times_s;
    });
  }

  void watch_launches(bool every) override { watches_every_launch_ = every; }

  void poison(Poison poison) override {
    on_slices([&](Slice& slice) { slice.storage.poison(poison); });
  }
  void restore() override {
    on_slices([](Slice& slice) { slice.storage.restore(); });
  }
  void before_upload() override {
    on_slices([](Slice& slice) { slice.storage.before_upload(); });
  }
  void after_readback() override {
    on_slices([](Slice& slice) { slice.storage.drain_mappings(); });
  }

  Mismatch damaged_guard() override {
    Mismatch overrun;
    on_slices([&](Slice& slice) {
      if (!overrun) overrun = slice.storage.damaged_guard();
    });
    return overrun;
  }

  void describe(Case& measured) const override {
    measured.build_s = 0;
    for (const BuiltProgram* built : std::set(built_.begin(), built_.end()))
      measured.build_s += built->build_s;
    measured.build_options = built_.front()->options;
    measured.source_hash = instance_.programs.front().hash;
    for (const Program& program : std::span(instance_.programs).subspan(1))
      measured.source_hash = fingerprint(measured.source_hash + program.hash + program.options);
    measured.zero_copy =
        transfer_ == Transfer::mapped && device_.maps_without_copying == true && !maps_gpu_image();
    measured.launches = slices_.front().launches.shapes();
    for (auto& shape : measured.launches) shape.count *= std::ssize(slices_);
    measured.to_device_copies *= std::ssize(slices_);
    measured.readback_copies *= std::ssize(slices_);
  }

  void describe_last_run(Case& measured) const override {
    slices_.front().launches.describe_last_run(measured);
  }

 private:
  /// A GPU keeps an image's pixels in an order of its own, so mapping one copies them.
  bool maps_gpu_image() const {
    return device_.description.type != DeviceType::cpu &&
           std::ranges::any_of(instance_.buffers, [](const Buffer& buffer) {
             return buffer.image && (is_uploaded(buffer) || is_read_back(buffer));
           });
  }

  void enqueue_kernels(Slice& slice) {
    slice.launches.enqueue(slice.queue, slice.storage, events_, watches_every_launch_);
  }

  /// Enqueues for each slice, then waits for all of them.
  template <typename Enqueue>
  void on_slices(Enqueue enqueue) {
    or_fail([&] {
      for (auto& slice : slices_) {
        enqueue(slice);
        if (queues_.size() > 1) slice.queue.flush();
      }
      for (const auto& queue : queues_) {
        // Rusticl 22.3's clFinish waits only if something was enqueued since the last flush.
        if (queues_.size() > 1) queue.enqueueMarkerWithWaitList();
        queue.finish();
      }
      events_.require_success();
    });
  }

  const OpenDevice& device_;
  BuiltPrograms built_;
  const Instance& instance_;
  Transfer transfer_;
  std::vector<cl::CommandQueue> queues_;
  Events events_;
  bool watches_every_launch_ = true;
  std::vector<Slice> slices_;
};

}  // namespace

std::unique_ptr<Execution> make_execution(const OpenDevice& device, const BuiltPrograms& built,
                                          const Instance& instance, const HostData& data,
                                          const Setup& setup) {
  return std::make_unique<DeviceExecution>(device, built, instance, data, setup);
}

}  // namespace clcompare::opencl
