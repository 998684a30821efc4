#include "clcompare/job/draft.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "job/kernel_reading.hpp"
#include "job/reading.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

struct DraftBuffer {
  std::string name;
  Parameter parameter;
  ParameterUse use;  ///< is_read means that its first contents matter
  std::string count;
};

struct Draft {
  std::vector<DraftBuffer> buffers;
  std::vector<std::string> launches;
  std::vector<std::string> flops;
  std::map<std::string, int> group_sides;  ///< by the name in [tune]
  std::int64_t multiple_of = 1;
  int power = 1;  ///< the work grows as n to this power
  std::vector<std::string> native_arguments;
};

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    const bool is_control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7F';
    result += is_control ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return result + '"';
}

std::string list_of(std::vector<std::string> items) {
  for (auto& item : items) item = in_quotes(item);
  return "[" + join(items) + "]";
}

/// One line, with its comment in a column.
std::string line(const std::string& setting, const std::string& comment = "") {
  return comment.empty() ? setting + "\n" : fmt::format("{:<34} # {}\n", setting, comment);
}

std::string power_of_n(int power) {
  return power == 0 ? "1" : join(std::vector<std::string>(power, "n"), "*");
}

std::optional<ElementType> type_of(const Parameter& parameter) {
  return parse_element_type(parameter.type.value_or(""));
}

std::int64_t element_bytes(const Parameter& parameter) {
  constexpr std::int64_t guess_if_unknown = 16;
  return parameter.size_bytes > 0 ? parameter.size_bytes : guess_if_unknown;
}

/// A struct by value travels as a vector of its size, if there is one.
std::optional<ElementType> value_type_of(const Parameter& parameter) {
  if (parameter.type) return type_of(parameter);
  for (const int lanes : {1, 2, 4, 8, 16}) {
    const ElementType type{Scalar::i32, lanes};
    if (static_cast<std::int64_t>(size_bytes(type)) == parameter.size_bytes) return type;
  }
  return std::nullopt;
}

std::optional<std::string> why_not_launchable(const Signature& signature) {
  for (const auto& parameter : signature.parameters) {
    if (parameter.kind >= ParameterKind::image ||
        (parameter.kind == ParameterKind::scalar && !value_type_of(parameter))) {
      return fmt::format(
          "{} takes \"{} {}\", and a job passes only buffers, local memory and numbers",
          signature.kernel, parameter.declared_type, parameter.name);
    }
  }
  return std::nullopt;
}

/// The work-group's extent in each dimension, or nothing to leave it to the driver.
std::vector<std::string> choose_group(const KernelReading& kernel, Draft& draft) {
  std::vector<std::string> group;
  const auto& required = kernel.signature.required_local;
  if (required.empty() && !kernel.needs_groups) return group;
  for (int i = 0; i < kernel.dimensions; ++i) {
    const int usual_side = std::array{256, 16, 4}.at(kernel.dimensions - 1);
    const auto side = required.empty() ? usual_side : required.at(i);
    const auto name = fmt::format("WORK_GROUP_{}D", kernel.dimensions);
    if (required.empty()) draft.group_sides[name] = usual_side;
    group.push_back(required.empty() ? name : std::to_string(side));
    if (!kernel.checks_bounds) draft.multiple_of = std::lcm(draft.multiple_of, side);
  }
  return group;
}

/// Kernels share a buffer where they give it the same name and type.
std::string add_buffer(const KernelReading& kernel, std::size_t index,
                       const std::vector<std::string>& group, Draft& draft) {
  const auto& parameter = kernel.signature.parameters[index];
  DraftBuffer added{parameter.name, parameter, kernel.uses[index]};
  added.use.is_read |= kernel.skips_border;
  added.count = added.use.is_per_group && added.use.power == 0
                    ? fmt::format("ceil_div(n, {})", group.at(0))
                    : power_of_n(added.use.power);
  if (added.use.stride > 1) added.count = fmt::format("{}*{}", added.use.stride, added.count);
  draft.power = std::max(draft.power, added.use.power);
  const auto same = std::ranges::find(draft.buffers, added.name, &DraftBuffer::name);
  if (same == draft.buffers.end()) return draft.buffers.emplace_back(added).name;
  if (same->parameter.type != parameter.type ||
      same->parameter.size_bytes != parameter.size_bytes) {
    added.name = kernel.signature.kernel + "-" + added.name;
    return draft.buffers.emplace_back(added).name;
  }
  same->use.is_written |= added.use.is_written;
  same->use.holds_indices |= added.use.holds_indices;
  if (std::pair(added.use.power, added.use.stride) > std::pair(same->use.power, same->use.stride)) {
    same->use.is_read = true;  // the earlier kernel writes only a part
    same->use.power = added.use.power;
    same->use.stride = added.use.stride;
    same->count = added.count;
  }
  return same->name;
}

