#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "clcompare/core/element_type.hpp"
#include "clcompare/core/kinds.hpp"
#include "clcompare/job/images.hpp"
#include "clcompare/job/structs.hpp"

namespace clcompare {

// An Instance is a job with every expression worked out: what a backend runs.

enum class Access { in, out, inout, scratch };
constexpr auto spellings(Access /*tag*/) { return std::array{"in", "out", "inout", "scratch"}; }

enum class FillKind { random, constant, ramp, file, sorted_distinct, unit_vector };
constexpr auto spellings(FillKind /*tag*/) {
  return std::array{"random", "constant", "ramp", "file", "sorted_distinct", "unit_vector"};
}

struct Fill {
  FillKind kind = FillKind::constant;
  long double first = 0;   ///< the constant, the lower bound, or the ramp's start
  long double second = 0;  ///< the exclusive upper bound, or the ramp's step
  std::filesystem::path file;
  std::vector<Fill> of_fields;  ///< for structs that come from no file: one for each field
  std::uint64_t seed = 0;       ///< of the buffer's random values
  bool operator==(const Fill&) const = default;
};

struct Buffer {
  std::string name;
  ElementType type;  ///< uchar for structs
  std::int64_t count = 0;
  Access access = Access::in;
  bool resident = false;     ///< an input that stays on the device between runs, such as weights
  bool swapped = false;      ///< named in [repeat] swap, so a run may overwrite it
  bool shared = true;        ///< false for a variant's own scratch; those come last in the list
  std::optional<Fill> fill;  ///< every in and inout buffer has one; out and scratch may
  std::optional<std::filesystem::path> expect;
  std::size_t final_storage = 0;  ///< the buffer whose storage bears this name after all swaps
  std::optional<ImageShape> image;
  std::optional<StructType> struct_type;
  bool operator==(const Buffer&) const = default;
};

inline std::size_t element_bytes(const Buffer& buffer) {
  return buffer.struct_type ? buffer.struct_type->size_bytes : size_bytes(buffer.type);
}
inline std::size_t size_bytes(const Buffer& buffer) { return buffer.count * element_bytes(buffer); }
inline std::string type_name(const Buffer& buffer) {
  return buffer.struct_type ? buffer.struct_type->name : name_of(buffer.type);
}

/// One field of a buffer of structs, as the plain buffer that gather_field fills.
inline Buffer buffer_of_field(const Buffer& buffer, const Field& field) {
  return {buffer.name + "." + field.name, field.type, buffer.count * length_of(field)};
}

/// Whether a round trip copies the buffer to the device, and back.
inline bool is_uploaded(const Buffer& buffer) {
  return (buffer.access == Access::in && !buffer.resident) || buffer.access == Access::inout;
}
inline bool is_read_back(const Buffer& buffer) {
  return buffer.access == Access::out || buffer.access == Access::inout;
}

/// Whether the kernels must leave the buffer as it is.
inline bool is_only_read(const Buffer& buffer) {
  return buffer.access == Access::in && !buffer.swapped;
}

struct BufferArgument {
  std::size_t storage = 0;  ///< an index into Instance::buffers, with swaps applied
  bool operator==(const BufferArgument&) const = default;
};
struct LocalArgument {
  std::int64_t size_bytes = 0;
  bool operator==(const LocalArgument&) const = default;
};
/// What is passed by value. With no type and no struct it is only its bytes.
struct ScalarArgument {
  std::optional<ElementType> type;
  std::vector<std::byte> bytes;
  std::shared_ptr<const StructType> struct_type;
  bool is_null = false;  ///< a null pointer in the place of a buffer; its bytes are zeros
  bool operator==(const ScalarArgument&) const = default;
};
using Argument = std::variant<BufferArgument, LocalArgument, ScalarArgument, SamplerArgument>;

/// A [[launch]] table.
struct Launch {
  std::string kernel;
  std::string where;        ///< "heat.toml:31"
  std::size_t program = 0;  ///< an index into Instance::programs
};

/// One enqueued kernel.
struct Dispatch {
  std::size_t launch = 0;  ///< an index into Instance::launches
  std::vector<Argument> arguments;
  std::vector<std::int64_t> global;
  std::vector<std::int64_t> local;   ///< empty leaves the choice to the driver
  std::vector<std::int64_t> offset;  ///< of the global ids; empty for none
};

/// What ends a loop: the first element of a buffer, which is read back after each pass.
struct Until {
  std::size_t buffer = 0;
  bool is_below = false;  ///< else it must equal the value
  long double value = 0;
};

/// A [repeat] in which the host takes part, with `until` or `reset`.
struct HostLoop {
  std::vector<std::size_t> bounds;  ///< the first dispatch of each pass, and the end of the last
  std::vector<std::pair<std::size_t, std::size_t>> swaps;
  std::vector<std::size_t> resets;  ///< buffers that get their fill before each pass
  std::optional<Until> until;
};

struct SourcePart {
  std::string name;  ///< its path from the program's folder
  std::string text;
};

struct Program {
  std::string file_name;         ///< with no folder: for build logs
  std::string source;            ///< with no byte-order mark
  std::filesystem::path folder;  ///< absolute; where includes are found. Empty for a built-in
  std::vector<std::pair<std::string, std::string>> macros;  ///< name and value
  std::string options;                                      ///< the job's own
  std::string hash;                 ///< of the source and the files that it includes
  std::filesystem::path copy_root;  ///< of SourceFiles' copy, if that holds all that is included
  std::vector<SourcePart> earlier_parts;  ///< of a list of sources, whose last is `source`
  bool hides_includes = false;            ///< so that compilers read its headers where they lie
};

struct NativeCall {
  std::filesystem::path source;  ///< absolute
  std::string function;
  std::string options;  ///< more compiler flags
  std::vector<Argument> arguments;
  std::string where;
  std::filesystem::path folder;     ///< the job's, against which paths in `options` are read
  std::string hash;                 ///< of the source and the files that it includes
  std::filesystem::path copy_root;  ///< of SourceFiles' copy, if there is one
};

/// An element passes if |got - expected| <= atol + rtol * |expected|. Empty means the default.
struct Tolerance {
  std::optional<double> rtol;
  std::optional<double> atol;
};

struct Instance {
  std::string workload;
  std::string variant;
  std::int64_t n = 0;
  Precision precision = Precision::f32;
  std::map<std::string, std::int64_t> names;  ///< n, params, and integer macros
  std::vector<Buffer> buffers;                ///< in the file's order
  std::vector<Program> programs;              ///< the job's, and those of single launches
  std::vector<Launch> launches;
  std::vector<Dispatch> dispatches;  ///< [repeat] unrolled, in order, less empty ranges
  std::optional<HostLoop> loop;
  std::optional<double> flops;
  std::optional<double> bytes;
  Tolerance tolerance;
  std::optional<NativeCall> native;

