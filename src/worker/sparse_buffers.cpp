#include "worker/sparse_buffers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/own_process.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/job/data.hpp"
#include "clcompare/measure/failure.hpp"

namespace clcompare {
namespace {

constexpr std::size_t piece_bytes = 4096;

/// Of all the buffers that must be filled in one go, such as those from files.
constexpr std::size_t most_whole_bytes = 768 * mebi;

}  // namespace

SparseBuffers::SparseBuffers(std::vector<Buffer> buffers)
    : buffers_(std::move(buffers)), supplied_(buffers_.size()) {
  for (const Buffer& buffer : buffers_) {
    const auto memory = reserve_untouched(std::max<std::size_t>(size_bytes(buffer), 1));
    if (memory.empty())
      throw CaseFailure(Status::unsupported,
                        fmt::format("buffer \"{}\" is too large for it", buffer.name));
    memory_.push_back(memory);
  }
}

SparseBuffers::~SparseBuffers() {
  for (const auto& buffer : memory_) release_untouched(buffer);
}

int SparseBuffers::supply(std::size_t index, std::size_t offset, std::size_t size_bytes) {
  const Buffer& buffer = buffers_[index];
  const bool in_parts = !buffer.fill || can_fill_in_parts(buffer);
  if (!in_parts && supplied_[index].empty()) fill_whole(index);
  int made = 0;
  for (std::size_t piece = offset / piece_bytes; piece * piece_bytes < offset + size_bytes;
       ++piece) {
    if (!supplied_[index].insert(piece).second) continue;
    ++made;
    const auto rest = memory_[index].subspan(piece * piece_bytes);
    if (in_parts && buffer.fill)
      fill_part(buffer, piece * piece_bytes, rest.first(std::min(piece_bytes, rest.size())));
  }
  return made;
}

void SparseBuffers::fill_whole(std::size_t index) {
  whole_bytes_ += memory_[index].size();
  if (whole_bytes_ > most_whole_bytes) {
    throw CaseFailure(Status::unsupported,
                      fmt::format("with buffer \"{}\" it would have to load more than its limit of "
                                  "{}; try a smaller size",
                                  buffers_[index].name, format_bytes(most_whole_bytes)));
  }
  fill_buffer(buffers_[index], memory_[index]);
}

}  // namespace clcompare
