#include "job/data_file.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/job/data.hpp"
#include "job/limits.hpp"
#include "job/npy_header.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

// Messages name a file without its folder, since some end up in results.
InputError cannot_read(const fs::path& path, const std::string& cause) {
  return InputError(fmt::format("cannot read {}: {}", path.filename().string(), cause));
}

void read_part(const fs::path& path, std::int64_t offset_bytes, std::span<std::byte> memory) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw cannot_read(path, std::strerror(errno));
  file.seekg(offset_bytes).read(reinterpret_cast<char*>(memory.data()), std::ssize(memory));
  if (!file) throw cannot_read(path, "it ends early");
}

DataLayout inspect_npy(std::string_view start, std::int64_t file_bytes, const Buffer& buffer) {
  const auto header = parse_npy_header(start);
  const auto type = buffer.type;
  if (header.scalar != type.scalar) {
    throw InputError(fmt::format(
        "holds {} ({}), and buffer \"{}\" has the type {}; change the type, or convert the array "
        "with astype(numpy.{})",
        numpy_name(header.scalar), name_of(header.scalar), buffer.name, name_of(type),
        numpy_name(type.scalar)));
  }
  // The two orders differ only with two real dimensions. Then either could be the one meant.
  if (header.fortran_order &&
      std::ranges::count_if(header.shape, [](std::int64_t extent) { return extent > 1; }) > 1) {
    throw InputError(
        "is in Fortran order; save numpy.ascontiguousarray(array) for a row-major kernel, or "
        "array.T for a column-major one");
  }
  const DataLayout layout{static_cast<std::int64_t>(header.size_bytes),
                          header.count * static_cast<std::int64_t>(size_bytes(type.scalar)),
                          header.big_endian != (std::endian::native == std::endian::big)};
  const auto present_bytes = file_bytes - layout.offset_bytes;
  if (present_bytes != layout.size_bytes) {
    throw InputError(fmt::format("is {}: its shape needs {} bytes of data, and it has {}",
                                 present_bytes < layout.size_bytes ? "cut short" : "too long",
                                 layout.size_bytes, present_bytes));
  }
  const bool has_padding_lane = !header.shape.empty() && header.shape.back() == stored_lanes(type);
  if (header.count != buffer.count * type.lanes &&
      !(has_padding_lane && header.count == buffer.count * stored_lanes(type))) {
    throw InputError(fmt::format("holds {} values, and buffer \"{}\" needs {}", header.count,
                                 buffer.name, buffer.count * type.lanes));
  }
  return layout;
}

DataLayout inspect_raw(std::int64_t file_bytes, const Buffer& buffer) {
  if (file_bytes != static_cast<std::int64_t>(size_bytes(buffer))) {
    throw InputError(fmt::format("has {} bytes, and buffer \"{}\" needs {} ({} of {})", file_bytes,
                                 buffer.name, size_bytes(buffer), buffer.count,
                                 name_of(buffer.type)));
  }
  return {0, file_bytes, false};
}

}  // namespace

std::int64_t data_file_bytes(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw cannot_read(path, error.message());
  return static_cast<std::int64_t>(size);
}

DataLayout inspect_data_file(const fs::path& path, const Buffer& buffer) {
  const auto file_bytes = data_file_bytes(path);
  std::string start(std::min(file_bytes, limits::npy_header_bytes), '\0');
  read_part(path, 0, std::as_writable_bytes(std::span(start)));
  const auto extension = lower_case(path.extension().string());
  try {
    const bool is_numpy = extension == ".npy" || extension == ".npz";
    return is_numpy ? inspect_npy(start, file_bytes, buffer) : inspect_raw(file_bytes, buffer);
  } catch (const InputError& error) {
    throw InputError(path.filename().string() + " " + error.what());
  }
}

void pad_three_lanes(const Buffer& buffer, std::span<std::byte> memory) {
  const auto lane_bytes = size_bytes(buffer.type.scalar);
  for (auto i = buffer.count - 1; i >= 0; --i) {
    auto* element = &memory[4 * lane_bytes * i];
    std::memmove(element, &memory[3 * lane_bytes * i], 3 * lane_bytes);
    std::memset(element + 3 * lane_bytes, 0, lane_bytes);
  }
}

void read_data_file(const fs::path& path, const Buffer& buffer, std::span<std::byte> memory) {
  const auto layout = inspect_data_file(path, buffer);
  const auto data = memory.first(layout.size_bytes);
  read_part(path, layout.offset_bytes, data);
  if (layout.swap_bytes) {
    const auto scalar_bytes = size_bytes(buffer.type.scalar);
    for (std::size_t i = 0; i < data.size(); i += scalar_bytes) {
      std::ranges::reverse(data.subspan(i, scalar_bytes));
    }
  }
  if (data.size() < size_bytes(buffer)) pad_three_lanes(buffer, memory);
}

void write_npy(const fs::path& path, const Buffer& buffer, std::span<const std::byte> memory) {
  std::vector<std::int64_t> shape{buffer.count};
  if (buffer.type.lanes > 1) shape.push_back(buffer.type.lanes);
  auto contents = format_npy_header(buffer.type.scalar, shape);
  const auto* data = reinterpret_cast<const char*>(memory.data());
  if (buffer.type.lanes == 3) {
    const auto lane_bytes = size_bytes(buffer.type.scalar);
    for (std::int64_t i = 0; i < buffer.count; ++i) {
      contents.append(data + 4 * lane_bytes * i, 3 * lane_bytes);
    }
  } else {
    contents.append(data, size_bytes(buffer));
  }
  write_file_atomically(path, contents);
}

}  // namespace clcompare
