#include "worker/case_runner.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/core/stopwatch.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/job/slices.hpp"
#include "clcompare/measure/expected.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/measure/measure_case.hpp"
#include "clcompare/native/backend.hpp"
#include "clcompare/result/host_devices.hpp"

namespace clcompare {
namespace {

/// Tells apart the jobs of a run, of which two may be one file with different sources.
std::string job_key(const Request& request) {
  return request.job.string() + " " + request.copy_root.string();
}

std::string fill_key(const Fill& fill) {
  auto key = fmt::format("{} {} {} {} {}", name_of(fill.kind), fill.first, fill.second, fill.seed,
                         fill.file.string());
  for (const Fill& of_field : fill.of_fields) key += " " + fill_key(of_field);
  return key;
}

/// What the host's copy of the data depends on. Other sources for one job leave it as it is.
std::string data_key(const Instance& instance, const Request& request) {
  auto key = request.job.string() + " " + name_of(request.transfer);
  for (std::size_t i = 0; i < instance.buffers.size(); ++i) {
    const auto& buffer = instance.buffers[i];
    if (!buffer.fill && !is_read_back(buffer)) continue;
    key += fmt::format(" {} {} {} {} {}", i, buffer.name, type_name(buffer), buffer.count,
                       fill_key(buffer.fill.value_or(Fill{})));
  }
  return key;
}

std::string reference_key(const Instance& instance, const Request& request) {
  auto key = fmt::format("{} {} {} {}", instance.variant, instance.n, request.expected_from,
                         request.expected_folder.value_or("").string());
  for (const auto& [name, value] : request.choice.overrides)
    key += fmt::format(" {}={}", name, value);
  // Where a candidate changes the amount of work, it changes the answer.
  return key + fmt::format(" {} {}", instance.flops.value_or(0), instance.bytes.value_or(0));
}

Reference make_reference(const Job& job, const Instance& instance, const HostData& data,
                         const Request& request) {
  if (job.built_in) return native::find_workload(job.name)->reference(instance, data.inputs);
  try {
    return reference_from_files(instance, data.inputs, request.expected_folder,
                                request.expected_from);
  } catch (const InputError&) {
    if (!request.expected_folder) throw;
    throw CaseFailure(Status::unsupported, "its outputs have other lengths than with " +
                                               request.expected_from +
                                               ", so only a [native] function could check them");
  }
}

void count_work(const Instance& instance, Transfer transfer, Case& measured) {
  measured.flops = instance.flops;
  measured.bytes = instance.bytes;
  if (instance.flops || instance.bytes) measured.work_from = WorkSource::job;
  for (const auto& buffer : instance.buffers) {
    const auto length = static_cast<std::int64_t>(size_bytes(buffer));
    if (buffer.shared) measured.working_set_bytes += length;
    if (transfer == Transfer::none || length == 0) continue;
    if (is_uploaded(buffer)) {
      measured.to_device_bytes += length;
      ++measured.to_device_copies;
    }
    if (is_read_back(buffer)) {
      measured.readback_bytes += length;
      ++measured.readback_copies;
    }
  }
}

/// [work] may go by the passes that the loop took. Native code does not tell its own.
void count_work_of_passes(const Job& job, Choice choice, Case& measured) {
  choice.passes = measured.passes.value_or(1);
  const Instance instance = instantiate(job, choice);
  const bool is_known =
      measured.passes || (instance.flops == measured.flops && instance.bytes == measured.bytes);
  measured.flops = is_known ? instance.flops : std::nullopt;
  measured.bytes = is_known ? instance.bytes : std::nullopt;
  if (!is_known) measured.work_from.reset();
}

/// Whether the copies cost enough for a run without them to tell something new. Below some
/// kilobytes a copy costs what any command does, and so what a map does.
bool copies_matter(const Case& measured) {
  return measured.to_device_bytes + measured.readback_bytes >= 64 * kibi &&
         measured.to_device->median_s + measured.readback->median_s >=
             0.1 * measured.total->median_s;
}

/// The system's accounts are coarse, so brief sampling is judged with the work that led up to it.
std::optional<double> contention(const CpuAccounts& timing_since, const CpuAccounts& awake_since) {
  constexpr double telling_s = 0.1;
  const auto now = read_cpu_accounts();
  return share_taken_by_others(
      now.wall_s - timing_since.wall_s >= telling_s ? timing_since : awake_since, now);
}

}  // namespace

std::optional<std::string> native_variant_for(const Job& job, const std::string& variant) {
  if (!job.built_in) return job.has_native_function ? std::optional(variant) : std::nullopt;
  const auto& baselines = native::find_workload(job.name)->baselines;
  for (const auto& name : {variant, std::string(native::general_variant)}) {
    if (std::ranges::count(baselines, name, &native::Baseline::variant) > 0) return name;
  }
  return std::nullopt;
}

Job load_job_of(const Request& request) {
  Job job = load_job(request.job, request.copy_root);
  if (request.replaced_source.empty()) return job;
  return with_source(job, request.choice.variant, request.replaced_source);
}

CaseRunner::CaseRunner(std::unique_ptr<Backend> backend, Heartbeat heartbeat)
    : backend_(std::move(backend)), heartbeat_(std::move(heartbeat)) {}

const Job& CaseRunner::job_of(const Request& request) {
  const auto key = job_key(request);
  if (const auto known = jobs_.find(key); known != jobs_.end()) return known->second;
  return jobs_[key] = load_job_of(request);
}

Case CaseRunner::run(const Request& request) {
  heartbeat_(Step::preparing);
  if (!awake_since_) awake_since_ = read_cpu_accounts();
  const auto& job = job_of(request);
  auto instance = instantiate(job, request.choice);
  if (request.transfer == Transfer::none)
    instance.variant = *native_variant_for(job, instance.variant);

  Case measured{.context_s = backend_->context_s()};
  count_work(instance, request.transfer, measured);
  const auto fail = [&](Status status, const std::string& reason) {
    record_failure(measured, status, reason);
    release_data();  // Faulty code may have written to the inputs.
  };
  try {
    measure(job, instance, request, measured);
    if (request.tries_maps && measured.to_device && copies_matter(measured))
      measured.mapped_total = time_with_maps(instance, request.rule);
  } catch (const MismatchFailure& failure) {
    fail(failure.status, failure.what());
    measured.is_mismatch = true;
  } catch (const CaseFailure& failure) {
    fail(failure.status, failure.what());
  } catch (const std::bad_alloc&) {
    fail(Status::skipped, "too large for the memory that is free: try a smaller --size");
  }
  return measured;
}

PairedTimes CaseRunner::time_pair(const PairRequest& request) {
  heartbeat_(Step::preparing);
  const Transfer transfer = request.a.transfer;
  const Instance instance_a = instantiate(job_of(request.a), request.a.choice);
  const Instance instance_b = instantiate(job_of(request.b), request.b.choice);
  load_inputs(instance_a, request.a);
  const Setup setup_a{transfer, false, {}, heartbeat_};
  const auto a = backend_->prepare(instance_a, data_, setup_a);
  const Setup setup_b{transfer, false, {}, heartbeat_, a.get()};
  const auto b = backend_->prepare(instance_b, data_, setup_b);
  for (Execution* side : {a.get(), b.get()}) {
    heartbeat_(Step::running);
    side->poison(Poison::first);
    side->before_upload();
    side->to_device();
  }
  const auto subject = [&](const Instance& instance, Execution& execution) {
    return Subject{instance, data_,      reference_,  execution,
                   transfer, heartbeat_, /*run_s=*/0, runs_on_host(device())};
  };
  return time_in_pairs(subject(instance_a, *a), subject(instance_b, *b), request.rule);
}

PairOutcome CaseRunner::run_pair(const PairRequest& request) {
  if (request.is_only_timed) return {.times = time_pair(request)};
  struct Side {
    Instance instance;
    HostData data;
    Setup setup;
    std::unique_ptr<Execution> execution;
  };
  const Reference any_output{.judge = [](const Arrays& /*outputs*/) { return Mismatch(); }};
  const auto run_once = [&](const Request& own, Side& side, const Execution* shares_with) {
    heartbeat_(Step::preparing);
    side.instance = instantiate(job_of(own), own.choice);
    side.data = make_host_data(*backend_, side.instance, own.transfer);
    side.setup = {own.transfer, !request.are_valid, {}, heartbeat_, shares_with};
    side.execution = backend_->prepare(side.instance, side.data, side.setup);
    Subject subject{side.instance,   side.data,    any_output,
                    *side.execution, own.transfer, heartbeat_};
    subject.runs_on_host = runs_on_host(device());
    validate(subject);
    return subject;
  };
  release_data();
  Side side_a;
  Side side_b;
  const Subject a = run_once(request.a, side_a, nullptr);
  const Subject b = run_once(request.b, side_b, request.are_valid ? &a.execution : nullptr);

  const BufferDifference difference = output_difference(a, b);
  PairOutcome outcome;
  if (std::isfinite(difference.largest)) outcome.largest_difference = difference.largest;
  const bool differs = difference.mismatch && request.must_match;
  if (differs || !request.are_valid) {
    const Mismatch variation = variation_between_runs(a);
    outcome.a_varies = variation.has_value();
    if (differs || variation) outcome.status = Status::wrong;
    outcome.reason = variation.value_or(difference.mismatch.value_or(""));
    return outcome;
  }
  outcome.weakness = weakness_of_check(a.instance, a.data.outputs);
  if (outcome.weakness.empty()) outcome.times = time_in_pairs(a, b, request.rule);
  return outcome;
}

void CaseRunner::save_state(const StateRequest& state) {
  heartbeat_(Step::preparing);
  release_data();
  Instance instance = instantiate(job_of(state.request), state.request.choice);
  instance.dispatches.resize(state.dispatch);
  for (std::size_t i = 0; i < instance.buffers.size(); ++i) {
    Buffer& buffer = instance.buffers[i];
    if (is_only_read(buffer)) continue;
    const bool is_wanted = std::ranges::count(state.buffers, i) > 0;
    buffer.access = !is_wanted ? Access::scratch : buffer.fill ? Access::inout : Access::out;
    buffer.final_storage = i;
  }
  const HostData data = make_host_data(*backend_, instance, Transfer::pageable);
  const Setup setup{Transfer::pageable, false, {}, heartbeat_};
  const auto execution = backend_->prepare(instance, data, setup);
  heartbeat_(Step::running);
  execution->poison(Poison::first);
  execution->before_upload();
  execution->round_trip();
  save_outputs(instance, data.outputs, *state.request.save_folder);
}

void CaseRunner::launch_unchecked(const Instance& instance, const Setup& setup, Case& measured) {
  release_data();
  const HostData data = make_host_data(*backend_, instance, setup.transfer);
  const auto execution = backend_->prepare(instance, data, setup);
  const Subject subject{instance, data, reference_, *execution, setup.transfer, heartbeat_};
  time_round_trip(subject);
  time_kernel(subject, {.warm_up_s = 0, .min_samples = 1, .max_samples = 1}, measured);
}

void CaseRunner::rest() {
  release_data();
  awake_since_.reset();
}

void CaseRunner::release_data() {
  reference_key_ = data_key_ = "";
  reference_ = {};
  data_ = {};
}

void CaseRunner::load_inputs(const Instance& instance, const Request& request) {
  const auto key = data_key(instance, request);
  if (key == data_key_) return;
  release_data();
  data_ = make_host_data(*backend_, instance, request.transfer);
  data_key_ = key;
}

void CaseRunner::load_data(const Job& job, const Instance& instance, const Request& request) {
  load_inputs(instance, request);
  if (const auto key = reference_key(instance, request); key != reference_key_) {
    reference_instance_ = instance;
    reference_ = make_reference(job, reference_instance_, data_, request);
    reference_key_ = key;
  }
}

double CaseRunner::first_run_excess_s(const std::string& candidate, const Subject& subject,
                                      bool is_sure_to_run_again) {
  // A run this long is not repeated for the purpose: the request after its trial runs it anyway.
  const double too_long_to_repeat_s = is_sure_to_run_again ? 0.1 : 3;
  const auto [entry, is_new] =
      first_runs_.try_emplace(candidate, FirstRun{subject.instance.n, subject.run_s});
  auto& first = entry->second;
  if (is_new && first.cold_s <= too_long_to_repeat_s) first.warm_s = time_round_trip(subject);
  if (!is_new && !first.warm_s && first.n == subject.instance.n) first.warm_s = subject.run_s;
  return first.warm_s ? std::max(0.0, first.cold_s - *first.warm_s) : 0;
}

std::optional<Timing> CaseRunner::time_with_maps(const Instance& instance,
                                                 const SamplingRule& rule) {
  try {
    heartbeat_(Step::preparing);
    if (!backend_->maps_are_free()) return std::nullopt;
    const Setup setup{Transfer::mapped, false, {}, heartbeat_};
    const auto execution = backend_->prepare(instance, data_, setup);
    Case described;
    execution->describe(described);
    if (!described.zero_copy) return std::nullopt;
    return check_and_time_round_trips({instance, data_, reference_, *execution, Transfer::mapped,
                                       heartbeat_, /*run_s=*/0, runs_on_host(device())},
                                      rule);
  } catch (const CaseFailure& failure) {
    if (!is_failure(failure.status)) return std::nullopt;
    throw CaseFailure(
        failure.status,
        fmt::format("with mapped buffers, which --transfer pinned leaves out, {}", failure.what()));
  }
}

void CaseRunner::measure(const Job& job, const Instance& instance, const Request& request,
                         Case& measured) {
  Setup setup{request.transfer, request.purpose == Purpose::trial, {}, heartbeat_};
  // Reading the inputs back costs time, and the built-in kernels declare theirs const.
  setup.checks_inputs = setup.guarded && !job.built_in;
  setup.times_copies = request.purpose == Purpose::phases;
  if (request.transfer == Transfer::overlapped) {
    if (!instance.split) {
      throw CaseFailure(Status::unsupported,
                        "overlapped transfers need a job that declares `split`");
    }
    setup.slices = slice_instance(job, request.choice, instance);
  }
  if (request.purpose == Purpose::compile) return launch_unchecked(instance, setup, measured);
  load_data(job, instance, request);
  measured.tolerance = reference_.tolerance;
  if (reference_.flops) measured.flops = reference_.flops;

  const auto execution = backend_->prepare(instance, data_, setup);
  execution->describe(measured);
  Subject subject{instance, data_, reference_, *execution, request.transfer, heartbeat_};
  subject.runs_on_host = runs_on_host(device());
  subject.run_s = validate(subject);
  execution->describe_last_run(measured);
  if (ends_on_data(instance)) count_work_of_passes(job, request.choice, measured);
  if (request.save_folder) save_outputs(instance, data_.outputs, *request.save_folder);

  const auto candidate = fmt::format("{} {} {} {}", job_key(request), instance.variant,
                                     request.choice.candidate, name_of(instance.precision));
  measured.first_run_s =
      first_run_excess_s(candidate, subject, request.purpose == Purpose::trial && !job.size.has_n);

  if (request.purpose == Purpose::phases) {
    const auto timing_since = read_cpu_accounts();
    time_phases(subject, request.rule, measured);
    if (subject.runs_on_host) measured.contention = contention(timing_since, *awake_since_);
  } else if (request.rule.max_samples > 0) {
    time_kernel(subject, request.rule, measured);
  }
  if (request.transfer == Transfer::none) {
    const double threads = std::stod(measured.tuning.at("threads"));
    if (measured.cores_used > threads && instance.native) {
      // A user's function may start threads in ways that we cannot see or set.
      measured.tuning["threads"] = std::to_string(std::lround(*measured.cores_used));
    } else if (measured.cores_used > threads) {
      measured.cores_used = threads;  // The rest is OpenBLAS's idle threads, which spin.
    }
    measured.most_cores_used = std::max(measured.most_cores_used, measured.cores_used);
  }
  if (request.purpose == Purpose::trial) return;
  // Poison would wipe out what a kernel carries from run to run. The built-in ones carry nothing.
  if (!job.built_in) validate_timed_output(subject);
  validate_last_run(subject);
}

}  // namespace clcompare
