#include "plan/inspect/dispatch_sample.hpp"

#include <doctest/doctest.h>

using namespace clcompare;

TEST_CASE("a few dispatches stand for all the work-items of many") {
  Instance instance;
  double items = 0;
  for (std::int64_t extent = 1 << 20; extent >= 1; extent /= 2) {
    instance.dispatches.push_back({.global = {extent}});
    items += static_cast<double>(extent);
  }
  const auto sample = sample_dispatches(instance, dispatches_of(instance, 0), false);
  CHECK(sample.size() <= 4);
  double stood_for = 0;
  for (const auto& [index, weight] : sample)
    stood_for += weight * static_cast<double>(instance.dispatches[index].global[0]);
  CHECK(stood_for == doctest::Approx(items));
}

TEST_CASE("one of many like dispatches will do, unless their outputs steer them") {
  const Instance instance{.dispatches = std::vector<Dispatch>(100, {.global = {64}})};
  const auto all = dispatches_of(instance, 0);
  REQUIRE(sample_dispatches(instance, all, false).size() == 1);
  CHECK(sample_dispatches(instance, all, false)[0].weight == 100);
  CHECK(sample_dispatches(instance, all, true).back().index == 87);
}

TEST_CASE("a group that the job leaves open divides the range") {
  CHECK(group_of({.global = {1000}}) == std::vector<std::int64_t>{250});
  CHECK(group_of({.global = {32, 100}}) == std::vector<std::int64_t>{32, 5});
  CHECK(group_of({.global = {257}}) == std::vector<std::int64_t>{1});
}
