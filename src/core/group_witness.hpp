#pragma once

#include <sys/types.h>

namespace clcompare {

/// An idle process in our process group, which tells whether a signal was sent to the whole group,
/// as by a terminal or a shell, or only to us. The signals must be blocked when it is made.
class GroupWitness {
 public:
  GroupWitness();
  ~GroupWitness();
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;

  bool has_received(int signal) const;

 private:
  pid_t pid_ = -1;
  int input_ = -1;  ///< It ends when this is closed.
};

}  // namespace clcompare
