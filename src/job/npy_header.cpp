#include "job/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/text.hpp"
#include "job/limits.hpp"

namespace clcompare {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr bool host_is_big_endian = std::endian::native == std::endian::big;

/// NumPy's code for a type, less the byte order: "f4".
std::string type_code(Scalar scalar) {
  const char kind = is_floating(scalar) ? 'f' : (is_signed(scalar) ? 'i' : 'u');
  return kind + std::to_string(size_bytes(scalar));
}

/// Reads the Python literal that a header holds.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void require(bool condition) const {
    constexpr std::size_t shown = 20;
    if (condition) return;
    throw InputError("has a damaged header, at \"" + printable(rest_.substr(0, shown)) + '"');
  }

  std::string_view string() {
    const bool single = take("'");
    require(single || take("\""));
    const auto end = rest_.find(single ? '\'' : '"');
    require(end != std::string_view::npos);
    const auto text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::int64_t extent() {
    rest_ = trim(rest_);
    std::int64_t value = 0;
    const auto read = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    require(read.ec == std::errc{} && value >= 0);
    rest_.remove_prefix(read.ptr - rest_.data());
    take("L");  // Python 2 marked long integers
    return value;
  }

  /// Calls `read_item` for each item up to `closing`. A last comma is optional.
  template <typename Action>
  void items(std::string_view opening, std::string_view closing, Action read_item) {
    require(take(opening));
    while (!take(closing)) {
      read_item();
      if (!take(",")) return require(take(closing));
    }
  }

  bool is_at(std::string_view token) const { return trim(rest_).starts_with(token); }
  bool at_end() const { return trim(rest_).empty(); }

 private:
  std::string_view rest_;
};

NpyField parse_number_type(std::string_view description, const std::string& name) {
  const bool has_order = description.find_first_of("<>|=") == 0;
  NpyField field{.name = name,
                 .big_endian = description.starts_with('>') ||
                               (host_is_big_endian && !description.starts_with('<'))};
  for (const auto type : all_element_types()) {
    field.scalar = type.scalar;
    if (description.substr(has_order ? 1 : 0) == type_code(type.scalar)) return field;
  }
  const auto kind = description.substr(has_order ? 1 : 0, 1);
  const char* advice = "convert it with astype";
  if (kind == "b") advice = "convert these booleans with astype(numpy.uint8)";
  if (kind == "c") advice = "save these complex numbers as pairs, with view(array.real.dtype)";
  throw InputError(fmt::format("has the NumPy type \"{}\", which OpenCL lacks; {}",
                               printable(description), advice));
}

/// Gives the product of the extents.
std::int64_t read_shape(Reader& reader, std::vector<std::int64_t>& shape) {
  std::int64_t count = 1;
  reader.items("(", ")", [&] {
    shape.push_back(reader.extent());
    if (__builtin_mul_overflow(count, shape.back(), &count) || count > limits::buffer_bytes)
      throw InputError("has a shape that is beyond any memory");
  });
  return count;
}

/// The fields of a structured type, or of one field within it.
struct Record {
  std::vector<NpyField> fields;
  std::int64_t size_bytes = 0;
  bool has_titles = false;  ///< second names for its fields
};

/// PyOpenCL's float4 and its like are records of s0, s1, ..., with the titles x, y, z and w.
bool is_vector(const Record& record) {
  if (!record.has_titles) return false;
  const NpyField& first = record.fields.front();
  const auto lane_bytes = static_cast<std::int64_t>(size_bytes(first.scalar));
  std::int64_t lane = 0;
  const auto is_next_lane = [&](const NpyField& field) {
    const bool is_padding = lane == 3 && field.name == "padding0";
    return (field.name == fmt::format("s{}", lane++) || is_padding) && field.count == 1 &&
           field.scalar == first.scalar && field.big_endian == first.big_endian;
  };
  return std::ranges::all_of(record.fields, is_next_lane) && record.size_bytes == lane * lane_bytes;
}

