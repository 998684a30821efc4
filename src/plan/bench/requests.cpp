#include "plan/bench/requests.hpp"

#include <algorithm>

#include "clcompare/plan/sizes.hpp"

namespace clcompare {
namespace {

Transfer transfer_on(const Device& device, const Task& task) {
  return device.type == DeviceType::native ? Transfer::none : task.transfer;
}

}  // namespace

const Variant& variant_of(const Job& job, const Task& task) {
  const auto variant = std::ranges::find(job.variants, task.variant, &Variant::name);
  if (variant == job.variants.end())
    throw std::logic_error(job.name + " has no variant " + task.variant);
  return *variant;
}

Request trial_request(const Job& job, const Device& device, const Task& task,
                      std::size_t candidate) {
  Request request{.job = job.locator,
                  .replaced_source = job.replaced_source,
                  .sources = job.sources,
                  .choice = choice_for(task),
                  .transfer = transfer_on(device, task),
                  .purpose = Purpose::trial,
                  .rule = {.max_samples = 0}};
  request.choice.candidate = candidate;
  return request;
}

CaseKey key_for(const Job& job, const Device& device, const Task& task) {
  const bool is_native = device.type == DeviceType::native;
  return {.workload = job.name,
          .variant = is_native ? native_variant_for(job, task.variant).value() : task.variant,
          .device = device.id,
          .size = task.size,
          .precision = task.precision,
          .transfer = transfer_on(device, task)};
}

}  // namespace clcompare
