#pragma once

#include <optional>
#include <vector>

namespace clcompare::native {

int core_count();

/// This honours OMP_NUM_THREADS and OMP_THREAD_LIMIT.
int most_threads();

/// The thread counts worth trying, largest first: every CPU, every core, and some fewer.
std::vector<int> thread_counts();

/// Gives each thread of an OpenMP team of that size a CPU of its own, whole cores first.
/// The calling thread stays free, since threads and programs that it starts would inherit a pin.
/// Under a CPU quota, this and move_to_own_cpu do nothing.
void pin_team(int threads);

/// The CPU that pin_team gives a thread, of which 0 is the caller. Empty where it pins none.
std::optional<int> cpu_of_thread(int thread);

/// Ends the OpenMP team, whose idle threads would spin beside a library's own.
void dismiss_team();

/// Moves the calling thread to the CPU that pin_team leaves for it. Woken elsewhere, it would share
/// a CPU with a thread of the team, and each would wait out the other's time slice.
void move_to_own_cpu();

}  // namespace clcompare::native
