#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// What one round trip asks of a device.
struct Demand {
  std::string workload;  ///< empty where the work was given in figures
  std::optional<std::int64_t> size;
  Precision precision = Precision::f32;
  double to_device_bytes = 0;
  double readback_bytes = 0;
  std::int64_t to_device_copies = 0;
  std::int64_t readback_copies = 0;
  double bytes = 0;  ///< that the kernels read and write
  double flops = 0;
  double working_set_bytes = 0;
  std::int64_t launches = 1;
  std::int64_t waits = 1;  ///< for kernels to end: once, or after each pass of a loop with `until`

  std::vector<Inspection> kernels;  ///< a user's, as the simulator counted them
  bool has_unknown_work = false;    ///< a user's kernels could not be counted, and may do anything
  std::vector<std::string> guesses;
};

/// Figures that replace those of a job, or describe work that has none.
struct GivenWork {
  std::optional<double> to_device_bytes;
  std::optional<double> readback_bytes;
  std::optional<double> bytes;
  std::optional<double> flops;
};

/// A demand with the given figures. Throws an InputError if its kernels then have no work.
Demand demand_with(Demand demand, const GivenWork& given);

/// Rates that replace recorded roofs, or describe hardware of which there is no record.
struct GivenRates {
  std::optional<double> memory_bytes_per_s;
  std::optional<double> flops_per_s;
  std::optional<double> link_bytes_per_s;
  std::optional<double> latency_s;
};

/// The recorded devices with the given rates, and the host last. Those of `device` describe the
/// recorded GPUs, or a new device where there is none.
std::vector<Device> hardware_with(std::vector<Device> recorded, const GivenRates& device,
                                  const GivenRates& host, Precision precision);

/// A roof without which there can be no prediction.
enum class MissingRoof { link, memory, compute };

/// Either of the kernel's two roofs gives a best case, so one of them may be absent.
std::optional<MissingRoof> missing_roof(const Device& device, const Demand& demand);

/// The least time that the device's roofs allow, and if enough is known a cautious time too. Native
/// code copies and launches nothing. No roof may be missing.
Prediction predict(const Device& device, const Demand& demand);

/// Adds a prediction for each of the result's devices, or a warning of what it lacks. Throws an
/// InputError unless that leaves the host and a device to compare.
void add_predictions(const Demand& demand, Result& result);

enum class PredictedWinner { device, host, unsettled };

/// A side wins only if its cautious time is below the other's least.
PredictedWinner predicted_winner(const Prediction& device, const Prediction& host,
                                 Scenario scenario);

}  // namespace clcompare
