#pragma once

#include <functional>

#include "clcompare/plan/run.hpp"
#include "clcompare/worker/workers.hpp"
#include "cli/command_line.hpp"

namespace clcompare {

/// The options of `run`, which `explain` shares.
std::vector<Option> measuring_options();

/// Checks the options and loads the jobs. Throws an InputError.
RunPlan plan_from(const Arguments& arguments);

/// --timeout, or its default.
double timeout_from(const Arguments& arguments);

/// The terms of --device, or "all".
std::vector<std::string> device_terms_from(const Arguments& arguments);

/// Opens the devices of --device and --baseline, and prints the warnings. From here on, Ctrl-C
/// throws Interrupted.
void open_devices_and_warn(Workers& workers, const Arguments& arguments, Result& result);

/// More to measure once the plan has run: the experiments of `explain`.
using FollowUp = std::function<void(const RunPlan&, Bench&, Result&, const Observer&)>;

/// Opens the devices, runs the plan and then `follow_up`, saving as it goes, draws the
/// conclusions, and writes the reports. With a follow-up, findings are printed in full.
/// Gives the exit code.
int measure_and_report(const Arguments& arguments, const RunPlan& plan,
                       const FollowUp& follow_up = nullptr);

}  // namespace clcompare
