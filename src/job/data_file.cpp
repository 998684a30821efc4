#include "job/data_file.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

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

bool is_foreign_order(bool big_endian) {
  return big_endian != (std::endian::native == std::endian::big);
}

using Shape = std::vector<std::int64_t>;

/// How many numbers lie between two neighbours along each axis, and in the whole.
std::set<std::int64_t> strides_of(const Shape& shape) {
  std::set<std::int64_t> strides{1};
  for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent)
    strides.insert(*strides.rbegin() * *extent);
  return strides;
}

/// Whether one shape is the other with some neighbouring axes joined, as (3, 16) is (3, 4, 4).
/// Otherwise the axes stand in another order, and reading flat would scramble the data.
bool do_shapes_agree(const Shape& one, const Shape& other) {
  return std::ranges::includes(strides_of(one), strides_of(other)) ||
         std::ranges::includes(strides_of(other), strides_of(one));
}

/// With an image's depth, height and width in the place of the count.
Shape shape_of(const Buffer& buffer, std::int64_t lanes) {
  Shape shape{buffer.count};
  if (buffer.image) shape.assign(buffer.image->size.rbegin(), buffer.image->size.rend());
  if (lanes > 1) shape.push_back(lanes);
  return shape;
}

/// A plain buffer has no rows of its own, but the lanes of each vector must lie side by side.
void require_fitting_shape(const NpyHeader& header, const Buffer& buffer) {
  const Shape& shape = header.shape;
  const std::int64_t lanes = header.count / buffer.count;
  const Shape wanted = shape_of(buffer, lanes);
  bool fits = do_shapes_agree(shape, wanted);
  if (!buffer.image && !fits) fits = shape.back() % lanes == 0 && shape.front() != lanes;
  if (fits) return;
  throw InputError(fmt::format(
      "has the shape {}, and {} \"{}\" needs {}{}; put its axes in that order with "
      "numpy.ascontiguousarray(array.transpose(...)), or save array.ravel() if they are in it",
      numpy_shape(shape), buffer.image ? "image" : "buffer", buffer.name, numpy_shape(wanted),
      buffer.image ? ", with the height before the width and any channels last" : ""));
}

/// Fields are matched by name, so the array may have them in any order and with any padding.
std::vector<NpyField> match_fields(const NpyHeader& header, const StructType& type) {
  std::vector<NpyField> matched;
  for (const Field& field : type.fields) {
    const auto stored = std::ranges::find(header.fields, field.name, &NpyField::name);
    if (stored == header.fields.end())
      throw InputError(fmt::format("lacks the field \"{}\" of {}", field.name, type.name));
    const std::int64_t length = length_of(field);
    if (stored->scalar != field.type.scalar ||
        (stored->count != length * field.type.lanes &&
         stored->count != length * stored_lanes(field.type))) {
      throw InputError(fmt::format("holds {} of {} in the field \"{}\", and {} has {}",
                                   stored->count, numpy_name(stored->scalar), field.name, type.name,
                                   declaration_of(field)));
    }
    Shape wanted = field.extents;
    if (field.type.lanes > 1) wanted.push_back(stored->count / length);
    if (!do_shapes_agree(stored->shape, wanted)) {
      throw InputError(fmt::format("has the shape {} in the field \"{}\", and {} needs {} for {}",
                                   numpy_shape(stored->shape), field.name, type.name,
                                   numpy_shape(wanted), declaration_of(field)));
    }
    matched.push_back(*stored);
  }
  return matched;
}

void require_same_type(const NpyHeader& header, const Buffer& buffer) {
  const auto type = buffer.type;
  if (buffer.struct_type && header.fields.empty()) {
    throw InputError(fmt::format(
        "holds plain numbers, and buffer \"{}\" has the type {}; save a structured array, or write "
        "the raw bytes with array.tofile(\"data.bin\")",
        buffer.name, buffer.struct_type->name));
  }
  if (!buffer.struct_type && !header.fields.empty()) {
    throw InputError(
        fmt::format("holds a structured array, and buffer \"{}\" has the type {}; describe the "
                    "struct under [structs], and give the buffer that type",
                    buffer.name, name_of(type)));
  }
  if (!buffer.struct_type && header.scalar != type.scalar) {
    throw InputError(fmt::format(
        "holds {} ({}), and buffer \"{}\" has the type {}; change the type, or convert the array "
        "with astype(numpy.{})",
        numpy_name(header.scalar), name_of(header.scalar), buffer.name, name_of(type),
        numpy_name(type.scalar)));
  }
}

