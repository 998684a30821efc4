#pragma once

#include <string>

#include "clcompare/core/stopwatch.hpp"

namespace clcompare {

/// One line on standard error, if that is a terminal. It is wiped when this goes out of scope.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(double share_done, const std::string& activity) const;

 private:
  int columns_ = 0;  ///< 0 where there is no terminal
  Stopwatch watch_;
};

}  // namespace clcompare
