#include "report/run.hpp"

namespace clcompare::report {

Section bandwidth_section(const Runs& /*runs*/) {
  return {"bandwidth",
          "Bandwidth",
          "Bandwidth is the bytes moved in a second. Data that fits in a cache moves faster than "
          "memory allows. A small "
          "copy is slow, since most of its time is a fixed wait.",
          {{.blocks = {{Chart{"bandwidth"}}}}}};
}

}  // namespace clcompare::report
