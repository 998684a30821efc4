#include "clcompare/analysis/edit_verdict.hpp"

#include <doctest/doctest.h>

#include "analysis/made_up.hpp"

using namespace clcompare;

TEST_CASE("an edit is judged by the whole interval of its speed-up") {
  const auto judge = [](const Device& device, double low, double high, double confidence = 0.96) {
    return judge_edit(
        device, {.median = (low + high) / 2, .low = low, .high = high, .confidence = confidence});
  };
  const Device gpu = made_up::gpu();
  CHECK(judge(gpu, 1.015, 1.04) == EditVerdict::faster);
  CHECK(judge(gpu, 0.96, 0.98) == EditVerdict::slower);
  CHECK(judge(gpu, 1.002, 1.008) == EditVerdict::same);
  CHECK(judge(gpu, 0.99, 1.3) == EditVerdict::inconclusive);
  CHECK(judge(gpu, 2, 3, 0.75) == EditVerdict::inconclusive);
  CHECK(judge(made_up::opencl_cpu(), 1.015, 1.03) == EditVerdict::same);

  SUBCASE("a few pairs settle only a change that is far beyond their scatter") {
    CHECK(judge(gpu, 92, 102, 0.75) == EditVerdict::faster);
    CHECK(judge(gpu, 0.4, 0.45, 0.75) == EditVerdict::slower);
    CHECK(judge(gpu, 1.2, 1.21, 0.75) == EditVerdict::inconclusive);
    CHECK(judge(gpu, 2, 2, 0) == EditVerdict::inconclusive);
    CHECK(judge(gpu, 97, 97, 0) == EditVerdict::faster);
  }
}
