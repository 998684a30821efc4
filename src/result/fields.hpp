#pragma once

#include <concepts>
#include <type_traits>

#include "clcompare/result/result.hpp"
#include "clcompare/result/roof_kinds.hpp"

// The keys of a result file: one list a struct, which serves both reading and writing. A new field
// takes a line here and an entry in results/result.schema.json. Reading leaves a field at its
// default if its key is absent or null, unless it is `required`.

namespace clcompare {

template <typename Given, typename Struct>
concept MaybeConst = std::same_as<std::remove_const_t<Given>, Struct>;

#define FIELD(name) visitor.field(#name, object.name)
#define REQUIRED(name) visitor.required(#name, object.name)

/// A key that a file holds only if it has something to say. Reading always looks for it.
template <typename Value>
void field_if(bool is_written, auto& visitor, const char* key, Value& value) {
  if (is_written || !std::is_const_v<Value>) visitor.field(key, value);
}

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
  FIELD(working_sets);
  FIELD(intensities);
  FIELD(transfers);
  field_if(!object.probes.empty(), visitor, "probes", object.probes);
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
}

void visit_fields(auto& visitor, MaybeConst<Experiment> auto& object) {
  REQUIRED(subject);
  REQUIRED(tests);
  FIELD(change);
  field_if(object.is_control, visitor, "is_control", object.is_control);
  REQUIRED(outcome);
}

void visit_fields(auto& visitor, MaybeConst<Counts> auto& object) {
  for (const CountKind& kind : count_kinds)
    field_if(object.*kind.field != 0, visitor, kind.key, object.*kind.field);
}

void visit_fields(auto& visitor, MaybeConst<ArrayUse> auto& object) {
  FIELD(array);
  FIELD(space);
  FIELD(kind);
  FIELD(element_bytes);
  FIELD(array_bytes);
  FIELD(stride_bytes);
  FIELD(walks);
  FIELD(from_data);
  FIELD(counts);
}

void visit_fields(auto& visitor, MaybeConst<InspectedLine> auto& object) {
  REQUIRED(file);
  REQUIRED(line);
  FIELD(counts);
  FIELD(arrays);
  FIELD(functions);
}

void visit_fields(auto& visitor, MaybeConst<KernelFault> auto& object) {
  REQUIRED(kind);
  FIELD(file);
  FIELD(lines);
  FIELD(array);
  FIELD(example);
  FIELD(size);
}

void visit_fields(auto& visitor, MaybeConst<FaultSearch> auto& object) {
  FIELD(groups);
  FIELD(has_gaps);
  FIELD(small_size);
  FIELD(small_launches);
  FIELD(of_small_launches);
}

void visit_fields(auto& visitor, MaybeConst<Sample> auto& object) {
  FIELD(launches);
  FIELD(of_launches);
  FIELD(groups);
  FIELD(of_groups);
  FIELD(global);
  FIELD(local);
  FIELD(lanes);
  FIELD(instructions);
  FIELD(skips_iterations);
  FIELD(is_cut_short);
  FIELD(lacks_data);
  FIELD(data_from);
  FIELD(serial_instructions);
  FIELD(unreached_loops);
}

void visit_fields(auto& visitor, MaybeConst<SourceLine> auto& object) {
  REQUIRED(file);
  REQUIRED(line);
  FIELD(text);
}

void visit_fields(auto& visitor, MaybeConst<Inspection> auto& object) {
  visit_fields(visitor, object.key);
  FIELD(has_n);
  FIELD(guesses);
  REQUIRED(kernel);
  FIELD(problem);
  FIELD(sample);
  FIELD(flops);
  FIELD(bytes);
  FIELD(working_set_bytes);
  FIELD(lines);
  FIELD(faults);
  FIELD(search);
  FIELD(source);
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
}

void visit_fields(auto& visitor, MaybeConst<TimeSplit> auto& object) {
  for (const Activity& activity : activities) visitor.field(activity.key, object.*activity.field);
}

void visit_fields(auto& visitor, MaybeConst<TracedCall> auto& object) {
  REQUIRED(name);
  FIELD(count);
  FIELD(errors);
  FIELD(total_s);
}

void visit_fields(auto& visitor, MaybeConst<TracedFailure> auto& object) {
  REQUIRED(call);
  REQUIRED(error);
  FIELD(count);
  FIELD(kernel);
}

void visit_fields(auto& visitor, MaybeConst<TracedKernel> auto& object) {
  REQUIRED(name);
  REQUIRED(device);
  FIELD(launches);
  FIELD(timed_launches);
  FIELD(total_s);
  FIELD(typical_s);
  FIELD(like_typical_s);
  FIELD(global);
  FIELD(local);
  FIELD(simd_width);
  FIELD(job);
  FIELD(capture_problem);
}

void visit_fields(auto& visitor, MaybeConst<TracedCopies> auto& object) {
  REQUIRED(direction);
  FIELD(count);
  FIELD(bytes);
  FIELD(total_s);
}

void visit_fields(auto& visitor, MaybeConst<Pattern> auto& object) {
  FIELD(count);
  FIELD(bytes);
  FIELD(seconds);
}

void visit_fields(auto& visitor, MaybeConst<Patterns> auto& object) {
  FIELD(first_builds);
  FIELD(rebuilds);
  FIELD(builds_with_other_options);
  FIELD(remade_contexts);
  FIELD(reallocations);
  FIELD(resent_uploads);
  FIELD(returned_uploads);
  FIELD(small_copies);
  FIELD(pageable_copies);
  FIELD(stalls);
}

void visit_fields(auto& visitor, MaybeConst<UnfinishedCall> auto& object) {
  REQUIRED(name);
  FIELD(seconds);
  FIELD(last_kernel);
}

void visit_fields(auto& visitor, MaybeConst<Trace> auto& object) {
  FIELD(program);
  REQUIRED(wall_s);
  FIELD(exit_code);
  FIELD(ending);
  FIELD(processes);
  FIELD(threads);
  FIELD(devices);
  FIELD(split);
  FIELD(asleep_s);
  FIELD(is_partial);
  FIELD(before_first_call_s);
  FIELD(after_last_call_s);
  FIELD(unfinished);
  FIELD(calls);
  FIELD(kernels);
  FIELD(failures);
  FIELD(copies);
  FIELD(patterns);
  FIELD(overview);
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
  FIELD(crossovers);
  FIELD(findings);
  FIELD(predictions);
  FIELD(comparisons);
  FIELD(caveats);
}

#undef FIELD
#undef REQUIRED

}  // namespace clcompare
