#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/core/kinds.hpp"
#include "clcompare/result/case.hpp"

namespace clcompare {

/// `events` where the device's profiling stamps keep time with the host's clock.
enum class Timer { events, wall };
constexpr auto spellings(Timer /*tag*/) { return std::array{"events", "wall"}; }

struct WorkingSetPoint {
  std::int64_t size_bytes = 0;
  double bytes_per_s = 0;
};

struct IntensityPoint {
  double flops_per_byte = 0;
  double flops_per_s = 0;
};

struct TransferPoint {
  std::int64_t size_bytes = 0;
  double to_device_s = 0;
  double readback_s = 0;
};

/// How the attempt to measure one roof ended.
struct ProbeOutcome {
  std::string roof;  ///< its key, such as "f16_flops_per_s"
  Status status = Status::ok;
  std::string vendor_code;  ///< the vendor's own instruction, if the figure is not OpenCL C's
};

/// Measured limits. One that was not measured, or does not apply, is empty.
struct Roofs {
  std::optional<double> memory_bytes_per_s;
  std::optional<double> f32_flops_per_s;
  std::optional<double> f64_flops_per_s;
  std::optional<double> to_device_bytes_per_s;  ///< from pinned memory
  std::optional<double> readback_bytes_per_s;
  std::optional<double> to_device_latency_s;  ///< of one tiny copy
  std::optional<double> readback_latency_s;
  std::optional<double> launch_s;  ///< an empty kernel and the wait for it

  // Measured only on request. roof_kinds.cpp says what each is.
  std::optional<double> f16_flops_per_s;
  std::optional<double> matrix_f16_flops_per_s;
  std::optional<double> i32_ops_per_s;
  std::optional<double> i8_dot_ops_per_s;
  std::optional<double> divide_ops_per_s;
  std::optional<double> sin_ops_per_s;
  std::optional<double> exp_ops_per_s;
  std::optional<double> pow_ops_per_s;
  std::optional<double> local_bytes_per_s;
  std::optional<double> image_bytes_per_s;
  std::optional<double> scattered_reads_per_s;
  std::optional<double> memory_latency_s;
  std::optional<double> contended_atomics_per_s;
  std::optional<double> spread_atomics_per_s;
  std::optional<double> pageable_bytes_per_s;
  std::optional<double> start_s;
  std::optional<double> cached_build_s;

  /// For the functions on a kernel's costly lines, by name: calls on one float at a time.
  std::map<std::string, double> calls_per_s;

  std::vector<WorkingSetPoint> working_sets;  ///< ascending; shows the caches
  std::vector<IntensityPoint> intensities;    ///< ascending; f32, across the ridge
  std::vector<TransferPoint> transfers;       ///< ascending
  std::vector<ProbeOutcome> probes;           ///< one for each roof that was asked for
  std::vector<std::string> notes;             ///< why a roof is missing

  /// When an earlier run measured them, as in Machine::date. Empty if this run did.
  std::string kept_from;
};

inline constexpr const char* native_id = "native";

struct Device {
  std::string id;  ///< "gpu0", "cpu1", "native"
  std::string name;
  std::string platform;
  std::string driver;
  DeviceType type = DeviceType::cpu;
  Timer timer = Timer::wall;

  // As the driver reports them. They set limits and never roofs.
  std::int64_t compute_units = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t max_allocation_bytes = 0;
  std::int64_t local_memory_bytes = 0;
  std::int64_t max_work_group = 0;
  bool has_fp64 = false;
  bool shares_host_memory = false;
  bool has_watchdog = false;
  std::optional<bool> has_fp16;                           ///< unknown in the first release's files
  std::optional<std::int64_t> nvidia_compute_capability;  ///< 90 stands for 9.0
  std::optional<std::int64_t> units_per_core;  ///< on Intel's GPUs, where one group spans several

  /// From its family's documents: the shortest launch that may get the device reset.
  std::optional<double> watchdog_s;

  std::map<std::string, std::string> settings;  ///< what its worker ran with, such as POCL_AFFINITY
  Roofs roofs;
};

/// The parts of a device that each need a work-group of their own.
std::int64_t core_count(const Device& device);

bool is_rusticl(const Device& device);

/// Arm's GPUs, under Arm's driver or Mesa's.
bool is_mali(const Device& device);

/// "the device has no fp64", and how to turn it on where a driver hides it.
std::string describe_lack_of_fp64(const Device& device);

/// The name without the parts that an update of the driver or of Linux changes.
std::string lasting_name(const Device& device);

}  // namespace clcompare
