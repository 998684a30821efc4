#include "simulate/request.hpp"

#include <algorithm>

namespace clcompare::simulate {

std::vector<std::uint64_t> blocks_of(std::span<const Touch> touches, int block_bytes) {
  std::vector<std::uint64_t> blocks;
  blocks.reserve(touches.size());
  for (const Touch& touch : touches) {
    const std::uint64_t last = (touch.address + touch.size_bytes - 1) / block_bytes;
    for (std::uint64_t block = touch.address / block_bytes; block <= last; ++block) {
      if (blocks.empty() || blocks.back() != block) blocks.push_back(block);
    }
  }
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  return blocks;
}

int bank_passes(const std::vector<std::uint64_t>& words) {
  std::array<int, 32> banks{};
  for (const std::uint64_t word : words) ++banks[word % banks.size()];
  return std::ranges::max(banks);
}

}  // namespace clcompare::simulate
