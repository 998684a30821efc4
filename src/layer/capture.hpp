#pragma once

#include "layer/command.hpp"

// Saves launches with their data. Which of them is typical shows only at the end, so the 1st, 4th,
// 16th, ... launch of a kind is saved, as long as that kind takes a fair share of the time.

namespace clcompare::layer {

struct Launch {
  cl_command_queue queue;
  cl_kernel handle;
  const Kernel& kernel;
  Ranges ranges;
  Events events;
};

/// Why a launch cannot be captured.
struct Obstacle {
  std::string reason;
};

/// A launch whose inputs are saved.
struct Capture {
  std::string folder;
  LaunchNote note;
  std::vector<ArgumentNote> arguments;
  std::vector<std::uint64_t> hashes;  ///< of each argument's contents
};

void read_capture_settings();
bool is_capturing();

/// Asked once before each launch.
bool is_due_for_capture(const Kernel& kernel, CommandKind& kind);

/// Waits for the launch's inputs, and saves them. If it cannot, it saves the reason.
std::optional<Capture> begin_capture(const Launch& launch, const CommandKind& kind);

/// Waits for the launch, and saves its outputs.
void end_capture(const Launch& launch, Capture& capture, const Record& record);

}  // namespace clcompare::layer
