#pragma once

#include "clcompare/layer/readback_format.hpp"
#include "layer/state.hpp"

// Which kernels each piece of memory has its contents from.

namespace clcompare::layer {

struct Origin {
  std::uint32_t kernel = 0;
  std::uint32_t argument = 0;
  KernelSet ancestors = 0;
};

/// The path of this process's files, less their endings.
std::string readback_path();

/// Nothing for memory that no kernel can have written.
std::optional<Origin> origin_of(Memory& memory);

/// The shared virtual memory that holds an address, and how far into it that lies.
std::pair<std::shared_ptr<Memory>, std::uint64_t> allocation_holding(const void* address);

void note_copy(Memory& from, Memory& to);

void wrap_origins();

}  // namespace clcompare::layer
