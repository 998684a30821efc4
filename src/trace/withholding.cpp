// People post their results, and a traced program's data is not theirs to post by accident. Any
// text that could quote that data is replaced by one that is made from typed fields alone.

#include "clcompare/trace/trace.hpp"

namespace clcompare {
namespace {

void withhold_reason(Status status, std::string& reason) {
  switch (status) {
    case Status::wrong:
      reason = "its output fails the check. Run its job to see the values";
      return;
    case Status::build_failed:
      reason = "it does not build. Run its job to see the compiler's log";
      return;
    // These speak only of the launch's shape, the device's limits, and how a process ended.
    case Status::ok:
    case Status::unsupported:
    case Status::skipped:
    case Status::launch_failed:
    case Status::crashed:
    case Status::timed_out:
      return;
  }
}

void withhold_from(Case& measured) {
  measured.printed.clear();
  measured.build_options.clear();
  measured.tolerance.clear();  // It follows the size of the output's values.
  withhold_reason(measured.status, measured.reason);
  for (Trial& trial : measured.trials) withhold_reason(trial.status, trial.reason);
}

/// An index can be a value from a buffer or an argument, and so can the work-item that meets it.
void withhold_from(KernelFault& fault) {
  fault.example =
      "The simulator saw this on the program's own data. `clcompare inspect` on the captured job "
      "shows the first case.";
}

}  // namespace

void withhold_program_data(Result& result) {
  for (Case& measured : result.cases) withhold_from(measured);
  for (Experiment& experiment : result.experiments) withhold_from(experiment.outcome);
  for (Inspection& inspection : result.inspections) {
    for (KernelFault& fault : inspection.faults) withhold_from(fault);
  }
}

}  // namespace clcompare
