#include "clcompare/measure/expected.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/job/data.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;
using Bytes = std::span<const std::byte>;
using Contents = std::vector<std::byte>;

fs::path saved_path(const fs::path& folder, const Buffer& buffer) {
  return folder / (buffer.name + ".npy");
}

Contents load(const fs::path& path, const Buffer& buffer) {
  Contents contents(size_bytes(buffer));
  read_data_file(path, buffer, contents);
  return contents;
}

Contents load_expected(const Buffer& buffer, const std::optional<fs::path>& folder) {
  return load(buffer.expect ? *buffer.expect : saved_path(folder.value(), buffer), buffer);
}

/// Empty for a buffer with no fill.
Contents fill_of(const Buffer& buffer) {
  Contents contents(buffer.fill ? size_bytes(buffer) : 0);
  if (buffer.fill) fill_buffer(buffer, contents);
  return contents;
}

History history_of(const Instance& instance, const Buffer& buffer, Bytes fill) {
  return {fill, buffer.access == Access::inout, instance.dispatches.size()};
}

double share_of_nan(Scalar scalar, Bytes values) {
  constexpr std::size_t most_probes = 1001;
  if (!is_floating(scalar) || values.empty()) return 0;
  const std::size_t count = values.size() / size_bytes(scalar);
  double probes = 0;
  double nans = 0;
  for (std::size_t i = 0; i < count; i += (count / most_probes) | 1, ++probes)
    nans += std::isnan(load_scalar(scalar, &values[i * size_bytes(scalar)])) ? 1 : 0;
  return nans / probes;
}

/// Whoever wrote an `expect` file may mean its NaN, as a mark for "nothing here".
bool is_mostly_nan(const Buffer& buffer, Bytes values) {
  const double most = buffer.expect ? 0.999 : 0.5;
  if (!buffer.struct_type) return share_of_nan(buffer.type.scalar, values) > most;
  return std::ranges::any_of(buffer.struct_type->fields, [&](const Field& field) {
    return share_of_nan(field.type.scalar, gather_field(*buffer.struct_type, field, values)) > most;
  });
}

/// An output with no fill starts from poison, which no check lets pass.
bool passes_unwritten(const Instance& instance, const Buffer& buffer, Bytes expected) {
  const Contents fill = fill_of(buffer);
  return buffer.fill && !buffer_difference(buffer, fill, expected, instance.tolerance,
                                           history_of(instance, buffer, fill))
                             .mismatch;
}

/// What `expected_of` gives need only last until its next call.
std::string find_weakness(const Instance& instance,
                          const std::function<Bytes(const Buffer&)>& expected_of) {
  if (std::ranges::none_of(instance.buffers, is_read_back))
    return "No buffer is read back: give one the access \"out\" or \"inout\".";
  bool idle_kernel_passes = true;
  for (const Buffer& buffer : instance.buffers) {
    if (!is_read_back(buffer)) continue;
    const Bytes expected = expected_of(buffer);
    if (is_mostly_nan(buffer, expected)) {
      return fmt::format(
          "Most of \"{}\" is NaN, which wrong code would match as well: give the inputs other "
          "values.",
          buffer.name);
    }
    idle_kernel_passes = idle_kernel_passes && passes_unwritten(instance, buffer, expected);
  }
  if (!idle_kernel_passes) return "";
  const bool is_own_tolerance = instance.tolerance.rtol || instance.tolerance.atol;
  return fmt::format(
      "A kernel that does nothing would pass too, since no output ends further from its fill than "
      "the tolerance: {}give the buffers other values.",
      is_own_tolerance ? "lower that under [check], or " : "");
}

}  // namespace

BufferDifference output_difference(const Instance& instance, const Buffer& buffer,
                                   const Arrays& inputs, Bytes got, Bytes expected) {
  return buffer_difference(buffer, got, expected, instance.tolerance,
                           history_of(instance, buffer, inputs.get<const std::byte>(buffer.name)));
}

std::string describe_changed_input(const Buffer& buffer) {
  return fmt::format(
      "changed buffer \"{}\", whose access is \"in\", so later runs would start from other data: "
      "make it \"inout\" if that is meant",
      buffer.name);
}

bool expects_every_output(const Instance& instance) {
  const auto lacks_file = [](const Buffer& buffer) {
    return is_read_back(buffer) && !buffer.expect;
  };
  return std::ranges::any_of(instance.buffers, is_read_back) &&
         std::ranges::none_of(instance.buffers, lacks_file);
}

Reference reference_from_files(const Instance& instance, const Arrays& inputs,
                               const std::optional<fs::path>& folder, const std::string& origin) {
  struct Expected {
    Buffer buffer;
    Contents contents;
    History history;
  };
  auto all = std::make_shared<std::vector<Expected>>();
  for (const auto& buffer : instance.buffers) {
    if (!is_read_back(buffer) || (!buffer.expect && !folder)) continue;
    all->push_back({buffer, load_expected(buffer, folder),
                    history_of(instance, buffer, inputs.get<const std::byte>(buffer.name))});
  }
  const auto judge = [all, origin,
                      tolerance = instance.tolerance](const Arrays& outputs) -> Mismatch {
    for (const auto& [buffer, contents, history] : *all) {
      const auto got = outputs.get<const std::byte>(buffer.name);
      if (auto mismatch = buffer_difference(buffer, got, contents, tolerance, history).mismatch)
        return fmt::format("against {}, {}", buffer.expect ? "the expect file" : origin, *mismatch);
    }
    return std::nullopt;
  };
  return {.judge = judge, .tolerance = describe_tolerance(instance)};
}

void save_outputs(const Instance& instance, const Arrays& outputs, const fs::path& folder) {
  create_folders(folder);
  for (const auto& buffer : instance.buffers) {
    if (!is_read_back(buffer)) continue;
    write_npy(saved_path(folder, buffer), buffer, outputs.get<const std::byte>(buffer.name));
  }
}

std::vector<std::byte> load_output(const Buffer& buffer, const fs::path& folder) {
  return load(saved_path(folder, buffer), buffer);
}

std::string weakness_of_check(const Instance& instance, const Arrays& expected) {
  return find_weakness(
      instance, [&](const Buffer& buffer) { return expected.get<const std::byte>(buffer.name); });
}

std::string weakness_of_check(const Instance& instance, const std::optional<fs::path>& folder) {
  Contents latest;
  return find_weakness(instance, [&](const Buffer& buffer) -> Bytes {
    return latest = load_expected(buffer, folder);
  });
}

Mismatch compare_saved_outputs(const Instance& instance, const fs::path& got,
                               const fs::path& expected) {
  for (const auto& buffer : instance.buffers) {
    if (!is_read_back(buffer)) continue;
    const Contents fill = fill_of(buffer);
    auto difference =
        buffer_difference(buffer, load_output(buffer, got), load_output(buffer, expected),
                          instance.tolerance, history_of(instance, buffer, fill));
    if (difference.mismatch) return difference.mismatch;
  }
  return std::nullopt;
}

Mismatch blame_nan(const Instance& instance, const fs::path& suspect, const fs::path& other) {
  Mismatch blame;
  for (const auto& buffer : instance.buffers) {
    if (!is_read_back(buffer)) continue;
    const auto suspects = load_output(buffer, suspect);
    const auto others = load_output(buffer, other);
    const auto difference = buffer_difference(buffer, others, suspects, instance.tolerance);
    if (!difference.mismatch) continue;
    if (!difference.only_where_nan_is_expected) return std::nullopt;
    if (!blame) blame = buffer_difference(buffer, suspects, others, instance.tolerance).mismatch;
  }
  return blame;
}

}  // namespace clcompare