void require_within_limits(bool is_within) {
  if (!is_within) throw InputError("holds structs that are beyond the limits of a job");
}

void append_record(Record& whole, const Record& part, const std::string& prefix) {
  for (NpyField field : part.fields) {
    field.name.insert(0, prefix);
    field.offset_bytes += whole.size_bytes;
    whole.fields.push_back(std::move(field));
  }
  whole.size_bytes += part.size_bytes;
  require_within_limits(whole.size_bytes <= limits::struct_bytes &&
                        std::ssize(whole.fields) <= limits::struct_fields);
}

Record read_record(Reader& reader, int depth);

/// Reads ('name', type) or ('name', type, shape), where the type may be a list of fields again, and
/// the name a pair ('title', 'name').
void read_field(Reader& reader, int depth, Record& whole) {
  reader.require(reader.take("("));
  const bool has_title = reader.take("(");
  if (has_title) {
    reader.string();
    reader.require(reader.take(","));
    whole.has_titles = true;
  }
  const std::string name(reader.string());
  reader.require(!has_title || reader.take(")"));
  reader.require(reader.take(","));
  const bool is_nested = reader.is_at("[");
  const Record nested = is_nested ? read_record(reader, depth + 1) : Record();
  const std::string_view description = is_nested ? "" : reader.string();
  std::vector<std::int64_t> shape;
  const std::int64_t count = reader.take(",") ? read_shape(reader, shape) : 1;
  reader.require(reader.take(")"));
  require_within_limits(count <= limits::struct_bytes);

  if (is_vector(nested)) {
    NpyField field = nested.fields.front();
    field.name = name;
    field.count = count * std::ssize(nested.fields);
    field.shape = shape;
    field.shape.push_back(std::ssize(nested.fields));
    append_record(whole, {{field}, count * nested.size_bytes}, "");
  } else if (is_nested) {
    for (std::int64_t i = 0; i < count; ++i)
      append_record(whole, nested, name + subscripts_of(i, shape) + ".");
  } else if (description.starts_with("|V")) {
    const std::int64_t padding_bytes = Reader(description.substr(2)).extent();
    require_within_limits(padding_bytes <= limits::struct_bytes);
    append_record(whole, {{}, count * padding_bytes}, "");
  } else {
    NpyField field = parse_number_type(description, name);
    field.count = count;
    field.shape = shape;
    append_record(whole, {{field}, count * static_cast<std::int64_t>(size_bytes(field.scalar))},
                  "");
  }
}

Record read_record(Reader& reader, int depth) {
  require_within_limits(depth <= limits::toml_nesting);
  Record record;
  reader.items("[", "]", [&] { read_field(reader, depth, record); });
  reader.require(!record.fields.empty());
  return record;
}

/// Gives the lanes of a vector type, which the header holds as that many plain numbers, or else 1.
std::int64_t read_type(Reader& reader, NpyHeader& header) {
  Record record = reader.is_at("[") ? read_record(reader, 0) : Record();
  if (!record.fields.empty() && !is_vector(record)) {
    header.fields = std::move(record.fields);
    header.item_bytes = record.size_bytes;
    return 1;
  }
  if (record.fields.empty()) record.fields = {parse_number_type(reader.string(), "")};
  header.scalar = record.fields.front().scalar;
  header.big_endian = record.fields.front().big_endian;
  header.item_bytes = static_cast<std::int64_t>(size_bytes(header.scalar));
  return std::ssize(record.fields);
}

std::string tuple_of(const std::vector<std::int64_t>& shape) {
  std::string extents;
  for (const auto extent : shape) extents += fmt::format("{},", extent);
  return "(" + extents + ")";
}

std::string quoted_type(Scalar scalar) {
  return fmt::format("'{}{}'", host_is_big_endian ? '>' : '<', type_code(scalar));
}

