#pragma once

#include <string>

#include "diagnosis/rules.hpp"

namespace clcompare {

/// What decides a timed case's time.
struct Limit {
  std::string brief;   ///< for a table's cell: "copying, 99% of the time"
  std::string clause;  ///< "copying the data there and back takes 99% of its time"
  std::string kernel;  ///< where the copies decide, a clause on the kernel too, if there is one
};

Limit limit_of(const Examined& subject);

}  // namespace clcompare
