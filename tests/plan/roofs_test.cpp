#include "clcompare/plan/roofs.hpp"

#include <doctest/doctest.h>

#include "plan/model_machine.hpp"

namespace clcompare {
namespace {

/// A GPU with a known roofline, on which the real probe jobs are costed and never run.
struct ModelGpu : Executor {
  Device device = model_device("gpu0", DeviceType::gpu);
  double bytes_per_s = 1e12;
  double flops_per_s = 2e13;
  std::string wrong_job;
  double longest_s = 0;

  ModelGpu() {
    device.compute_units = 2;
    device.max_work_group = 256;
  }

  Case run(const std::string& /*device*/, const Request& request) override {
    const Job job = load_job(request.job);
    if (job.name == wrong_job) return {.status = Status::wrong, .reason = "a loop was cut short"};
    const Instance instance = instantiate(job, request.choice);
    const double penalty = instance.precision == Precision::f64 ? 32 : 1;
    const double bytes = instance.bytes.value_or(8.0 * instance.n);
    const double time_s =
        5e-6 + std::max(bytes / bytes_per_s, penalty * instance.flops.value_or(0) / flops_per_s);
    longest_s = std::max(longest_s, time_s);
    Case measured{.flops = instance.flops, .bytes = instance.bytes};
    measured.kernel = measured.total = measured.to_device = measured.readback =
        summarise({time_s}, Stop::converged);
    return measured;
  }
  void restart() override {}

  Roofs roofs() {
    Bench bench(*this, "");
    return measure_roofs(bench, device, false);
  }
};

TEST_CASE("the probes find a model's roofs, in short launches, however slow it is") {
  for (const double speed : {1.0, 1e-3, 1e-6}) {
    INFO(speed);
    ModelGpu gpu;
    gpu.bytes_per_s *= speed;
    gpu.flops_per_s *= speed * 10;
    const Roofs roofs = gpu.roofs();
    CHECK(roofs.notes.empty());
    CHECK(roofs.memory_bytes_per_s.value() == doctest::Approx(gpu.bytes_per_s).epsilon(0.005));
    CHECK(roofs.f32_flops_per_s.value() == doctest::Approx(gpu.flops_per_s).epsilon(0.005));
    CHECK(roofs.f64_flops_per_s.value() == doctest::Approx(gpu.flops_per_s / 32).epsilon(0.005));
    // A display's watchdog allows 2 s.
    if (speed > 1e-6) CHECK(gpu.longest_s < 0.5);
  }
}

TEST_CASE("a small device's curves end at what fits") {
  ModelGpu gpu;
  gpu.device.max_allocation_bytes = 20 * mebi;
  const Roofs roofs = gpu.roofs();
  CHECK(roofs.notes.empty());
  CHECK(roofs.working_sets.back().size_bytes == 16 * mebi);
  CHECK(roofs.transfers.back().size_bytes == 16 * mebi);
}

TEST_CASE("a wrong probe leaves its own roofs empty, and says why") {
  ModelGpu gpu;
  gpu.wrong_job = "probe-peak";
  const Roofs roofs = gpu.roofs();
  CHECK_FALSE(roofs.f32_flops_per_s);
  CHECK_FALSE(roofs.f64_flops_per_s);
  CHECK(roofs.intensities.empty());
  CHECK(roofs.memory_bytes_per_s);
  CHECK(roofs.to_device_bytes_per_s);
  CHECK(roofs.notes.at(0) == "no f32 roof: its probe's status was wrong: a loop was cut short");
}

}  // namespace
}  // namespace clcompare
