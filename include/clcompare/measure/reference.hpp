#pragma once

#include <functional>
#include <optional>
#include <string>

#include "clcompare/measure/arrays.hpp"

namespace clcompare {

/// Says what is wrong with a run's outputs, or nothing if they are right.
using Mismatch = std::optional<std::string>;

/// The right answer for one set of inputs. It is made once and then judges many runs.
struct Reference {
  std::function<Mismatch(const Arrays& outputs)> judge;
  std::string tolerance;        ///< what it allows, and why
  std::optional<double> flops;  ///< counted by the reference, where work depends on the data
};

}  // namespace clcompare