std::string scalar_argument(const Parameter& parameter, const ParameterUse& use) {
  const auto type = value_type_of(parameter).value();
  const auto name = lower_case(parameter.name);
  const bool is_offset = name.find("offset") != std::string::npos || name == "start";
  const char* value = is_offset ? "0" : "1";
  if (use.is_size && size_bytes(type.scalar) >= sizeof(int)) value = "n";
  return fmt::format("{}({})", name_of(type), is_floating(type.scalar) ? "0.5" : value);
}

void add_launch(const KernelReading& kernel, Draft& draft) {
  const auto group = choose_group(kernel, draft);
  std::vector<std::string> arguments;
  std::vector<std::string> names;
  int lanes = 1;
  for (std::size_t i = 0; i < kernel.uses.size(); ++i) {
    const auto& parameter = kernel.signature.parameters[i];
    if (kernel.uses[i].is_written) lanes = type_of(parameter).value_or(ElementType{}).lanes;
    names.push_back(parameter.name);
    if (parameter.kind == ParameterKind::local) {
      arguments.push_back(fmt::format("local({}*{})", element_bytes(parameter), join(group, "*")));
    } else {
      arguments.push_back(parameter.kind == ParameterKind::buffer
                              ? add_buffer(kernel, i, group, draft)
                              : scalar_argument(parameter, kernel.uses[i]));
      if (draft.launches.empty()) draft.native_arguments.push_back(arguments.back());
    }
  }
  std::vector<std::string> global;
  for (int i = 0; i < kernel.dimensions; ++i) {
    // A rounded range lets the driver choose a good work-group at any n.
    const std::string step = !group.empty() ? group[i] : (kernel.dimensions == 1 ? "256" : "16");
    global.push_back(kernel.checks_bounds ? fmt::format("round_up(n, {})", step) : "n");
  }
  draft.launches.push_back(
      "\n[[launch]]\n" + line("kernel = " + in_quotes(kernel.signature.kernel)) +
      line("# For (" + join(names) + "). Each number is a GUESS.") +
      line("args = " + list_of(arguments)) + line("global = " + list_of(global)) +
      (group.empty() ? "" : line("local = " + list_of(group))));
  const int power = kernel.dimensions + (kernel.loops_over_size ? 1 : 0);
  draft.power = std::max(draft.power, power);
  if (kernel.operations > 0) {
    draft.flops.push_back(fmt::format("{}*{}", lanes * kernel.operations, power_of_n(power)));
  }
}

std::string buffer_table(const DraftBuffer& buffer) {
  const auto type = type_of(buffer.parameter);
  const auto& declared = buffer.parameter.declared_type;
  auto text = fmt::format("\n[buffers.{}]\n", buffer.name);
  if (type) {
    text += line("type = " + in_quotes(name_of(*type)), name_of(*type) == declared ? "" : declared);
    text += line("count = " + in_quotes(buffer.count));
  } else {
    text += line("type = \"uchar\"", "the bytes of " + declared);
    text += line(fmt::format("count = \"{}*{}\"", element_bytes(buffer.parameter), buffer.count));
  }
  // A struct's padding may never be written, so one cannot be `out`.
  if (buffer.use.is_written && !buffer.use.is_read && type) {
    return text + line("access = \"out\"", "inout, with a fill, if some stay unwritten");
  }
  text += line(buffer.use.is_written ? "access = \"inout\"" : "access = \"in\"");
  if (!type) return text + line("fill = { constant = 0 }", "real data: { file = \"structs.bin\" }");
  if (is_floating(type->scalar)) return text + line("fill = { random = [0.1, 1] }");
  if (buffer.use.holds_indices && size_bytes(type->scalar) >= sizeof(int)) {
    return text + line("fill = { random = [0, \"n\"] }", "valid indices");
  }
  return text + line("fill = { random = [1, 100] }");
}

std::string size_table(const Draft& draft) {
  // By the power of n in the work: enough to fill a GPU, and about a second at most on a CPU.
  constexpr std::array<std::pair<std::int64_t, std::int64_t>, 4> sweeps{
      {{kibi, 16 * mebi}, {32, 4096}, {16, 512}, {8, 64}}};
  auto [from, to] = sweeps.at(draft.power - 1);
  const bool has_cubes = std::ranges::any_of(
      draft.buffers, [](const DraftBuffer& buffer) { return buffer.use.power == 3; });
  if (has_cubes) to = std::min<std::int64_t>(to, 256);
  const auto valid = [&](std::int64_t n) {
    return ((n - 1) / draft.multiple_of + 1) * draft.multiple_of;
  };
  const auto setting = [&](const char* key, std::int64_t n) {
    const auto text = format_size(valid(n));
    return fmt::format("{} = {}", key, text == std::to_string(valid(n)) ? text : in_quotes(text));
  };
  return "\n" + line("[size]", "n, which --size sets") +
         line(setting("default", to), "the top of the sweep") +
         line(setting("sweep_from", from), "remove this to measure one size") +
         (draft.multiple_of == 1 ? "" : line(setting("multiple_of", 1), "whole work-groups"));
}

