#include <map>

#include "report/answer.hpp"

namespace clcompare {

std::string meaning_of(const OpenEnum<FindingCode>& code) {
  using enum FindingCode;
  static const std::map<FindingCode, const char*> meanings{
      {too_small, "The job is too small"},
      {transfer_bound, "Copying takes longer than computing"},
      {pageable_memory, "The copies use slow, ordinary memory"},
      {startup_cost, "Starting OpenCL takes longer than the work"},
      {small_work_group, "The work-groups are too small"},
      {low_parallelism, "There are too few work-items"},
      {fp64_penalty, "Double precision costs time"},
      {memory_bound, "The memory's speed is the limit"},
      {compute_bound, "The speed of arithmetic is the limit"},
      {slower_device, "The device is too slow for this work"},
      {below_roof, "The kernel is slower than the device allows"},
      {implausible_timing, "A time cannot be true"},
      {many_launches, "There are too many short launches"},
      {uncoalesced, "Memory is used in scattered pieces"},
      {redundant_traffic, "The same data is fetched again and again"},
      {divergence, "Neighbouring work-items take different paths"},
      {atomic_contention, "Atomic operations queue up"},
      {bank_conflicts, "Work-items collide in local memory"},
      {private_memory, "Private data does not fit into registers"},
      {expensive_maths, "Costly maths takes the time"},
      {out_of_bounds, "An access lies outside its array"},
      {data_race, "Work-items race for the same element"},
      {split_barrier, "Some work-items miss a barrier"},
      {unawaited_copy, "A copy is never waited for"},
      {repeated_build, "The same kernels are built again and again"},
      {repeated_allocation, "Buffers are made again and again"},
      {redundant_transfer, "The device is sent data that it has already"},
      {small_transfers, "There are too many small copies"},
      {blocking_waits, "The program waits after each command"},
      {host_bound, "The program's own code takes the time"},
      {cpu_device, "The program runs on the CPU, not the GPU"},
      {failed_call, "An OpenCL call failed"},
  };
  for (const auto& [known, meaning] : meanings) {
    if (code == known) return meaning;
  }
  return "";
}

}  // namespace clcompare
