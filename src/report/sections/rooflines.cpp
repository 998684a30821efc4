#include "report/run.hpp"

namespace clcompare::report {

Section rooflines_section(const Runs& /*runs*/) {
  return {"rooflines",
          "Rooflines",
          "Each line is a roof: the most that the device was measured to do. Left of the bend, "
          "called the ridge, memory "
          "sets the limit, and right of it arithmetic does, in FLOP/s. A filled point is a kernel "
          "alone, and the nearer it "
          "is to the roof, the less there is to gain. A hollow point is its round trip, which the "
          "link to the host limits.",
          {{.blocks = {{Chart{"rooflines"}}}}}};
}

}  // namespace clcompare::report
