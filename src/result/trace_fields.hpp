#pragma once

#include "clcompare/result/trace.hpp"
#include "result/field_lists.hpp"

namespace clcompare {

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

void visit_fields(auto& visitor, MaybeConst<Steering> auto& object) {
  REQUIRED(device);
  FIELD(asked_type);
  FIELD(read_type);
  FIELD(told_type);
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
  FIELD(exiting_s);
  FIELD(unfinished);
  FIELD(calls);
  FIELD(kernels);
  FIELD(failures);
  FIELD(copies);
  FIELD(patterns);
  FIELD(overview);
  field_if(object.steering.has_value(), visitor, "steering", object.steering);
}

}  // namespace clcompare
