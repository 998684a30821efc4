#include "clcompare/analysis/predict.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

/// Six digits, so that a reader can redo the sums.
std::string exact_seconds(double seconds) { return fmt::format("{:.6g} s", seconds); }

/// A rate that was given as 2GiB/s reads back that way.
std::string format_rate(double bytes_per_s) {
  const double in_mebibytes = bytes_per_s / mebi;
  const bool is_binary = in_mebibytes == std::floor(in_mebibytes);
  return is_binary ? format_bytes(bytes_per_s) + "/s" : format_bandwidth(bytes_per_s);
}

void show(Prediction& prediction, const char* part, const std::string& sum, double seconds) {
  prediction.arithmetic.push_back(fmt::format("{:<10} {} = {}", part, sum, exact_seconds(seconds)));
}

std::optional<double> memory_roof(const Device& device, const Demand& demand) {
  return bandwidth_roof(device.roofs,
                        static_cast<std::int64_t>(std::min(demand.working_set_bytes, 1e18)));
}

struct Copy {
  const char* name;
  double bytes;
  std::int64_t count;
  std::optional<double> bytes_per_s;
  std::optional<double> latency_s;
};

double copy_s(const Copy& copy, Prediction& prediction) {
  if (copy.bytes <= 0) return 0;
  double seconds = copy.bytes / copy.bytes_per_s.value();
  std::string sum = format_bytes(copy.bytes) + " / " + format_rate(*copy.bytes_per_s);
  if (copy.latency_s > 0.0) {
    seconds += copy.count * *copy.latency_s;
    sum += fmt::format(" + {} x {}", copy.count, format_seconds(*copy.latency_s));
  }
  show(prediction, copy.name, sum, seconds);
  return seconds;
}

double kernel_s(const Device& device, const Demand& demand, Prediction& prediction) {
  std::vector<std::string> terms;
  std::string left_out;
  double seconds = 0;
  if (const auto rate = memory_roof(device, demand); demand.bytes > 0 && rate) {
    seconds = demand.bytes / *rate;
    terms.push_back(format_bytes(demand.bytes) + " / " + format_rate(*rate));
  } else if (demand.bytes > 0) {
    left_out = "memory traffic";
  }
  if (const auto rate = flop_roof(device.roofs, demand.precision); demand.flops > 0 && rate) {
    seconds = std::max(seconds, demand.flops / *rate);
    terms.push_back(fmt::format("{:.4g} FLOP / {}", demand.flops, format_flop_rate(*rate)));
  } else if (demand.flops > 0) {
    left_out = "arithmetic";
  }
  std::string sum = terms.size() > 1 ? "max(" + join(terms) + ")" : join(terms);
  if (device.type != DeviceType::native && device.roofs.launch_s > 0.0) {
    seconds += demand.waits * *device.roofs.launch_s;
    sum += demand.waits > 1 ? fmt::format(" + {} x ", demand.waits) : " + ";
    sum += format_seconds(*device.roofs.launch_s) + " to launch";
  }
  show(prediction, "kernel", sum, seconds);
  if (!left_out.empty()) {
    prediction.arithmetic.push_back(fmt::format(
        "{:<10} (its {} is taken as free, since no rate for it is known)", "", left_out));
  }
  return seconds;
}

}  // namespace

std::optional<MissingRoof> missing_roof(const Device& device, const Demand& demand) {
  const bool bounds_memory = demand.bytes > 0 && memory_roof(device, demand);
  const bool bounds_compute = demand.flops > 0 && flop_roof(device.roofs, demand.precision);
  if (!bounds_memory && !bounds_compute) {
    return demand.bytes > 0 ? MissingRoof::memory : MissingRoof::compute;
  }
  const bool lacks_link = (demand.to_device_bytes > 0 && !device.roofs.to_device_bytes_per_s) ||
                          (demand.readback_bytes > 0 && !device.roofs.readback_bytes_per_s);
  if (lacks_link && device.type != DeviceType::native) return MissingRoof::link;
  return std::nullopt;
}

Prediction predict(const Device& device, const Demand& demand) {
  Prediction prediction{device.id, demand.workload, demand.size};
  if (device.type == DeviceType::native) {
    prediction.total_s = prediction.kernel_s = kernel_s(device, demand, prediction);
    return prediction;
  }
  const Roofs& roofs = device.roofs;
  prediction.to_device_s = copy_s({"to device", demand.to_device_bytes, demand.to_device_copies,
                                   roofs.to_device_bytes_per_s, roofs.to_device_latency_s},
                                  prediction);
  prediction.kernel_s = kernel_s(device, demand, prediction);
  prediction.readback_s = copy_s({"readback", demand.readback_bytes, demand.readback_copies,
                                  roofs.readback_bytes_per_s, roofs.readback_latency_s},
                                 prediction);
  prediction.total_s = prediction.to_device_s + prediction.kernel_s + prediction.readback_s;
  show(prediction, "total",
       fmt::format("{:.6g} + {:.6g} + {:.6g}", prediction.to_device_s, prediction.kernel_s,
                   prediction.readback_s),
       prediction.total_s);
  return prediction;
}

}  // namespace clcompare
