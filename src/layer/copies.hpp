#pragma once

#include "layer/command.hpp"

// What copies and maps of buffers have in common with those of shared virtual memory.

namespace clcompare::layer {

/// Fills the record of a copy, and decides whether to time it. `host` is null for a map.
void describe_copy(Command& command, Memory& memory, std::uint64_t bytes, cl_bool is_blocking,
                   const void* host);

/// A map is a readback, and its unmap an upload, of the bytes that each may have to move.
Command begin_map(Call& call, cl_command_queue queue, Memory& memory, cl_bool is_blocking,
                  cl_map_flags flags, std::uint64_t bytes, const Events& events);
void end_map(Command& command, const void* address, cl_map_flags flags, std::uint64_t bytes);
Command begin_unmap(Call& call, cl_command_queue queue, Memory& memory, const void* address,
                    const Events& events);

}  // namespace clcompare::layer
