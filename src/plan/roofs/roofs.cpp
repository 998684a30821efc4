#include "clcompare/plan/roofs.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/core/units.hpp"
#include "plan/roofs/probes.hpp"

namespace clcompare {
namespace {

struct Probe {
  void (*measure)(Prober& prober, Roofs& roofs);
  std::vector<RoofField> fills;
  const char* name = kind_of(fills.front()).label;
};

/// In the order that they run. The first finds the shape of kernel that the others use.
std::vector<Probe> all_probes() {
  return {
      {measure_f32, {&Roofs::f32_flops_per_s}},
      {measure_f64, {&Roofs::f64_flops_per_s}},
      {measure_memory, {&Roofs::memory_bytes_per_s}},
      {measure_link,
       {&Roofs::to_device_bytes_per_s, &Roofs::readback_bytes_per_s, &Roofs::to_device_latency_s,
        &Roofs::readback_latency_s, &Roofs::launch_s},
       "link"},
      {measure_pageable, {&Roofs::pageable_bytes_per_s}},
      {measure_local_memory, {&Roofs::local_bytes_per_s}},
      {measure_image, {&Roofs::image_bytes_per_s}},
      {measure_scattered_reads, {&Roofs::scattered_reads_per_s}},
      {measure_memory_latency, {&Roofs::memory_latency_s}},
      {measure_f16, {&Roofs::f16_flops_per_s}},
      {measure_i32, {&Roofs::i32_ops_per_s}},
      {measure_i8_dot, {&Roofs::i8_dot_ops_per_s}},
      {measure_divide, {&Roofs::divide_ops_per_s}},
      {measure_sin, {&Roofs::sin_ops_per_s}},
      {measure_exp, {&Roofs::exp_ops_per_s}},
      {measure_pow, {&Roofs::pow_ops_per_s}},
      {measure_contended_atomics, {&Roofs::contended_atomics_per_s}},
      {measure_spread_atomics, {&Roofs::spread_atomics_per_s}},
      {measure_matrix_f16, {&Roofs::matrix_f16_flops_per_s}},
  };
}

/// Gives the status, and notes why `what` is missing if that is not ok.
Status attempt(Prober& prober, Roofs& roofs, const std::function<void(Prober&, Roofs&)>& measure,
               const std::string& what) {
  prober.group_limit = prober.device.max_work_group;
  for (;;) {
    try {
      measure(prober, roofs);
      return Status::ok;
    } catch (const ProbeFailure& failure) {
      // Only a kernel that has been built can tell its own limit.
      if (const auto limit = failure.exceeded_group_limit; limit && *limit < prober.group_limit) {
        prober.group_limit = *limit;
        continue;
      }
      roofs.notes.push_back(fmt::format("no {}: {}", what, failure.what()));
      return failure.status;
    }
  }
}

void run_probe(Prober& prober, Roofs& roofs, const Probe& probe) {
  prober.vendor_code.clear();
  const Status status = attempt(prober, roofs, probe.measure, probe.name + std::string(" roof"));
  for (const RoofField field : probe.fills) {
    const bool is_measured = (roofs.*field).has_value();
    roofs.probes.push_back({kind_of(field).key, is_measured ? Status::ok : status,
                            is_measured ? prober.vendor_code : ""});
  }
}

std::vector<Probe> probes_to_run(const Roofs& roofs, const RoofRequest& request) {
  auto probes = all_probes();
  std::erase_if(probes, [&](const Probe& probe) {
    const bool is_wanted =
        probe.measure == measure_f32 ||
        std::ranges::find_first_of(probe.fills, request.roofs) != probe.fills.end();
    return !is_wanted || is_listed(roofs, kind_of(probe.fills.front()));
  });
  return probes;
}

}  // namespace

std::vector<RoofField> all_roofs() {
  std::vector<RoofField> fields;
  for (const RoofKind& kind : roof_kinds()) fields.push_back(kind.field);
  return fields;
}

void add_roofs(Bench& bench, Device& device, const RoofRequest& request) {
  Roofs& roofs = device.roofs;
  const auto probes = probes_to_run(roofs, request);
  const auto functions = unmeasured_calls(roofs, request.functions);
  if (probes.empty() && functions.empty()) return;
  Prober prober{bench, device, request.quick};
  const bool has_new_peaks = !probes.empty() && probes.front().measure == measure_f32;
  if (!has_new_peaks) {
    // The shape of kernel that suits the device is in no result, so it is found again.
    Roofs again;
    attempt(prober, again, measure_f32, "");
  }
  for (const Probe& probe : probes) {
    if (request.progress)
      request.progress(1.0 * (&probe - probes.data()) / probes.size(), probe.name);
    run_probe(prober, roofs, probe);
  }
  for (const std::string& function : functions) {
    attempt(
        prober, roofs, [&](Prober& own, Roofs& into) { measure_calls(own, into, function); },
        "rate of " + function);
  }
  const bool has_ridge = !roofs.working_sets.empty() && roofs.f32_flops_per_s;
  if (request.with_intensities && has_ridge && roofs.intensities.empty())
    attempt(prober, roofs, measure_intensities, "full intensity sweep");
  if (has_new_peaks && prober.is_cpu() && !request.quick)
    attempt(prober, roofs, measure_peaks_again, "second look at the peaks");
}

void probe_again_if_passed(Bench& bench, Device& device, const Case& measured, bool quick) {
  Prober prober{bench, device, quick};
  const auto placement = place_on_roofline(device, measured);
  if (!prober.is_cpu() || device.roofs.working_sets.empty() || !placement ||
      !is_past_roof(*placement) || placement->kernel_bound == Bound::compute)
    return;
  attempt(
      prober, device.roofs,
      [&](Prober& own, Roofs& roofs) {
        measure_working_set_again(own, roofs, measured.working_set_bytes);
      },
      "second look at memory");
}

std::vector<Intent> usual_probes(Bench& bench, const Device& device, bool quick) {
  const Prober prober{bench, device, quick};
  std::vector<Intent> intents;
  const auto add = [&](const std::string& name, std::int64_t group, Task task) {
    const Job job = load_job("probes/" + name);
    if (task.variant.empty()) task.variant = job.variants.front().name;
    task.search = Search::first;
    task.overrides["group"] = group;
    intents.push_back({job, task, {job.size.default_size}});
  };
  std::vector widths_bytes{prober.vector_bytes};
  if (!prober.like_gpu) widths_bytes.push_back(32);
  for (const int bytes : widths_bytes) {
    const Tuning width{{"VECTOR_BYTES", std::to_string(bytes)}};
    add("peak", prober.group(), {.tuning = width});
    add("peak", prober.group(), {.precision = Precision::f64, .tuning = width});
  }
  add("memory", prober.group(), {.variant = prober.like_gpu ? "tiles" : "pieces"});
  add("link", prober.wide_group(), {});
  intents.back().sizes.push_back(mebi);
  return intents;
}

Roofs measure_roofs(Bench& bench, const Device& device, bool quick) {
  RoofRequest request{.roofs = {&Roofs::f64_flops_per_s, &Roofs::memory_bytes_per_s},
                      .quick = quick};
  if (device.type != DeviceType::native) request.roofs.push_back(&Roofs::launch_s);
  Device measured = device;
  measured.roofs = {};
  add_roofs(bench, measured, request);
  return measured.roofs;
}

}  // namespace clcompare
