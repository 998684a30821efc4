#include "plan/inspect/side_by_side.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "clcompare/core/host.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {

void simulate_side_by_side(const std::vector<std::function<void(Workers&)>>& tasks,
                           double timeout_s) {
  const std::int64_t at_once = std::min<std::int64_t>(
      {std::ssize(tasks), usable_cpus(), 1 + usable_memory_bytes() / (4 * gibi)});
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    Workers own(timeout_s);
    for (std::size_t i = next++; i < tasks.size(); i = next++) tasks[i](own);
  };
  std::vector<std::future<void>> others;
  while (std::ssize(others) < at_once - 1) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace clcompare
