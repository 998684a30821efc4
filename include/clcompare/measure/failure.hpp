#pragma once

#include <stdexcept>
#include <string>

#include "clcompare/result/case.hpp"

namespace clcompare {

/// Ends one case with a status other than ok. The message becomes the case's reason.
struct CaseFailure : std::runtime_error {
  CaseFailure(Status case_status, const std::string& reason)
      : std::runtime_error(reason), status(case_status) {}
  Status status;
};

}  // namespace clcompare
