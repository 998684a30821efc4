#pragma once

#include "clcompare/trace/trace.hpp"
#include "cli/outputs.hpp"

// What `trace` and `explain -- PROGRAM` share.

namespace clcompare {

/// --on, --as, --capture, --capture-limit and --stop-after.
std::vector<Option> tracing_options();

/// Checks the options. Throws an InputError.
TraceRequest trace_request_from(const Arguments& arguments, const Destinations& destinations);

/// --on and --as.
std::vector<Option> steering_options();

/// Sets the request's `device` and `told_type` from those. Throws an InputError or a NoDeviceError.
void read_steering(const Arguments& arguments, Workers& workers, TraceRequest& request);

/// Puts the trace into a result, whose devices keep their ids.
void add_trace(const TraceOutcome& outcome, Result& result);

int exit_code_of(const TraceOutcome& outcome);

/// With the findings of the trace alone.
Result result_of_trace(ResultKind kind, const Arguments& arguments, const TraceOutcome& outcome);

/// Writes the reports of a trace alone. Gives the exit code.
int report_trace(ResultKind kind, const Arguments& arguments, const Destinations& destinations,
                 const TraceOutcome& outcome);

/// For a command that was given a program. Throws an InputError.
void refuse_options_of_jobs(const Arguments& arguments);

/// The same, and for any other option than these and the formats of a report.
void require_options_of_program(const Arguments& arguments, std::vector<Option> allowed);

}  // namespace clcompare
