#pragma once

#include "clcompare/result/result.hpp"
#include "clcompare/result/roof_kinds.hpp"
#include "result/fix_fields.hpp"
#include "result/inspection_fields.hpp"
#include "result/program_fields.hpp"
#include "result/trace_fields.hpp"

// The keys of a result file: one list a struct, which serves both reading and writing. A new field
// takes a line here and an entry in results/result.schema.json. Reading leaves a field at its
// default if its key is absent or null, unless it is `required`.

namespace clcompare {

void visit_fields(auto& visitor, MaybeConst<Timing> auto& object) {
  REQUIRED(median_s);
  FIELD(low_s);
  FIELD(high_s);
  FIELD(confidence);
  FIELD(stopped);
  FIELD(batch);
  FIELD(samples_s);
  FIELD(round_medians_s);
}

void visit_fields(auto& visitor, MaybeConst<LaunchShape> auto& object) {
  FIELD(kernel);
  FIELD(global);
  FIELD(local);
  FIELD(count);
  FIELD(simd_width);
  FIELD(time_s);
  field_if(object.max_work_group.has_value(), visitor, "max_work_group", object.max_work_group);
}

void visit_fields(auto& visitor, MaybeConst<Trial> auto& object) {
  FIELD(tuning);
  FIELD(status);
  FIELD(reason);
  FIELD(kernel_s);
}

void visit_fields(auto& visitor, MaybeConst<CaseKey> auto& object) {
  REQUIRED(workload);
  REQUIRED(variant);
  REQUIRED(device);
  REQUIRED(size);
  FIELD(precision);
  FIELD(transfer);
}

void visit_fields(auto& visitor, MaybeConst<Case> auto& object) {
  visit_fields(visitor, object.key);
  FIELD(has_n);
  REQUIRED(status);
  FIELD(reason);
  field_if(object.is_mismatch, visitor, "is_mismatch", object.is_mismatch);
  field_if(object.may_be_reset, visitor, "may_be_reset", object.may_be_reset);
  FIELD(check);
  FIELD(check_note);
  FIELD(tolerance);
  FIELD(guesses);
  FIELD(passes);
  FIELD(reached_most_passes);
  FIELD(flops);
  FIELD(bytes);
  FIELD(work_from);
  FIELD(working_set_bytes);
  FIELD(to_device_bytes);
  FIELD(readback_bytes);
  FIELD(to_device_copies);
  FIELD(readback_copies);
  FIELD(zero_copy);
  FIELD(tuning);
  FIELD(trials);
  FIELD(launches);
  FIELD(source_hash);
  FIELD(build_options);
  FIELD(printed);
  FIELD(context_s);
  FIELD(build_s);
  FIELD(first_run_s);
  FIELD(cores_used);
  FIELD(most_cores_used);
  FIELD(contention);
  FIELD(doubted_kernel_s);
  FIELD(to_device);
  FIELD(kernel);
  FIELD(kernel_device);
  FIELD(readback);
  FIELD(total);
  field_if(object.mapped_total.has_value(), visitor, "mapped_total", object.mapped_total);
}

void visit_fields(auto& visitor, MaybeConst<WorkingSetPoint> auto& object) {
  REQUIRED(size_bytes);
  REQUIRED(bytes_per_s);
}

void visit_fields(auto& visitor, MaybeConst<IntensityPoint> auto& object) {
  REQUIRED(flops_per_byte);
  REQUIRED(flops_per_s);
}

void visit_fields(auto& visitor, MaybeConst<TransferPoint> auto& object) {
  REQUIRED(size_bytes);
  REQUIRED(to_device_s);
  REQUIRED(readback_s);
}

void visit_fields(auto& visitor, MaybeConst<ProbeOutcome> auto& object) {
  REQUIRED(roof);
  REQUIRED(status);
  field_if(!object.vendor_code.empty(), visitor, "vendor_code", object.vendor_code);
}

void visit_fields(auto& visitor, MaybeConst<Roofs> auto& object) {
  for (const RoofKind& kind : roof_kinds()) {
    field_if(kind.is_usual || is_listed(object, kind), visitor, kind.key, object.*kind.field);
  }
  field_if(!object.calls_per_s.empty(), visitor, "calls_per_s", object.calls_per_s);
  FIELD(working_sets);
  FIELD(intensities);
  FIELD(transfers);
  field_if(!object.probes.empty(), visitor, "probes", object.probes);
  field_if(!object.kept_from.empty(), visitor, "kept_from", object.kept_from);
  FIELD(notes);
}

void visit_fields(auto& visitor, MaybeConst<Device> auto& object) {
  REQUIRED(id);
  FIELD(name);
  FIELD(platform);
  FIELD(driver);
  REQUIRED(type);
  FIELD(timer);
  FIELD(compute_units);
  FIELD(memory_bytes);
  FIELD(max_allocation_bytes);
  FIELD(local_memory_bytes);
  FIELD(max_work_group);
  FIELD(has_fp64);
  FIELD(shares_host_memory);
  FIELD(has_watchdog);
  field_if(object.has_fp16.has_value(), visitor, "has_fp16", object.has_fp16);
  field_if(object.nvidia_compute_capability.has_value(), visitor, "nvidia_compute_capability",
           object.nvidia_compute_capability);
  field_if(object.units_per_core.has_value(), visitor, "units_per_core", object.units_per_core);
  field_if(object.watchdog_s.has_value(), visitor, "watchdog_s", object.watchdog_s);
  FIELD(settings);
  FIELD(roofs);
}

void visit_fields(auto& visitor, MaybeConst<Tool> auto& object) {
  FIELD(version);
  FIELD(command_line);
}

void visit_fields(auto& visitor, MaybeConst<JobFile> auto& object) {
  REQUIRED(workload);
  REQUIRED(file);
  field_if(!object.variant.empty(), visitor, "variant", object.variant);
}

void visit_fields(auto& visitor, MaybeConst<Machine> auto& object) {
  FIELD(cpu);
  FIELD(cores);
  FIELD(physical_cores);
  field_if(object.cpu_quota.has_value(), visitor, "cpu_quota", object.cpu_quota);
  FIELD(memory_bytes);
  FIELD(os);
  FIELD(date);
  FIELD(environment);
}

void visit_fields(auto& visitor, MaybeConst<Crossover> auto& object) {
  FIELD(workload);
  FIELD(variant);
  FIELD(device);
  FIELD(baseline);
  FIELD(precision);
  FIELD(transfer);
  FIELD(scenario);
  FIELD(size);
  FIELD(behind_at);
  FIELD(repaid_after_runs);
  FIELD(reason);
  field_if(object.uses_maps, visitor, "uses_maps", object.uses_maps);
}

void visit_fields(auto& visitor, MaybeConst<Finding> auto& object) {
  visit_fields(visitor, object.key);
  FIELD(code);
  FIELD(gain);
  FIELD(gain_kind);
  FIELD(message);
  FIELD(evidence);
  FIELD(advice);
  FIELD(estimated_gain);
  FIELD(seconds);
  field_if(!object.kernel.empty(), visitor, "kernel", object.kernel);
  field_if(!object.file.empty(), visitor, "file", object.file);
  FIELD(lines);
  field_if(!object.sites.empty(), visitor, "sites", object.sites);
  field_if(object.basis.has_value(), visitor, "basis", object.basis);
}

void visit_fields(auto& visitor, MaybeConst<CostlyLine> auto& object) {
  visit_fields(visitor, object.key);
  REQUIRED(kernel);
  REQUIRED(file);
  REQUIRED(line);
  FIELD(share);
  FIELD(mostly_for);
  FIELD(modelled_share);
  FIELD(basis);
}

void visit_fields(auto& visitor, MaybeConst<Experiment> auto& object) {
  REQUIRED(subject);
  REQUIRED(tests);
  FIELD(change);
  field_if(object.is_control, visitor, "is_control", object.is_control);
  REQUIRED(outcome);
}

void visit_fields(auto& visitor, MaybeConst<PredictedPart> auto& object) {
  REQUIRED(name);
  FIELD(low_s);
  FIELD(high_s);
}

void visit_fields(auto& visitor, MaybeConst<Prediction> auto& object) {
  FIELD(device);
  FIELD(workload);
  FIELD(size);
  FIELD(to_device_s);
  FIELD(kernel_s);
  FIELD(readback_s);
  FIELD(total_s);
  FIELD(high_s);
  FIELD(kernel_high_s);
  FIELD(guesses);
  FIELD(arithmetic);
  field_if(object.low_s.has_value(), visitor, "low_s", object.low_s);
  field_if(object.verdict.has_value(), visitor, "verdict", object.verdict);
  field_if(!object.parts.empty(), visitor, "parts", object.parts);
  field_if(!object.kernels.empty(), visitor, "kernels", object.kernels);
  field_if(!object.assumptions.empty(), visitor, "assumptions", object.assumptions);
}

void visit_fields(auto& visitor, MaybeConst<EditComparison> auto& object) {
  REQUIRED(device);
  FIELD(workload);
  REQUIRED(size);
  REQUIRED(a);
  REQUIRED(b);
  REQUIRED(verdict);
  FIELD(reason);
  FIELD(largest_difference);
  FIELD(speedup);
  FIELD(low);
  FIELD(high);
  FIELD(a_s);
  FIELD(b_s);
  FIELD(pairs);
  FIELD(has_fixed_size);
  FIELD(wait_s);
}

void visit_fields(auto& visitor, MaybeConst<Result> auto& object) {
  FIELD(kind);
  FIELD(tool);
  FIELD(machine);
  FIELD(complete);
  FIELD(baseline);
  FIELD(warnings);
  FIELD(jobs);
  FIELD(size_meanings);
  REQUIRED(devices);
  REQUIRED(cases);
  FIELD(experiments);
  FIELD(inspections);
  field_if(object.trace.has_value(), visitor, "trace", object.trace);
  field_if(!object.traces.empty(), visitor, "traces", object.traces);
  FIELD(crossovers);
  FIELD(findings);
  field_if(!object.costliest_lines.empty(), visitor, "costliest_lines", object.costliest_lines);
  FIELD(predictions);
  FIELD(comparisons);
  field_if(object.kind == ResultKind::fix, visitor, "fixes", object.fixes);
  field_if(object.kind == ResultKind::fix, visitor, "patch", object.patch);
  field_if(!object.tried_changes.empty(), visitor, "tried_changes", object.tried_changes);
  FIELD(caveats);
}

}  // namespace clcompare
