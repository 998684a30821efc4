#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

#include "clcompare/job/instance.hpp"

namespace clcompare {

/// Writes a buffer's fill. Random data depends only on the buffer's name and the element's index,
/// so it is the same on every device and with any number of threads.
void fill_buffer(const Buffer& buffer, std::span<std::byte> memory);

/// Reads a .npy or raw file that holds exactly the buffer's elements, else throws an InputError.
void read_data_file(const std::filesystem::path& path, const Buffer& buffer,
                    std::span<std::byte> memory);

/// Writes a buffer as .npy, with the shape (count,), or (count, lanes) for a vector type.
void write_npy(const std::filesystem::path& path, const Buffer& buffer,
               std::span<const std::byte> memory);

}  // namespace clcompare