std::string header_with(const std::string& type, const std::vector<std::int64_t>& shape) {
  auto text =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}", type, tuple_of(shape));

  // The format aligns the data, and ends the header with a line break.
  constexpr std::size_t alignment = 64;
  constexpr std::size_t text_start = magic.size() + 4;
  text.append(alignment - 1 - (text_start + text.size()) % alignment, ' ') += '\n';
  if (text_start + text.size() > limits::npy_header_bytes)
    throw InputError("the names of a struct's fields are too long for a .npy file");
  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xFF),
                                       static_cast<char>(text.size() >> 8)};
  return std::string(magic) + version_and_length + text;
}

NpyHeader parse_dictionary(std::string_view text) {
  NpyHeader header;
  Reader reader(text);
  std::set<std::string_view> keys;
  std::int64_t lanes = 1;
  reader.items("{", "}", [&] {
    const auto key = reader.string();
    reader.require(keys.insert(key).second && reader.take(":"));
    if (key == "descr") {
      lanes = read_type(reader, header);
    } else if (key == "shape") {
      header.count = read_shape(reader, header.shape);
    } else {
      reader.require(key == "fortran_order");
      header.fortran_order = reader.take("True");
      reader.require(header.fortran_order || reader.take("False"));
    }
  });
  reader.require(reader.at_end());
  if (keys.size() != 3) throw InputError("has a header that lacks descr, fortran_order or shape");
  if (lanes > 1) header.shape.push_back(lanes);
  header.count *= lanes;
  return header;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view file_start) {
  if (file_start.starts_with("PK")) {
    throw InputError("is an .npz archive; write each array to its own file with numpy.save");
  }
  if (!file_start.starts_with(magic)) {
    throw InputError("is not a .npy file; give a file of raw bytes another ending, such as .bin");
  }
  const auto byte = [&](std::size_t position) -> std::size_t {
    if (position >= file_start.size()) throw InputError("is cut short in its header");
    return static_cast<unsigned char>(file_start[position]);
  };
  const auto version = byte(magic.size());
  if (version < 1 || version > 3) {
    throw InputError(fmt::format("has .npy version {}, and only 1 to 3 are read", version));
  }
  const std::size_t length_start = magic.size() + 2;
  const std::size_t text_start = length_start + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (auto i = text_start; i > length_start; --i) length = length << 8 | byte(i - 1);
  if (text_start + length > limits::npy_header_bytes) {
    throw InputError("has a header longer than the limit of " +
                     format_bytes(limits::npy_header_bytes));
  }
  if (text_start + length > file_start.size()) throw InputError("is cut short in its header");
  auto header = parse_dictionary(file_start.substr(text_start, length));
  header.size_bytes = text_start + length;
  return header;
}

std::string format_npy_header(Scalar scalar, const std::vector<std::int64_t>& shape) {
  return header_with(quoted_type(scalar), shape);
}

std::string format_npy_header(const StructType& type, std::int64_t count) {
  std::string fields;
  std::int64_t end_bytes = 0;
  const auto pad_to = [&](std::int64_t offset_bytes) {
    if (offset_bytes > end_bytes) fields += fmt::format("('', '|V{}'),", offset_bytes - end_bytes);
  };
  for (const Field& field : type.fields) {
    pad_to(field.offset_bytes);
    auto shape = field.extents;
    if (field.type.lanes > 1) shape.push_back(stored_lanes(field.type));
    fields += fmt::format("('{}', {}{}),", field.name, quoted_type(field.type.scalar),
                          shape.empty() ? "" : ", " + tuple_of(shape));
    end_bytes =
        field.offset_bytes + length_of(field) * static_cast<std::int64_t>(size_bytes(field.type));
  }
  pad_to(type.size_bytes);
  return header_with("[" + fields + "]", {count});
}

std::string numpy_shape(const std::vector<std::int64_t>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string numpy_name(Scalar scalar) {
  const char* kind = is_floating(scalar) ? "float" : (is_signed(scalar) ? "int" : "uint");
  return kind + std::to_string(8 * size_bytes(scalar));
}

}  // namespace clcompare