  /// The name (n or a param) by which a run can be cut into independent slices. Each buffer that
  /// is copied holds a fixed number of elements for each unit of it.
  std::optional<std::string> split;
};

/// The size of all its buffers together.
inline std::size_t data_bytes(const Instance& instance) {
  std::size_t bytes = 0;
  for (const Buffer& buffer : instance.buffers) bytes += size_bytes(buffer);
  return bytes;
}

inline const Program& program_of(const Instance& instance, const Dispatch& dispatch) {
  return instance.programs[instance.launches[dispatch.launch].program];
}

/// The struct that an argument is, or is a buffer of. Null for any other.
inline const StructType* struct_of(const Argument& argument, const Instance& instance) {
  if (const auto* scalar = std::get_if<ScalarArgument>(&argument)) return scalar->struct_type.get();
  const auto* buffer = std::get_if<BufferArgument>(&argument);
  if (buffer == nullptr || !instance.buffers[buffer->storage].struct_type) return nullptr;
  return &*instance.buffers[buffer->storage].struct_type;
}

/// The dispatch's own work-group, or one that a GPU's driver would choose.
std::vector<std::int64_t> group_of(const Dispatch& dispatch);

/// Whether only a run can tell how many passes the loop takes.
inline bool ends_on_data(const Instance& instance) { return instance.loop && instance.loop->until; }

}  // namespace clcompare
