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

/// An output differs from the reference's.
struct MismatchFailure : CaseFailure {
  explicit MismatchFailure(const std::string& reason) : CaseFailure(Status::wrong, reason) {}
};

/// Gives a case a status other than ok. With it go its times, and any claim to have been checked.
inline void record_failure(Case& measured, Status status, const std::string& reason) {
  measured.status = status;
  measured.reason = reason;
  measured.is_mismatch = measured.may_be_reset = false;
  measured.check = Check::unchecked;
  measured.check_note.clear();
  measured.doubted_kernel_s.reset();
  for (auto& launch : measured.launches) launch.time_s.reset();
  measured.to_device = measured.kernel = measured.kernel_device = measured.readback =
      measured.total = measured.mapped_total = std::nullopt;
}

/// The same, with the failure of another run of that case. `when` goes before its reason.
inline void copy_failure(Case& measured, const Case& failed, const std::string& when = "") {
  record_failure(measured, failed.status, when + failed.reason);
  measured.is_mismatch = failed.is_mismatch;
  measured.may_be_reset = failed.may_be_reset;
}

}  // namespace clcompare
