#include "clcompare/core/foreground.hpp"

#include <csignal>

#include <doctest/doctest.h>

using namespace clcompare;

TEST_CASE("a program that outlasts the grace of a stop is killed, with what it has started") {
  std::vector<std::string> told;
  const auto old_handler = std::signal(SIGTERM, SIG_IGN);  // for the program to inherit
  const ForegroundRun run =
      run_in_foreground({.words = {"sh", "-c", "sleep 600; true"},
                         .stop_after_s = 0.1,
                         .stop_grace_s = 0.2,
                         .tell = [&](const std::string& message) { told.push_back(message); }});
  std::signal(SIGTERM, old_handler);
  CHECK(run.was_stopped);
  CHECK(run.was_killed);
  CHECK(run.exit_code == 128 + SIGKILL);
  CHECK_FALSE(run.left_processes);
  CHECK(told.back() == "killing the program");
}
