#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <vector>

// What this process asks of the operating system for itself.

namespace clcompare {

/// The width of the terminal that a stream goes to: 0 if it does not say, empty if it is no
/// terminal.
std::optional<int> terminal_columns(std::FILE* stream);

/// Makes a closed pipe or an oversized file fail the write, and not end the process.
void survive_failed_writes();

/// Leaves Ctrl-C to the parent, dumps no core, and keeps the channel from its own children.
void settle_as_child();

// The channel of a ChildProcess, from the child's side. Both fail once the parent has gone.
std::optional<std::string> receive_from_parent();
bool send_to_parent(const std::string& line);

/// Fresh pages cost more than most cases do, so freed memory can stay with the process for reuse.
void keep_freed_memory();
void return_freed_memory_beyond(std::size_t kept_bytes);

void limit_heap(std::int64_t size_bytes);

/// Zeroed memory that counts against no limit until it is touched. Empty if there is no room.
std::span<std::byte> reserve_untouched(std::size_t size_bytes);
void release_untouched(std::span<std::byte> memory);

int current_cpu();
void confine_thread_to(const std::vector<int>& cpus);

}  // namespace clcompare
