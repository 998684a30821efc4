#pragma once

#include "programs/saved_readbacks.hpp"

namespace clcompare {

/// What one run read back.
struct RunOutputs {
  std::vector<SavedReadback> readbacks;
  std::string device;
  bool is_order_free = false;  ///< it had several threads or processes
};

/// One entry for each output of either run.
std::vector<CheckedOutput> check_outputs(const RunOutputs& expected, const RunOutputs& got,
                                         const Tolerance& tolerance, OutputTypes& types);

}  // namespace clcompare
