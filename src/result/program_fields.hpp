#pragma once

#include "clcompare/result/program_trace.hpp"
#include "result/trace_fields.hpp"

namespace clcompare {

void visit_fields(auto& visitor, MaybeConst<Phases> auto& object) {
  FIELD(to_device_s);
  FIELD(kernels_s);
  FIELD(readback_s);
  FIELD(rest_s);
}

void visit_fields(auto& visitor, MaybeConst<KernelPhases> auto& object) {
  REQUIRED(name);
  FIELD(launches);
  FIELD(phases);
}

void visit_fields(auto& visitor, MaybeConst<CheckedOutput> auto& object) {
  REQUIRED(kernel);
  FIELD(argument);
  FIELD(parameter);
  FIELD(type);
  REQUIRED(check);
  FIELD(cause);
  FIELD(bytes);
  FIELD(values);
  FIELD(moved);
  FIELD(skipped_readbacks);
  FIELD(passes_at_rtol);
}

void visit_fields(auto& visitor, MaybeConst<ProgramTrace> auto& object) {
  REQUIRED(label);
  FIELD(device);
  FIELD(status);
  FIELD(runs);
  FIELD(wins);
  REQUIRED(check);
  FIELD(check_cause);
  FIELD(checked_against);
  FIELD(outputs);
  FIELD(first_build_s);
  FIELD(samples_s);
  FIELD(phases);
  FIELD(kernel_phases);
  using Base = std::conditional_t<std::is_const_v<std::remove_reference_t<decltype(object)>>,
                                  const Trace, Trace>;
  visit_fields(visitor, static_cast<Base&>(object));
}

}  // namespace clcompare
