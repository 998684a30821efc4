#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "clcompare/job/instance.hpp"

namespace clcompare {

/// Writes a buffer's fill. Random data depends only on the buffer's name and the element's index,
/// so it is the same on every device and with any number of threads.
void fill_buffer(const Buffer& buffer, std::span<std::byte> memory);

/// Whether any part of a buffer's fill can be made without the rest.
bool can_fill_in_parts(const Buffer& buffer);

/// Writes such a part.
void fill_part(const Buffer& buffer, std::size_t offset_bytes, std::span<std::byte> part);

/// Reads a .npy or raw file that holds exactly the buffer's elements, else throws an InputError.
void read_data_file(const std::filesystem::path& path, const Buffer& buffer,
                    std::span<std::byte> memory);

/// Writes a buffer as .npy, with the shape (count,), or (count, lanes) for a vector type. An image
/// has its depth, height and width in the place of the count, and structs are a structured array.
void write_npy(const std::filesystem::path& path, const Buffer& buffer,
               std::span<const std::byte> memory);

}  // namespace clcompare
