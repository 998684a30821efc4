#include "worker/worker_process.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/host.hpp"
#include "clcompare/core/stopwatch.hpp"
#include "clcompare/measure/backend.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/worker/workers.hpp"

namespace clcompare {
namespace {

/// Making data and checking results is our own work, which the user's deadline is not about.
constexpr double preparing_timeout_s = 600;

CaseFailure timed_out(std::optional<Step> step, double timeout_s) {
  const char* what = "the driver did not answer";
  if (step == Step::building) what = "the build did not end";
  if (step == Step::running) what = "one run did not end";
  return {Status::timed_out,
          fmt::format("{} within {:g} s: {}raise --timeout", what, timeout_s,
                      step == Step::running ? "look for an endless loop, or " : "")};
}

CaseFailure crashed(std::optional<Step> step, const std::string& ending) {
  if (step == Step::running) {
    return {Status::crashed, fmt::format("crashed while running ({}): look for an index far out of "
                                         "range, as `clcompare inspect` does",
                                         ending)};
  }
  const auto* who = step == Step::building ? "the compiler" : step ? "the worker" : "the driver";
  return {Status::crashed, fmt::format("{} crashed ({})", who, ending)};
}

}  // namespace

WorkerProcess::WorkerProcess(const EnvironmentChanges& environment)
    : ChildProcess(own_command(worker_argument), environment, Group::own) {}

Json WorkerProcess::await_reply(double timeout_s) {
  std::optional<Step> step;
  longest_run_s_ = 0;
  while (true) {
    const double limit_s =
        step == Step::preparing ? std::max(timeout_s, preparing_timeout_s) : timeout_s;
    const Stopwatch watch;
    const auto received = receive_line(limit_s + heartbeat_spacing_s);
    if (step == Step::running) longest_run_s_ = std::max(longest_run_s_, watch.elapsed_s());
    if (received.outcome == Outcome::timed_out) throw timed_out(step, limit_s);
    if (received.outcome == Outcome::ended) throw crashed(step, describe_ending());

    auto message = Json::parse(received.line, nullptr, false);
    if (message.contains("reply")) return std::move(message["reply"]);
    if (message.contains("input_error"))
      throw InputError(message["input_error"].get<std::string>());
    if (message.contains("failure")) throw CaseFailure(message["status"], message["failure"]);
    if (!message.contains("step")) throw crashed(step, "its memory was overwritten");
    step = message["step"].get<Step>();
  }
}

Json WorkerProcess::ask(const Json& message, double timeout_s) {
  send_line(dump(message));
  return await_reply(timeout_s);
}

}  // namespace clcompare
