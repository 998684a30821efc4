#pragma once

#include <string>
#include <vector>

#include "clcompare/core/units.hpp"
#include "clcompare/result/result.hpp"

// A made-up machine with round figures, so that each expectation can be worked out by hand.

namespace clcompare::made_up {

inline Device gpu() {
  return {.id = "gpu0",
          .name = "Made-up GPU",
          .type = DeviceType::gpu,
          .compute_units = 100,
          .max_work_group = 1024,
          .has_fp64 = true,
          .roofs = {.memory_bytes_per_s = 1e12,
                    .f32_flops_per_s = 2e13,
                    .f64_flops_per_s = 1e13,
                    .to_device_bytes_per_s = 1e10,
                    .readback_bytes_per_s = 1e10,
                    .to_device_latency_s = 5e-6,
                    .readback_latency_s = 5e-6,
                    .launch_s = 1e-5,
                    .working_sets = {{mebi, 2e12}, {16 * mebi, 3e12}, {64 * mebi, 1e12}}}};
}

inline Device host() {
  return {.id = native_id,
          .name = "Made-up CPU",
          .type = DeviceType::native,
          .compute_units = 8,
          .roofs = {.memory_bytes_per_s = 5e10,
                    .f32_flops_per_s = 5e11,
                    .f64_flops_per_s = 2.5e11,
                    .working_sets = {{mebi, 2e11}, {64 * mebi, 5e10}}}};
}

inline Device opencl_cpu() {
  Device device = host();
  device.id = "cpu0";
  device.type = DeviceType::cpu;
  return device;
}

inline Timing timing(double seconds, double spread = 0.01) {
  return {.median_s = seconds, .low_s = seconds * (1 - spread), .high_s = seconds * (1 + spread)};
}

/// A case that counts no work and copies nothing.
inline Case plain_case(const std::string& device, std::int64_t size, double kernel_s) {
  Case measured{.key = {"job", "tuned", device, size}, .check = Check::verified};
  if (device == native_id) measured.key.transfer = Transfer::none;
  measured.kernel = measured.total = timing(kernel_s);
  return measured;
}

/// Gives a case another kernel time, and keeps its copies.
inline Case with_kernel_s(Case measured, double kernel_s) {
  measured.total = timing(measured.total->median_s - measured.kernel->median_s + kernel_s);
  measured.kernel = timing(kernel_s);
  return measured;
}

/// c = a + b on n floats, with `flops` operations an element, as fast as memory or arithmetic
/// allow.
inline Case streaming_case(const Device& device, std::int64_t n, double flops = 1) {
  const Roofs& roofs = device.roofs;
  const double work_s =
      std::max(12 * n / *roofs.memory_bytes_per_s, flops * n / *roofs.f32_flops_per_s);
  Case measured = plain_case(device.id, n, work_s + roofs.launch_s.value_or(0));
  measured.flops = flops * n;
  measured.bytes = 12 * n;
  measured.working_set_bytes = 12 * n;
  if (device.type != DeviceType::gpu) return measured;
  measured.to_device_bytes = 8 * n;
  measured.readback_bytes = 4 * n;
  measured.to_device_copies = 2;
  measured.readback_copies = 1;
  measured.to_device = timing(1e-5 + 8 * n / *roofs.to_device_bytes_per_s);
  measured.readback = timing(5e-6 + 4 * n / *roofs.readback_bytes_per_s);
  measured.total = timing(measured.to_device->median_s + measured.kernel->median_s +
                          measured.readback->median_s);
  measured.launches = {{"add", {n}, {256}, 1, 32}};
  return measured;
}

inline Result streaming_sweep(const std::vector<std::int64_t>& sizes, double flops = 1) {
  Result result{.devices = {gpu(), host()}};
  for (const std::int64_t size : sizes) {
    for (const Device& device : result.devices)
      result.cases.push_back(streaming_case(device, size, flops));
  }
  return result;
}

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace clcompare::made_up
