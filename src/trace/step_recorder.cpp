#include "trace/step_recorder.hpp"

#include <algorithm>
#include <utility>

#include "clcompare/core/units.hpp"

namespace clcompare {

void StepRecorder::add_loading(const Span& span) { loading_spans_.push_back(span); }

void StepRecorder::add_time_before(const Event& event) {
  if (!loading_spans_.empty()) loading_ = SpanUnion(std::exchange(loading_spans_, {}));
  const double calls_s = 1e-9 * event.record.tallied_ns;
  const Span gap{in_calls_until_s_, event.call.begin_s - 1e-9 * event.record.own_ns};
  in_calls_until_s_ = std::max(in_calls_until_s_, event.call.end_s);
  if (gap.seconds() <= 0) return;
  const double beside_s = gap.seconds() - event.kernels->outside_s(gap);
  const double alone_s = std::max(0.0, loading_.outside_s(gap) - beside_s);
  next_.beside_kernels_s += beside_s;
  next_.calls_s += std::min(calls_s, alone_s);
  next_.own_code_s += alone_s - std::min(calls_s, alone_s);
}

ProgramStep& StepRecorder::add_step(StepKind kind, const Event& event) {
  ProgramStep& step = recorded_.steps.emplace_back(std::exchange(next_, {}));
  step.kind = kind;
  step.is_blocking = event.has(layer::flag::blocking);
  step.follows_events = event.has(layer::flag::unordered);
  step.queue = event.record.queue;
  if (event.is_copy()) {
    step.is_in_place = event.has(layer::flag::mapped);
    step.is_pinned = event.has(layer::flag::pinned | layer::flag::mapped);
    step.bytes = std::max(event.record.amount, event.in_place_bytes);
    step.copy_s = event.copy_s;
  }
  return step;
}

void StepRecorder::add_launch(const ProcessLog& log, const Event& event) {
  const auto found = log.kinds.find(event.record.subject);
  if (found == log.kinds.end()) return;
  const layer::KindNote& note = found->second;
  const auto [place, is_new] = places_.try_emplace(&note, recorded_.launches.size());
  if (is_new) {
    const auto local = used_dimensions(note.ranges.local);
    recorded_.launches.push_back(
        {.kernel = note.kernel.data(), .group_items = local.empty() ? 0 : items_in(local)});
  }
  LikeLaunches& like = recorded_.launches[place->second];
  ++like.count;
  like.items += event.record.amount;
  like.total_s += event.running.seconds();
  add_step(StepKind::launch, event).launches = place->second;
}

void StepRecorder::add(const ProcessLog& log, const Event& event) {
  using enum layer::Action;
  add_time_before(event);
  if (event.has(layer::flag::failed)) return;
  if (event.is(make_context))
    add_step(with_context_.insert(&log).second ? StepKind::first_context : StepKind::context,
             event);
  if (event.is(build)) add_step(StepKind::build, event);
  if (event.is(launch)) add_launch(log, event);
  if (event.is(upload)) add_step(StepKind::upload, event);
  if (event.is(readback)) add_step(StepKind::readback, event);
  if (event.is(device_copy)) add_step(StepKind::device_copy, event);
  if (event.is(wait)) add_step(StepKind::wait, event);
  if (event.is(other)) next_.calls_s += event.exposed_call_s;
  if (!event.is(allocate)) return;
  add_step(StepKind::allocate, event).bytes = event.record.amount;
  if (!event.has(layer::flag::with_data | layer::flag::on_host_bytes)) return;
  ProgramStep& filling = add_step(StepKind::upload, event);
  filling.is_blocking = true;
  filling.is_in_place = event.has(layer::flag::on_host_bytes);
  filling.bytes = event.record.amount;
}

ProgramSteps StepRecorder::finish(const Trace& trace) {
  next_.own_code_s += trace.after_last_call_s;
  recorded_.steps.push_back(next_);
  return std::move(recorded_);
}

}  // namespace clcompare
