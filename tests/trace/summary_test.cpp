#include <random>

#include <doctest/doctest.h>

#include "clcompare/result/json.hpp"
#include "trace/recorded_log.hpp"

namespace clcompare {
namespace {

using layer::Action;
constexpr auto light = RecordedLog::light;
constexpr auto rare = RecordedLog::rare;

auto about(double seconds) { return doctest::Approx(seconds).epsilon(0.01).scale(0.01); }

double total_s(const Trace& trace, const std::string& kernel) {
  return std::ranges::find(trace.kernels, kernel, &TracedKernel::name)->total_s;
}

/// Each kernel has been timed at 5 µs, and the first 0.1 s are used.
RecordedLog with_short_launches() {
  RecordedLog log;
  log.launch(light, 0.01, {0.01, 0.010005});
  log.launch(rare, 0.02, {0.02, 0.020005});
  return log;
}

TEST_CASE("a long wait for an untimed launch is that kernel's time") {
  RecordedLog log = with_short_launches();
  log.launch(rare, 0.1);
  log.call(Action::wait, 0.1001, 1.1);
  const Trace trace = log.summary(1.2);
  CHECK(total_s(trace, "rare") == about(1));
  CHECK(trace.split.waiting_s < 1e-3);
}

TEST_CASE("a long wait for untimed launches of two kernels is of neither, until one runs long") {
  RecordedLog log = with_short_launches();
  log.launch(light, 0.1);
  log.launch(rare, 0.1001);
  log.call(Action::wait, 0.1002, 1.1);
  const Trace unknown = log.summary(1.2);
  CHECK(unknown.split.kernels_s == about(1));
  CHECK(total_s(unknown, "light") + total_s(unknown, "rare") < 1e-3);

  log.launch(rare, 1.2, {1.2, 2.2});
  CHECK(total_s(log.summary(2.3), "rare") == about(2));
}

TEST_CASE("a late start tells of the launches before it, unless the driver held it back") {
  for (const bool is_held_back : {false, true}) {
    RecordedLog log = with_short_launches();
    log.launch(rare, 0.1);
    layer::Record& late = log.launch(light, 0.1001, {1.1, 1.100005});
    if (is_held_back) late.flags |= layer::flag::held_back;
    CHECK(log.summary(1.2).split.kernels_s == about(is_held_back ? 0 : 1));
  }
}

TEST_CASE("untimed launches take no more than the time that there was for them") {
  RecordedLog log;
  log.launch(light, 0.01, {0.01, 0.11});
  for (int i = 0; i < 50; ++i) log.launch(light, 0.2 + i * 1e-5);
  log.call(Action::wait, 0.201, 0.3);
  const Trace trace = log.summary(10);
  CHECK(trace.split.kernels_s == about(0.2));
  CHECK(total_s(trace, "light") == about(0.2));
}

TEST_CASE("launches that run at once share their time") {
  RecordedLog log;
  log.launch(light, 0.1, {0.1, 1.1});
  log.launch(light, 0.11, {0.11, 1.1}).queue = 1;
  log.launch(rare, 0.5, {1.1, 1.6}).queue = 2;
  const Trace trace = log.summary(2);
  CHECK(total_s(trace, "light") == about(1));
  CHECK(total_s(trace, "rare") == about(0.5));
}

TEST_CASE("the stake of a copy leaves out the kernel that it waited for") {
  RecordedLog log;
  log.launch(light, 0.1, {0.1, 1.1});
  layer::Record& upload = log.call(Action::upload, 0.2, 1.2);
  upload.queue = 1;
  upload.flags = layer::flag::blocking | layer::flag::held;
  upload.amount = upload.hash = 1 << 20;
  const Trace trace = log.summary(2);
  CHECK(trace.patterns.resent_uploads.seconds == about(0.1));
  CHECK(trace.split.copies_s == about(0.1));
}

TEST_CASE("only samples of the program's own code tell whether that slept") {
  RecordedLog log;
  log.launch(light, 1, {1, 2});
  const Trace trace = log.summary(3, {{0.5, 1, true}, {1.5, 1, false}, {2.5, 1, false}});
  CHECK(trace.asleep_s == about(1));
}

TEST_CASE("no slices of a track overlap, and the kernels add up to no more than their row") {
  std::mt19937 random(21);
  std::uniform_real_distribution<double> short_s(1e-6, 3e-5);
  RecordedLog log;
  double host_s = 1e-3;
  double device_s = 0;
  for (int i = 0; i < 2000; ++i) {
    host_s += short_s(random);
    const double begin_s = std::max(host_s, device_s);
    device_s = begin_s + short_s(random) * (random() % 100 == 0 ? 1000 : 1);
    const auto kernel = random() % 2 == 0 ? light : rare;
    if (random() % 4 == 0) {
      log.launch(kernel, host_s, {begin_s, device_s});
    } else {
      log.launch(kernel, host_s);
    }
  }
  Timeline timeline;
  const Trace trace = log.summary(device_s + 1, {}, &timeline);
  CHECK(total_s(trace, "light") + total_s(trace, "rare") <= trace.split.kernels_s + 1e-9);

  std::map<int, std::int64_t> ends_ns;
  int overlaps = 0;
  const Json parsed = Json::parse(timeline.finish());
  for (const Json& slice : parsed.at("traceEvents")) {
    if (slice.at("ph") != "X") continue;
    const auto begin_ns = std::llround(1e3 * slice.at("ts").get<double>());
    std::int64_t& end_ns = ends_ns[slice.at("tid").get<int>()];
    if (begin_ns < end_ns) ++overlaps;
    end_ns = begin_ns + std::llround(1e3 * slice.at("dur").get<double>());
  }
  CHECK(ends_ns.size() >= 2);
  CHECK(overlaps == 0);
}

}  // namespace
}  // namespace clcompare