DataLayout inspect_npy(std::string_view start, std::int64_t file_bytes, const Buffer& buffer) {
  const auto header = parse_npy_header(start);
  const auto type = buffer.type;
  require_same_type(header, buffer);
  // The two orders differ only with two real dimensions. Then either could be the one meant.
  if (header.fortran_order &&
      std::ranges::count_if(header.shape, [](std::int64_t extent) { return extent > 1; }) > 1) {
    throw InputError(
        "is in Fortran order; save numpy.ascontiguousarray(array) for a row-major kernel, or "
        "array.T for a column-major one");
  }
  DataLayout layout{.offset_bytes = static_cast<std::int64_t>(header.size_bytes),
                    .swap_bytes = is_foreign_order(header.big_endian)};
  if (__builtin_mul_overflow(header.count, header.item_bytes, &layout.size_bytes))
    throw InputError("has a shape that is beyond any memory");
  if (buffer.struct_type) layout.fields = match_fields(header, *buffer.struct_type);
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
  require_fitting_shape(header, buffer);
  return layout;
}

DataLayout inspect_raw(std::int64_t file_bytes, const Buffer& buffer) {
  if (file_bytes != static_cast<std::int64_t>(size_bytes(buffer))) {
    throw InputError(fmt::format("has {} bytes, and buffer \"{}\" needs {} ({} of {})", file_bytes,
                                 buffer.name, size_bytes(buffer), buffer.count, type_name(buffer)));
  }
  return {0, file_bytes, false};
}

/// Makes a plain buffer's elements of the numbers in the first `stored_bytes` of its memory.
void unpack_numbers(const Buffer& buffer, std::size_t stored_bytes, bool swap_bytes,
                    std::span<std::byte> memory) {
  const auto scalar_bytes = size_bytes(buffer.type.scalar);
  for (std::size_t i = 0; swap_bytes && i < stored_bytes; i += scalar_bytes)
    std::ranges::reverse(memory.subspan(i, scalar_bytes));
  if (stored_bytes < size_bytes(buffer)) pad_three_lanes(buffer, memory);
}

void read_structured(const fs::path& path, const DataLayout& layout, const Buffer& buffer,
                     std::span<std::byte> memory) {
  std::vector<std::byte> data(layout.size_bytes);
  read_part(path, layout.offset_bytes, data);
  std::ranges::fill(memory, std::byte{0});
  const StructType in_file{.size_bytes = layout.size_bytes / buffer.count};
  auto stored = layout.fields.begin();
  for (const Field& field : buffer.struct_type->fields) {
    auto packed =
        gather_field(in_file, {"", {stored->scalar}, {stored->count}, stored->offset_bytes}, data);
    const Buffer plain = buffer_of_field(buffer, field);
    const std::size_t stored_bytes = packed.size();
    packed.resize(size_bytes(plain));
    unpack_numbers(plain, stored_bytes, is_foreign_order(stored++->big_endian), packed);
    scatter_field(*buffer.struct_type, field, packed, memory);
  }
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
  if (!layout.fields.empty()) return read_structured(path, layout, buffer, memory);
  read_part(path, layout.offset_bytes, memory.first(layout.size_bytes));
  unpack_numbers(buffer, layout.size_bytes, layout.swap_bytes, memory);
}

void write_npy(const fs::path& path, const Buffer& buffer, std::span<const std::byte> memory) {
  const Shape shape = shape_of(buffer, buffer.type.lanes);
  auto contents = buffer.struct_type ? format_npy_header(*buffer.struct_type, buffer.count)
                                     : format_npy_header(buffer.type.scalar, shape);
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
