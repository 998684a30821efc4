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

struct DriverQuery {
  opencl::Driver driver;
  std::optional<WorkerProcess> worker;
};

opencl::DriverContents await_contents(DriverQuery& query, double timeout_s) {
  if (!query.worker) return {.problems = {query.driver.problem}};
  try {
    return query.worker->await_reply(timeout_s);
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
  std::list<DriverQuery> queries;
  for (const auto& driver : opencl::registered_drivers()) {
    auto& query = queries.emplace_back();
    query.driver = driver;
    if (!driver.problem.empty()) continue;
    const auto folder = scratch_folder / std::to_string(queries.size());
    query.worker.emplace(worker_environment({.library = driver.library}, folder));
    query.worker->send_line(
        dump({{"do", "list"}, {"library", std::filesystem::path(driver.library)}}));
  }

  Discovery discovery;
  std::set<std::string> seen;
  for (auto& query : queries) {
    const auto contents = await_contents(query, timeout_s);
    if (!contents.identity.empty() && !seen.insert(contents.identity).second) continue;
    for (std::size_t i = 0; i < contents.devices.size(); ++i) {
      discovery.devices.push_back({contents.devices[i], query.driver.library, i});
    }
    for (const auto& problem : contents.problems)
      discovery.problems.push_back(query.driver.origin + ": " + problem);
    for (const auto& platform : contents.empty_platforms)
      discovery.empty_platforms.push_back(query.driver.origin + ": " + platform);
  }
  give_out_ids(discovery.devices);
  return discovery;
}

}  // namespace clcompare
