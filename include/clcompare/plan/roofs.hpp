#pragma once

#include "clcompare/plan/bench.hpp"

namespace clcompare {

/// Runs the probes on a device. A probe that fails leaves its roof empty, with a note.
Roofs measure_roofs(Bench& bench, const Device& device, bool quick);

}  // namespace clcompare
