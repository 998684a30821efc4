#pragma once

#include "clcompare/result/trace.hpp"
#include "result/field_lists.hpp"

namespace clcompare {

void visit_fields(auto& visitor, MaybeConst<CodePlace> auto& object) {
  FIELD(file);
  FIELD(line);
  FIELD(function);
  field_if(!object.library.empty(), visitor, "library", object.library);
}

void visit_fields(auto& visitor, MaybeConst<Site> auto& object) {
  visit_fields(visitor, object.place);
  FIELD(call);
  FIELD(count);
  FIELD(seconds);
  FIELD(callers);
}

void visit_fields(auto& visitor, MaybeConst<HostGap> auto& object) {
  FIELD(from);
  FIELD(to);
  FIELD(count);
  FIELD(seconds);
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
  field_if(!object.sites.empty(), visitor, "sites", object.sites);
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
  field_if(!object.sites.empty(), visitor, "sites", object.sites);
}

void visit_fields(auto& visitor, MaybeConst<TracedCopies> auto& object) {
  REQUIRED(direction);
  FIELD(count);
  FIELD(bytes);
  FIELD(total_s);
  field_if(!object.sites.empty(), visitor, "sites", object.sites);
}

void visit_fields(auto& visitor, MaybeConst<Pattern> auto& object) {
  FIELD(count);
  FIELD(bytes);
  FIELD(seconds);
  field_if(!object.sites.empty(), visitor, "sites", object.sites);
}

void visit_fields(auto& visitor, MaybeConst<Patterns> auto& object) {
  for (const auto& [key, field] : pattern_fields) visitor.field(key, object.*field);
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
  FIELD(device_sites);
  FIELD(gaps);
}

}  // namespace clcompare
