#include "clcompare/measure/backend.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include <fmt/core.h>

#include "clcompare/job/data.hpp"

namespace clcompare {
namespace {

template <typename Work>
void in_pieces(std::size_t size_bytes, Work work) {
  constexpr std::size_t piece_bytes = 2 << 20;
#pragma omp parallel for if (size_bytes >= parallel_block_bytes)
  for (std::size_t start = 0; start < size_bytes; start += piece_bytes)
    work(start, std::min(piece_bytes, size_bytes - start));
}

}  // namespace

HostBlock allocate_pageable(std::size_t size_bytes) {
  constexpr std::size_t page_bytes = 4096;
  void* memory = std::aligned_alloc(page_bytes, (size_bytes / page_bytes + 1) * page_bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return {{static_cast<std::byte*>(memory), size_bytes}, std::shared_ptr<void>(memory, std::free)};
}

std::byte poison_byte(Poison poison, Scalar scalar) {
  if (poison == Poison::second) return std::byte{0x7B};
  // All ones is NaN in every floating type, but -1 and 255 are common integer results.
  return is_floating(scalar) ? std::byte{0xFF} : std::byte{0xA5};
}

void poison_memory(std::span<std::byte> memory, Poison poison, Scalar scalar) {
  const auto value = static_cast<int>(poison_byte(poison, scalar));
  in_pieces(memory.size(), [&](std::size_t start, std::size_t length) {
    std::memset(memory.data() + start, value, length);
  });
}

void copy_memory(std::span<const std::byte> from, std::span<std::byte> to) {
  in_pieces(to.size(), [&](std::size_t start, std::size_t length) {
    std::memcpy(to.data() + start, from.data() + start, length);
  });
}

Mismatch describe_overrun(const Buffer& buffer, std::span<const std::byte> before,
                          std::span<const std::byte> after) {
  const auto is_damaged = [](std::byte value) { return value != guard_byte; };
  const auto each_bytes = static_cast<std::int64_t>(element_bytes(buffer));
  const auto describe = [&](const char* side, std::int64_t index) {
    return fmt::format(
        "wrote {} of buffer \"{}\", at index {} of its {} elements: check the index against the "
        "buffer's length",
        side, buffer.name, index, buffer.count);
  };
  if (const auto at = std::ranges::find_if(after, is_damaged); at != after.end()) {
    return describe("past the end", buffer.count + (at - after.begin()) / each_bytes);
  }
  if (const auto at = std::find_if(before.rbegin(), before.rend(), is_damaged);
      at != before.rend()) {
    return describe("before the start", -1 - (at - before.rbegin()) / each_bytes);
  }
  return std::nullopt;
}

HostData make_host_data(Backend& backend, const Instance& instance, Transfer transfer) {
  HostData data;
  const auto add = [&](Arrays& arrays, const Buffer& buffer, bool wanted) {
    if (wanted) data.blocks.push_back(backend.allocate(size_bytes(buffer), transfer));
    arrays.names.push_back(buffer.name);
    arrays.memory.push_back(wanted ? data.blocks.back().memory : std::span<std::byte>());
  };
  for (const auto& buffer : instance.buffers) {
    add(data.inputs, buffer, buffer.fill.has_value());
    add(data.outputs, buffer, is_read_back(buffer));
    if (buffer.fill) fill_buffer(buffer, data.inputs.memory.back());
  }
  return data;
}

}  // namespace clcompare
