#include "clcompare/analysis/predict.hpp"

namespace clcompare {

Demand demand_with(Demand demand, const GivenWork& given) {
  demand.to_device_bytes = given.to_device_bytes.value_or(demand.to_device_bytes);
  demand.readback_bytes = given.readback_bytes.value_or(demand.readback_bytes);
  demand.bytes = given.bytes.value_or(demand.bytes);
  demand.flops = given.flops.value_or(demand.flops);
  if (demand.bytes <= 0 && demand.flops <= 0) {
    throw InputError(
        demand.workload.empty()
            ? "predict needs work: name a workload or job file, or give --bytes or --flops"
            : demand.workload + " counts no work under [work]; give --bytes or --flops");
  }
  if (demand.working_set_bytes <= 0) {
    const double copied_bytes = demand.to_device_bytes + demand.readback_bytes;
    demand.working_set_bytes = copied_bytes > 0 ? copied_bytes : demand.bytes;
  }
  return demand;
}

}  // namespace clcompare
