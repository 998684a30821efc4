#include <functional>
#include <map>

#include <doctest/doctest.h>

#include "analysis/made_up.hpp"
#include "clcompare/diagnosis/findings.hpp"

namespace clcompare {
namespace {

/// Ten seconds, of which one kernel on the GPU takes nine.
Result healthy_program() {
  Result result{.devices = {made_up::gpu(), made_up::opencl_cpu()}};
  result.trace = {.program = "photos",
                  .wall_s = 10,
                  .processes = 1,
                  .devices = {"gpu0"},
                  .split = {.kernels_s = 9, .starting_s = 0.5, .own_code_s = 0.5},
                  .calls = {{"clFinish", 1}},
                  .kernels = {{.name = "match",
                               .device = "gpu0",
                               .launches = 900,
                               .timed_launches = 900,
                               .total_s = 9,
                               .typical_s = 0.01,
                               .like_typical_s = 9,
                               .global = {mebi},
                               .simd_width = 32}}};
  return result;
}

struct ProgramFault {
  FindingCode code;
  double seconds;
  std::function<void(Trace&)> apply;
};

/// Gives six of the kernel's nine seconds to something else.
void move_time(Trace& trace, double TimeSplit::*activity) {
  trace.split.kernels_s = trace.kernels[0].total_s = trace.kernels[0].like_typical_s = 3;
  trace.split.*activity += 6;
}

std::vector<ProgramFault> program_faults() {
  using enum FindingCode;
  const auto with = [](double TimeSplit::*activity, Pattern Patterns::*pattern,
                       std::int64_t bytes) {
    return [=](Trace& trace) {
      move_time(trace, activity);
      trace.patterns.*pattern = {1000, bytes, 6};
    };
  };
  return {
      {repeated_build, 6, with(&TimeSplit::building_s, &Patterns::rebuilds, 0)},
      {repeated_build, 6, with(&TimeSplit::building_s, &Patterns::builds_with_other_options, 0)},
      {repeated_build, 6, with(&TimeSplit::starting_s, &Patterns::remade_contexts, 0)},
      {startup_cost, 6, with(&TimeSplit::building_s, &Patterns::first_builds, 0)},
      {repeated_kernel, 6, with(&TimeSplit::own_code_s, &Patterns::remade_kernels, 0)},
      {blocking_waits, 6, with(&TimeSplit::waiting_s, &Patterns::small_reads, 4000)},
      {leak, 0,
       [](Trace& trace) {
         trace.patterns.leaked_memory = {100, gibi};
       }},
      {leak, 0, [](Trace& trace) { trace.patterns.given_events = {5000}; }},
      {repeated_allocation, 6, with(&TimeSplit::allocating_s, &Patterns::reallocations, gibi)},
      {redundant_transfer, 6, with(&TimeSplit::copies_s, &Patterns::resent_uploads, gibi)},
      {redundant_transfer, 6, with(&TimeSplit::copies_s, &Patterns::returned_uploads, gibi)},
      {small_transfers, 6, with(&TimeSplit::copies_s, &Patterns::small_copies, mebi)},
      {pageable_memory, 4, with(&TimeSplit::copies_s, &Patterns::pageable_copies, 20'000'000'000)},
      {blocking_waits, 6, with(&TimeSplit::waiting_s, &Patterns::stalls, 0)},
      {host_bound, 6.5, [](Trace& trace) { move_time(trace, &TimeSplit::own_code_s); }},
      {transfer_bound, 6,
       [](Trace& trace) {
         move_time(trace, &TimeSplit::copies_s);
         trace.copies = {{CopyDirection::to_device, 60, 60 * gibi, 6}};
       }},
      {many_launches, 9,
       [](Trace& trace) {
         move_time(trace, &TimeSplit::calls_s);
         trace.kernels[0].launches = 1'000'000;
         trace.kernels[0].typical_s = 3e-6;
       }},
      {cpu_device, 9, [](Trace& trace) { trace.devices[0] = trace.kernels[0].device = "cpu0"; }},
      {small_work_group, 6.75, [](Trace& trace) { trace.kernels[0].local = {8}; }},
      {low_parallelism, 8.1, [](Trace& trace) { trace.kernels[0].global = {320}; }}};
}

TEST_CASE("a healthy program has no finding, and the cost of tracing is not its own") {
  Result result = healthy_program();
  result.trace->wall_s += result.trace->split.tracing_s = 100;
  CHECK(find_causes(result).empty());
}

TEST_CASE("each fault of a program is found alone, with its seconds") {
  for (const ProgramFault& fault : program_faults()) {
    CAPTURE(name_of(fault.code));
    Result result = healthy_program();
    fault.apply(*result.trace);
    const auto findings = find_causes(result);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].code == fault.code);
    CHECK(findings[0].seconds.value_or(0) == doctest::Approx(fault.seconds));
  }
}

TEST_CASE("each finding of a program has the sites of its calls") {
  const auto sites_at = [](const std::string& file) {
    return std::vector{Site{.place = {7, file}, .call = "clFinish", .count = 1}};
  };
  for (const ProgramFault& fault : program_faults()) {
    CAPTURE(name_of(fault.code));
    Result result = healthy_program();
    Trace& trace = *result.trace;
    fault.apply(trace);
    for (const auto& [key, field] : pattern_fields) {
      if ((trace.patterns.*field).count > 0) (trace.patterns.*field).sites = sites_at("habit");
    }
    for (TracedCopies& copies : trace.copies) copies.sites = sites_at("habit");
    trace.kernels[0].sites = sites_at("launch");
    trace.device_sites = sites_at("device");
    trace.gaps = {{sites_at("from")[0], sites_at("to")[0], 1, 6}};
    using enum FindingCode;
    const std::map<FindingCode, std::string> others{{many_launches, "launch"},
                                                    {small_work_group, "launch"},
                                                    {low_parallelism, "launch"},
                                                    {cpu_device, "device"},
                                                    {host_bound, "from"}};
    const Finding finding = find_causes(result).at(0);
    CHECK(finding.sites.at(0).place.file ==
          (others.contains(fault.code) ? others.at(fault.code) : "habit"));
    if (fault.code == host_bound)
      CHECK(finding.message.ends_with("between clFinish at from:7 and clFinish at to:7."));
  }
}

TEST_CASE("a small read after each 120 launches, and events that are released, are no findings") {
  Result result = healthy_program();
  result.trace->kernels[0].launches = 12000;
  result.trace->patterns.small_reads = {100, 400, 3};
  result.trace->split.waiting_s = 3;
  result.trace->patterns.given_events = {5000};
  result.trace->calls.push_back({"clReleaseEvent", 4990});
  CHECK(find_causes(result).empty());
}

TEST_CASE("a habit that costs under 5% of the run is no finding, however plain it is") {
  Result result = healthy_program();
  result.trace->patterns.resent_uploads = result.trace->patterns.reallocations = {100, gibi, 0.4};
  result.trace->wall_s += result.trace->asleep_s = 200;
  result.trace->split.own_code_s += 200;
  result.trace->kernels[0].local = {1};
  CHECK(find_causes(result).empty());
}

TEST_CASE("a program is not blamed for its sleep, nor for calls that were not seen") {
  Result result = healthy_program();
  move_time(*result.trace, &TimeSplit::own_code_s);
  SUBCASE("asleep") { result.trace->asleep_s = 6; }
  SUBCASE("unseen") { result.trace->is_partial = true; }
  CHECK(find_causes(result).empty());
}

TEST_CASE("a failed call comes before all that costs time") {
  Result result = healthy_program();
  result.trace->patterns.rebuilds = {10, 0, 2};
  result.trace->failures = {{"clEnqueueNDRangeKernel", "CL_INVALID_KERNEL_ARGS", 3, "blur"}};
  const auto findings = find_causes(result);
  REQUIRE(findings.size() == 2);
  CHECK(findings[0].message ==
        "clEnqueueNDRangeKernel failed 3 times for `blur` with CL_INVALID_KERNEL_ARGS, so that "
        "kernel never ran.");
}

TEST_CASE("a work-group of a program occupies all the compute units of a core") {
  Result result = healthy_program();
  result.devices[0].compute_units = 512;
  result.trace->kernels[0].global = {128L * 256};
  result.trace->kernels[0].local = {256};
  CHECK(find_causes(result).size() == 1);
  result.devices[0].units_per_core = 16;
  CHECK(find_causes(result).empty());
}

TEST_CASE("small work-groups in a trace promise no gain, and are no fault on a CPU") {
  Result result = healthy_program();
  result.trace->kernels[0].local = {1};
  const auto findings = find_causes(result);
  REQUIRE(findings.size() == 1);
  CHECK_FALSE(findings[0].estimated_gain);
  result.devices = {made_up::opencl_cpu()};
  result.trace->devices[0] = result.trace->kernels[0].device = "cpu0";
  CHECK(find_causes(result).empty());
}

TEST_CASE("larger work-groups that gained nothing in a replay overrule the trace") {
  Result result = healthy_program();
  result.trace->kernels[0].local = {1};
  Case replay = made_up::streaming_case(made_up::gpu(), mebi);
  replay.key.workload = "match";
  result.experiments = {{replay.key, FindingCode::small_work_group, "local = [64]", replay}};
  CHECK(find_causes(result).empty());
}

TEST_CASE("a program's findings are ranked by their seconds") {
  Result result = healthy_program();
  result.trace->patterns.rebuilds = {10, 0, 2};
  result.trace->kernels[0].local = {1};
  const auto findings = find_causes(result);
  REQUIRE(findings.size() == 2);
  CHECK(findings[0].code == FindingCode::small_work_group);
}

}  // namespace
}  // namespace clcompare
