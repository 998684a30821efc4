#include "worker/discovery.hpp"

#include <algorithm>
#include <list>
#include <set>

#include "clcompare/core/stopwatch.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/opencl/drivers.hpp"
#include "worker/environment.hpp"
#include "worker/protocol.hpp"
#include "worker/worker_process.hpp"

namespace clcompare {
namespace {

struct Inquiry {
  opencl::Driver driver;
  std::optional<WorkerProcess> worker;
};

opencl::DriverContents await_contents(Inquiry& inquiry, double timeout_s) {
  if (!inquiry.worker) return {.problems = {inquiry.driver.problem}};
  try {
    return inquiry.worker->await_reply(timeout_s);
  } catch (const CaseFailure& failure) {
    return {.problems = {std::string("while listing its devices, ") + failure.what()}};
  }
}

void give_out_ids(std::vector<FoundDevice>& devices) {
  std::ranges::stable_sort(devices, {}, [](const FoundDevice& found) { return found.device.type; });
  std::map<DeviceType, int> counts;
  for (auto& found : devices) {
    found.device.id = name_of(found.device.type) + std::to_string(counts[found.device.type]++);
  }
}

}  // namespace

Discovery discover_devices(const std::filesystem::path& scratch_folder, double timeout_s) {
  std::list<Inquiry> inquiries;
  for (const auto& driver : opencl::registered_drivers()) {
    auto& inquiry = inquiries.emplace_back();
    inquiry.driver = driver;
    if (!driver.problem.empty()) continue;
    const auto folder = scratch_folder / std::to_string(inquiries.size());
    inquiry.worker.emplace(worker_environment({.library = driver.library}, folder));
    inquiry.worker->send_line(
        dump({{"do", "list"}, {"library", std::filesystem::path(driver.library)}}));
  }

  Discovery discovery;
  std::set<std::string> seen;
  for (auto& inquiry : inquiries) {
    const auto contents = await_contents(inquiry, timeout_s);
    if (!contents.identity.empty() && !seen.insert(contents.identity).second) continue;
    for (std::size_t i = 0; i < contents.devices.size(); ++i) {
      discovery.devices.push_back({contents.devices[i], inquiry.driver.library, i});
    }
    for (const auto& problem : contents.problems) {
      discovery.problems.push_back(inquiry.driver.origin + ": " + problem);
    }
  }
  give_out_ids(discovery.devices);
  return discovery;
}

}  // namespace clcompare
