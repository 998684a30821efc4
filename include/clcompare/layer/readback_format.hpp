#pragma once

#include <array>
#include <cstdint>

// How the layer hands over what a program read back. For each process the folder holds:
//   NAME.readbacks    a ReadbackNote for each
//   NAME.data         their bytes
//   NAME.K/           for its Kth kernel: name, source, options, and the folder of its build

namespace clcompare::layer {

inline constexpr const char* readback_folder_variable = "CLCOMPARE_READBACKS";

/// Of NAME.data. Later readbacks only get a hash.
inline constexpr std::uint64_t most_saved_bytes = std::uint64_t{1} << 30U;

/// Later ones are noted as one that was missed.
inline constexpr std::uint64_t most_readbacks = 1'000'000;

/// A set of a process's kernels, with a bit for each. The last bit stands for all later ones too.
using KernelSet = std::uint64_t;
inline constexpr std::uint32_t last_kernel_bit = 63;

struct ReadbackNote {
  std::uint32_t kernel;    ///< the last that was given this memory
  std::uint32_t argument;  ///< as which
  KernelSet ancestors;     ///< the kernels through which its contents may have come
  std::uint64_t offset_bytes;
  std::uint64_t bytes;
  std::uint64_t hash;
  std::uint64_t place;  ///< of its bytes in NAME.data
  std::uint64_t saved_bytes;
  std::uint32_t channel_order;  ///< OpenCL's codes, for an image
  std::uint32_t channel_type;
  bool was_missed;  ///< to wait for it could have hung the program
};

}  // namespace clcompare::layer
