#include "simulate/long_loops.hpp"

#include <algorithm>
#include <cmath>

namespace clcompare::simulate {

long double gap_of(const CodeLoop& loop, const oclgrind::WorkItem& item) {
  const auto side = [&](unsigned index) -> long double {
    const oclgrind::TypedValue value = item.getOperand(loop.test->getOperand(index));
    if (loop.test->isFPPredicate()) return value.getFloat();
    if (loop.test->isUnsigned()) return value.getUInt();
    return value.getSInt();
  };
  return side(1) - side(0);
}

double iterations_ahead(long double gap_before, long double gap) {
  const long double iterations = gap / (gap_before - gap);
  return std::isfinite(iterations)
             ? static_cast<double>(std::clamp(std::floor(iterations) - 1, 0.0L, 1e18L))
             : 0;
}

void skip_iterations(const CodeLoop& loop, const oclgrind::WorkItem& item, std::int64_t count) {
  for (const Induction& induction : loop.inductions) {
    const oclgrind::TypedValue now = item.getOperand(induction.now);
    oclgrind::TypedValue next = item.getOperand(induction.next);  // It points at the item's own.
    if (induction.now->getType()->isFloatingPointTy()) {
      next.setFloat(next.getFloat() + count * (next.getFloat() - now.getFloat()));
    } else {
      next.setUInt(next.getUInt() + count * (next.getUInt() - now.getUInt()));
    }
  }
}

}  // namespace clcompare::simulate
