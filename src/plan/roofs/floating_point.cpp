#include <algorithm>

#include "plan/roofs/loop.hpp"
#include "plan/roofs/probes.hpp"

namespace clcompare {
namespace {

double peak(const Prober& prober, Precision precision) {
  const double worst_f64_penalty = prober.is_cpu() ? 2 : 16;
  return best_rate(prober, {.job = "peak",
                            .variant = "default",
                            .cost_flops = precision == Precision::f64 ? worst_f64_penalty : 1,
                            .tuning = {{"VECTOR_BYTES", std::to_string(prober.vector_bytes)}},
                            .precision = precision});
}

/// Keeps another shape of the kernels if it is faster by more than `lead`.
void try_shape(Prober& prober, bool like_gpu, int vector_bytes, double lead) {
  Prober other = prober;
  other.like_gpu = like_gpu;
  other.vector_bytes = vector_bytes;
  const double flops_per_s = peak(other, Precision::f32);
  if (flops_per_s <= lead * prober.f32_flops_per_s) return;
  prober.like_gpu = like_gpu;
  prober.vector_bytes = vector_bytes;
  prober.f32_flops_per_s = flops_per_s;
}

/// Finds the shape that suits an OpenCL driver for a CPU. Native code picks its own vectors.
void try_other_shapes(Prober& prober) {
  // The widest vectors overflow the registers of a CPU without AVX-512.
  try_shape(prober, false, 32, 1);
  // Below this, the driver may fill the SIMD lanes with work-items, as Rusticl does.
  constexpr double least_of_a_simd_core_flops_per_s = 10e9;
  if (prober.f32_flops_per_s < prober.compute_units() * least_of_a_simd_core_flops_per_s)
    try_shape(prober, true, 16, 2);
}

}  // namespace

void measure_f32(Prober& prober, Roofs& roofs) {
  prober.f32_flops_per_s = peak(prober, Precision::f32);
  if (prober.device.type == DeviceType::cpu) try_other_shapes(prober);
  roofs.f32_flops_per_s = prober.f32_flops_per_s;
}

void measure_f64(Prober& prober, Roofs& roofs) {
  if (!prober.device.has_fp64) throw ProbeFailure(describe_lack_of_fp64(prober.device));
  roofs.f64_flops_per_s = peak(prober, Precision::f64);
}

void measure_peaks_again(Prober& prober, Roofs& roofs) {
  if (roofs.f32_flops_per_s) {
    // The widest vectors may have lost the first time only to a disturbance.
    if (prober.device.type == DeviceType::cpu && prober.vector_bytes == 32)
      try_shape(prober, false, 64, 1);
    roofs.f32_flops_per_s = std::max(prober.f32_flops_per_s, peak(prober, Precision::f32));
  }
  if (auto& f64 = roofs.f64_flops_per_s) f64 = std::max(*f64, peak(prober, Precision::f64));
}

void measure_f16(Prober& prober, Roofs& roofs) {
  Loop loop{.job = "half", .variant = "fp16", .most_rounds = 112, .cost_flops = 8};
  if (prober.device.has_fp16 == true) {
    loop.tuning = {{"LANES", prober.like_gpu ? "8" : "16"}};
  } else if (prober.is_nvidia_from(53)) {
    loop.variant = "nvidia-fp16";
    prober.vendor_code = "NVIDIA PTX fma.rn.f16x2";
  } else if (!prober.is_native()) {
    throw ProbeFailure("the driver offers no half precision (cl_khr_fp16)");
  }
  roofs.f16_flops_per_s = best_rate(prober, loop);
}

void measure_matrix_f16(Prober& prober, Roofs& roofs) {
  if (!prober.is_nvidia_from(80))
    throw ProbeFailure("only NVIDIA's matrix units can be reached, from compute capability 8.0 on");
  prober.vendor_code = "NVIDIA PTX mma.sync.m16n8k16";
  roofs.matrix_f16_flops_per_s = best_rate(prober, {.job = "matrix", .variant = "nvidia-mma"});
}

}  // namespace clcompare
