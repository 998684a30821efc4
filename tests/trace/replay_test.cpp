// These replay what the layer logged of real programs. tools/record-logs names the programs, and
// records them anew. Each figure here follows from a program's source, and not from one recording.

#include <doctest/doctest.h>

#include "clcompare/core/units.hpp"
#include "trace/devices.hpp"
#include "trace/summary.hpp"

namespace clcompare {
namespace {

Trace replay(const std::string& recording) {
  const std::filesystem::path folder = "tests/fixtures/logs/" + recording;
  ForegroundRun run;
  std::ifstream(folder / "run.txt") >> run.start_ns >> run.end_ns;
  auto logs = read_logs(folder);
  identify_devices(logs, {});
  return summarise(logs, run, {}, nullptr).trace;
}

TracedCall calls_of(const Trace& trace, const std::string& name) {
  const auto found = std::ranges::find(trace.calls, name, &TracedCall::name);
  return found == trace.calls.end() ? TracedCall() : *found;
}

const TracedCopies& copies_of(const Trace& trace, CopyDirection direction) {
  return trace.copies.at(static_cast<std::size_t>(direction));
}

TEST_CASE("the rows of each recording add up to its wall time, and its kernels to their row") {
  for (const auto& entry : std::filesystem::directory_iterator("tests/fixtures/logs")) {
    const std::string recording = entry.path().filename();
    INFO(recording);
    const Trace trace = replay(recording);
    double rows_s = 0;
    for (const Activity& activity : activities) {
      CHECK(trace.split.*activity.field >= 0);
      rows_s += trace.split.*activity.field;
    }
    CHECK(rows_s == doctest::Approx(trace.wall_s));
    double kernels_s = 0;
    for (const TracedKernel& kernel : trace.kernels) kernels_s += kernel.total_s;
    CHECK(kernels_s > 0);
    CHECK(kernels_s <= 1.001 * trace.split.kernels_s);
    CHECK(trace.split.building_s > 0);
  }
}

TEST_CASE("a healthy program's calls, launches and copies are counted, and show no habit") {
  const Trace trace = replay("built-once");
  CHECK(trace.processes == 1);
  CHECK(trace.devices == std::vector<std::string>{"cpu0"});
  CHECK(calls_of(trace, "clSetKernelArg").count == 12);
  REQUIRE(trace.kernels.size() == 1);
  CHECK(trace.kernels[0].name == "denoise");
  CHECK(trace.kernels[0].launches == 4);
  CHECK(trace.kernels[0].global == std::vector<std::int64_t>{262144});
  CHECK(trace.kernels[0].local == std::vector<std::int64_t>{64});
  for (const auto direction : {CopyDirection::to_device, CopyDirection::readback}) {
    CHECK(copies_of(trace, direction).count == 4);
    CHECK(copies_of(trace, direction).bytes == mebi);
  }
  CHECK(trace.patterns.first_builds.count == 1);
  for (const auto habit :
       {&Patterns::rebuilds, &Patterns::remade_contexts, &Patterns::reallocations,
        &Patterns::resent_uploads, &Patterns::returned_uploads, &Patterns::small_copies,
        &Patterns::pageable_copies})
    CHECK((trace.patterns.*habit).count == 0);
}

TEST_CASE("four builds of one source are a first build and three rebuilds") {
  const Trace trace = replay("rebuilds");
  CHECK(trace.patterns.first_builds.count == 1);
  CHECK(trace.patterns.rebuilds.count == 3);
  CHECK(trace.patterns.rebuilds.seconds > 0);
  CHECK(trace.kernels.at(0).launches == 4);
}

TEST_CASE("of four contexts, three are remade") {
  CHECK(replay("remade-contexts").patterns.remade_contexts.count == 3);
}

TEST_CASE("of six scratch buffers, five are made again") {
  const Trace trace = replay("reallocations");
  CHECK(trace.patterns.reallocations.count == 5);
  CHECK(trace.patterns.reallocations.bytes == 200 * mebi);
  CHECK(trace.kernels.size() == 2);
}

TEST_CASE("uploads of the same bytes are told from uploads of what was just read back") {
  // Of six large uploads, the first is only glimpsed, so the second has nothing to equal.
  const Patterns resent = replay("resent-uploads").patterns;
  CHECK(resent.resent_uploads.count == 4);
  CHECK(resent.resent_uploads.bytes == 128 * mebi);
  CHECK(resent.returned_uploads.count == 0);
  const Patterns returned = replay("returned-uploads").patterns;
  CHECK(returned.returned_uploads.count == 4);
  CHECK(returned.resent_uploads.count == 0);
}

TEST_CASE("a wait after each of 13 launches stalls the 12 that follow one") {
  CHECK(replay("stalls").patterns.stalls.count == 12);
}

TEST_CASE("the launches of three threads are one kernel's") {
  const Trace trace = replay("threads");
  CHECK(trace.threads >= 4);
  CHECK(trace.kernels.at(0).launches == 150);
}

TEST_CASE("a forked child that calls OpenCL is a process of its own") {
  const Trace trace = replay("fork");
  CHECK(trace.processes == 2);
  CHECK(trace.kernels.at(0).launches == 5);
}

TEST_CASE("a crash loses no call") {
  const Trace trace = replay("crash");
  CHECK(trace.kernels.at(0).launches == 5);
  CHECK(copies_of(trace, CopyDirection::readback).count == 1);
  CHECK_FALSE(trace.unfinished);
}

TEST_CASE("failed launches are failures, and no launches") {
  const Trace trace = replay("failed-launches");
  CHECK(calls_of(trace, "clEnqueueNDRangeKernel").count == 11);
  CHECK(calls_of(trace, "clEnqueueNDRangeKernel").errors == 10);
  CHECK(trace.kernels.at(0).launches == 1);
  REQUIRE(trace.failures.size() == 1);
  CHECK(trace.failures[0].error == "CL_INVALID_WORK_GROUP_SIZE");
  CHECK(trace.failures[0].count == 10);
  CHECK(trace.failures[0].kernel == trace.kernels[0].name);
}

TEST_CASE("a second of work between launches is the program's own code") {
  const Trace trace = replay("computes");
  CHECK(trace.split.own_code_s > 0.95);
  CHECK(trace.split.own_code_s - trace.before_first_call_s - trace.after_last_call_s > 0.9);
  CHECK(trace.split.kernels_s < 0.5);
}

}  // namespace
}  // namespace clcompare
