#include <doctest/doctest.h>

#include "analysis/made_up.hpp"
#include "clcompare/analysis/roofline.hpp"

namespace clcompare {

TEST_CASE("a pass that the host waits for costs a whole launch, and a queued one less") {
  const Device device = made_up::gpu();
  Case loop = made_up::plain_case(device.id, 1, 1.0);
  loop.launches = {{"step", {64}, {64}, 100, 32}};
  const double waited_s = 100 * device.roofs.launch_s.value();
  CHECK(fixed_costs(device, loop).launches_s < waited_s / 2);
  loop.passes = 100;
  CHECK(fixed_costs(device, loop).launches_s / waited_s == doctest::Approx(1));
}

}  // namespace clcompare
