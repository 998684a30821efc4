#pragma once

#include "layer/command.hpp"
#include "layer/hashes.hpp"

// Follows which bytes a buffer holds, so as to flag an upload of the same ones.

namespace clcompare::layer {

/// A copy between the host and one place in a buffer or an image.
struct HostCopy {
  cl_command_queue queue;
  cl_mem handle;
  std::uint64_t place;  ///< an offset, or a hash of an origin
  HostBytes host;       ///< with no start, if its rows are not followed
};

struct UploadedBytes {
  std::uint64_t hash = 0;
  bool are_held = false;  ///< by the device already
};

/// Comes before the upload's own record.
UploadedBytes note_upload(Call& call, const std::shared_ptr<Memory>& memory, const HostCopy& copy);

/// Comes when the bytes have arrived. `version` is that of the memory when they were asked for.
void note_readback(Memory& memory, const HostCopy& copy, std::uint64_t version, std::uint64_t hash);

/// A command has written bytes that the layer does not know.
void forget_contents(cl_mem handle);

/// The same where the layer does not know which memory was written.
void forget_all_contents();

}  // namespace clcompare::layer
