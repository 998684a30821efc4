#include "clcompare/plan/roofs.hpp"

#include <set>

#include <doctest/doctest.h>

#include "clcompare/analysis/roofline.hpp"
#include "plan/model_machine.hpp"

namespace clcompare {
namespace {

/// A GPU with a known roofline, on which the real probe jobs are costed and never run.
struct ModelGpu : Executor {
  Device device = model_device("gpu0", DeviceType::gpu);
  double bytes_per_s = 1e12;
  double flops_per_s = 2e13;
  std::string wrong_job;
  std::string wrong_reason = "a loop was cut short";
  double longest_s = 0;
  std::set<std::string> jobs_run;

  ModelGpu() {
    device.compute_units = 2;
    device.max_work_group = 256;
  }

  Case run(const std::string& /*device*/, const Request& request) override {
    const Job job = load_job(request.job);
    jobs_run.insert(job.name);
    if (job.name == wrong_job) return {.status = Status::wrong, .reason = wrong_reason};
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
  void build_early(const std::vector<EarlyBuild>& /*builds*/) override {}
  void restart() override {}

  Roofs roofs() {
    Bench bench(*this, "");
    return measure_roofs(bench, device, false);
  }
  void add(std::vector<RoofField> wanted) {
    Bench bench(*this, "");
    add_roofs(bench, device, {std::move(wanted)});
  }
};

TEST_CASE("the probes find a model's roofs, in short launches, however slow it is") {
  for (const double speed : {1.0, 1e-3, 1e-6}) {
    INFO(speed);
    ModelGpu gpu;
    if (speed == 1) gpu.device.compute_units = 132;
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

TEST_CASE("a CPU's memory roof that a case has passed rises only as far as its probe now gets") {
  for (const double recovery : {1.0, 1.2}) {
    ModelGpu cpu;
    cpu.device.type = DeviceType::cpu;
    cpu.bytes_per_s = 1e11;
    const Roofs before = cpu.device.roofs = cpu.roofs();
    cpu.bytes_per_s *= recovery;
    Bench bench(cpu, "");
    const auto roof_after_case_at = [&](double share_of_roof) {
      Case measured{.bytes = 96.0 * mebi, .working_set_bytes = 96 * mebi};
      measured.kernel = measured.total = summarise(
          {*measured.bytes / (share_of_roof * *before.memory_bytes_per_s)}, Stop::converged);
      probe_again_if_passed(bench, cpu.device, measured, false);
      return bandwidth_roof(cpu.device.roofs, measured.working_set_bytes).value();
    };
    CHECK(roof_after_case_at(1.02) == doctest::Approx(1e11).epsilon(0.005));
    CHECK(roof_after_case_at(1.5) == doctest::Approx(recovery * 1e11).epsilon(0.01));
    CHECK(cpu.device.roofs.memory_bytes_per_s == before.memory_bytes_per_s);
    CHECK(std::ranges::is_sorted(cpu.device.roofs.working_sets, {}, &WorkingSetPoint::size_bytes));
  }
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

TEST_CASE("a note holds no folder of a compiler's log") {
  ModelGpu gpu;
  gpu.wrong_job = "probe-local";
  gpu.wrong_reason = "no build:\nerror at /home/me/pocl/names.h:7";
  gpu.add({&Roofs::local_bytes_per_s});
  CHECK(gpu.device.roofs.notes.at(0).ends_with("no build: error at names.h:7"));
}

TEST_CASE("a plain run pays for no probe but its own") {
  ModelGpu gpu;
  gpu.roofs();
  CHECK(gpu.jobs_run == std::set<std::string>{"probe-peak", "probe-memory", "probe-link"});
}

TEST_CASE("chosen roofs are added to those that a device has, and only once") {
  ModelGpu gpu;
  gpu.device.roofs.f32_flops_per_s = 7;
  gpu.add({&Roofs::sin_ops_per_s});
  CHECK(gpu.jobs_run == std::set<std::string>{"probe-peak", "probe-functions"});
  CHECK(gpu.device.roofs.sin_ops_per_s);
  CHECK_FALSE(gpu.device.roofs.exp_ops_per_s);
  CHECK(gpu.device.roofs.f32_flops_per_s == 7);
  gpu.jobs_run.clear();
  gpu.add({&Roofs::sin_ops_per_s});
  CHECK(gpu.jobs_run.empty());
}

TEST_CASE("every roof has a probe with short launches, and only PTX is marked as vendor code") {
  for (const double speed : {1.0, 1e-3}) {
    ModelGpu gpu;
    gpu.bytes_per_s *= speed;
    gpu.flops_per_s *= speed;
    gpu.device.nvidia_compute_capability = 80;
    gpu.add(all_roofs());
    std::set<std::string> marked;
    for (const RoofKind& kind : roof_kinds()) {
      INFO(kind.key);
      // These are timed in new processes, with no probe.
      if (kind.field == &Roofs::start_s || kind.field == &Roofs::cached_build_s) continue;
      REQUIRE((gpu.device.roofs.*kind.field).has_value());
      if (!outcome_of(gpu.device.roofs, kind)->vendor_code.empty()) marked.insert(kind.label);
    }
    CHECK(marked == std::set<std::string>{"f16", "i8 dot", "matrix f16"});
    CHECK(gpu.longest_s < 0.5);
  }
}

TEST_CASE("an older NVIDIA GPU gets no instruction that it lacks") {
  ModelGpu gpu;
  gpu.device.nvidia_compute_capability = 52;
  gpu.add({&Roofs::f16_flops_per_s, &Roofs::i8_dot_ops_per_s, &Roofs::matrix_f16_flops_per_s});
  const Roofs& roofs = gpu.device.roofs;
  CHECK(gpu.jobs_run == std::set<std::string>{"probe-peak", "probe-integer"});
  CHECK(outcome_of(roofs, kind_of(&Roofs::i8_dot_ops_per_s))->vendor_code == "");
  CHECK(outcome_of(roofs, kind_of(&Roofs::f16_flops_per_s))->status == Status::unsupported);
  CHECK(roofs.notes.size() == 2);
}

}  // namespace
}  // namespace clcompare