std::string work_table(const Draft& draft) {
  std::map<std::string, std::int64_t> bytes_by_count;
  bool has_floats = false;
  for (const auto& buffer : draft.buffers) {
    const int passes = buffer.use.is_read && buffer.use.is_written ? 2 : 1;
    bytes_by_count[buffer.count] += passes * element_bytes(buffer.parameter);
    const auto type = type_of(buffer.parameter);
    has_floats = has_floats || !type || is_floating(type->scalar);
  }
  if (bytes_by_count.empty()) return "";
  std::vector<std::string> terms;
  terms.reserve(bytes_by_count.size());
  for (const auto& [count, bytes] : bytes_by_count)
    terms.push_back(fmt::format("{}*{}", bytes, count));
  const auto flops = has_floats && !draft.flops.empty() ? join(draft.flops, " + ") : "0";
  return "\n" + line("[work]", "places the job on the roofline") +
         line("flops = " + in_quotes(flops), "GUESS: the operators in the kernel's text") +
         line("bytes = " + in_quotes(join(terms, " + ")),
              "GUESS: each buffer read or written once");
}

std::string macro_tables(const Program& program, const Draft& draft) {
  std::string text = program.macros.empty() ? "" : "\n[defines]\n";
  for (const auto& [name, value] : program.macros) text += line(name + " = " + in_quotes(value));
  if (!draft.group_sides.empty())
    text += "\n" + line("[tune]", "list more, unless an output's count follows them");
  for (const auto& [name, side] : draft.group_sides) {
    text += line(fmt::format("{} = [{}]", name, side), "GUESS: must suit any tile in the kernel");
  }
  return text;
}

}  // namespace

Program load_kernel_file(const fs::path& path, const std::string& defines) {
  auto program = load_source({}, path.has_parent_path() ? path : "." / path, "").program;
  for (const auto& entry : split(defines, ',')) {
    if (entry.empty()) continue;
    const auto equals = std::min(entry.find('='), entry.size());
    const std::string name(trim(entry.substr(0, equals)));
    require_identifier(name, "--define");
    std::erase_if(program.macros, [&](const auto& macro) { return macro.first == name; });
    program.macros.emplace_back(name, equals < entry.size() ? entry.substr(equals + 1) : "1");
  }
  return program;
}

std::string draft_job(const Program& program, const std::vector<Signature>& signatures) {
  std::vector<KernelReading> kernels;
  std::vector<std::string> left_out;
  for (const auto& signature : signatures) {
    if (const auto reason = why_not_launchable(signature)) {
      left_out.push_back(*reason);
    } else {
      kernels.push_back(read_kernel(program.source, signature));
    }
  }
  if (signatures.empty()) fail_at(program.file_name, "the file has no __kernel function");
  if (kernels.empty()) fail_at(program.file_name, "{}", join(left_out, "; "));
  std::ranges::stable_sort(kernels, {}, &KernelReading::position);
  Draft draft;
  for (const auto& kernel : kernels) add_launch(kernel, draft);

  const auto stem = fs::path(program.file_name).stem().string();
  std::string text =
      "# Drafted by clcompare init. Names and types come from the compiler. Counts, access, data\n"
      "# and ranges are read off the kernel's text, so check them, and each GUESS.\n"
      "format = 1\n" +
      line("name = " + in_quotes(stem)) + line("source = " + in_quotes(program.file_name)) +
      size_table(draft) + macro_tables(program, draft) + work_table(draft);
  for (const auto& buffer : draft.buffers) text += buffer_table(buffer);
  if (kernels.size() > 1)
    text += "\n# One run launches these in order. Remove any that it should not.";
  text += join(draft.launches, "");
  for (const auto& reason : left_out) text += "\n# Left out: " + printable(reason) + ".\n";
  return text +
         "\n# Your own C or C++ function, as the CPU baseline and to verify the results:\n"
         "# [native]\n" +
         line("# source = " + in_quotes(stem + ".c")) +
         line("# function = " + in_quotes(kernels.front().signature.kernel)) +
         line("# args = " + list_of(draft.native_arguments));
}

}  // namespace clcompare
