#include "core/group_witness.hpp"

#include <array>
#include <cstdint>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include "core/spawning.hpp"

namespace clcompare {

GroupWitness::GroupWitness() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  // It must not bear our name, or a signal sent by that name would pass for the group's.
  const std::vector<std::string> words{"cat"};
  posix_spawnp(&pid_, "cat", &actions, nullptr, null_terminated(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  input_ = ends[1];
}

GroupWitness::~GroupWitness() {
  close(input_);
  if (pid_ > 0) waitpid(pid_, nullptr, 0);
}

bool GroupWitness::has_received(int signal) const {
  std::ifstream status(fmt::format("/proc/{}/status", pid_));
  for (std::string word; status >> word && word != "ShdPnd:";) continue;
  std::uint64_t pending = 0;
  status >> std::hex >> pending;
  return ((pending >> (signal - 1)) & 1U) != 0;
}

}  // namespace clcompare
