#include <algorithm>

#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/tracing.hpp"

namespace clcompare {
namespace {

int run_trace(const Arguments& arguments) {
  if (arguments.program.empty() || !arguments.operands.empty())
    throw InputError(
        "trace needs -- and then a program, as in `clcompare trace -- ./program input.dat`");
  const Destinations destinations = checked_destinations(arguments);
  TraceRequest request = trace_request_from(arguments, destinations);
  Workers workers(timeout_from(arguments));
  read_steering(arguments, workers, request);
  return report_trace(ResultKind::trace, arguments, destinations, trace_program(request, workers));
}

}  // namespace

Command trace_command() {
  std::vector<Option> options = tracing_options();
  options.push_back({"kernel", "LIST", "list and capture only these kernels"});
  options.push_back({"timeline", "FILE",
                     "write each call and command, for ui.perfetto.dev; - for standard output"});
  options.push_back({"detail", "", "show every kernel and every call"});
  std::ranges::copy(format_options({"json", "markdown", "html"}), std::back_inserter(options));
  return {
      .name = "trace",
      .operands = "[OPTION]... -- PROGRAM [ARGUMENT]...",
      .summary =
          "Runs an unchanged program, and says where its time goes. Exits 1 if the program fails, "
          "2 if it cannot be started, and 3 if no OpenCL call was seen.",
      .options = options,
      .examples = {"clcompare trace -- ./program input.dat",
                   "clcompare trace --capture jobs --timeline timeline.json -- python3 filter.py"},
      .run = run_trace,
      .takes_program = true};
}

}  // namespace clcompare
