#pragma once

#include "clcompare/trace/trace.hpp"
#include "clcompare/worker/workers.hpp"
#include "trace/loader.hpp"
#include "trace/process_log.hpp"

namespace clcompare {

/// Changes the setting so that the program loads only the driver of the request's device, and is
/// shown only that device. The file for that goes into `scratch_folder`.
void steer(const TraceRequest& request, const Discovery& discovery,
           const std::filesystem::path& scratch_folder, LoaderSetting& setting);

/// Adds what the program asked for and was told, and the device even if it was not used.
void note_steering(const std::vector<ProcessLog>& logs, const TraceRequest& request,
                   const Discovery& discovery, TraceOutcome& outcome);

}  // namespace clcompare
