#pragma once

#include <algorithm>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// The case in which a traced kernel's job ran on a device, whatever its status. Null if none.
inline const Case* captured_case(const Result& result, const TracedKernel& kernel,
                                 const std::string& device) {
  const auto found = std::ranges::find_if(result.cases, [&](const Case& measured) {
    return measured.key.workload == kernel.name && measured.key.device == device;
  });
  return kernel.job.empty() || found == result.cases.end() ? nullptr : &*found;
}

}  // namespace clcompare
