#include "trace/capture/job_text.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clcompare/job/images.hpp"
#include "clcompare/job/toml_text.hpp"
#include "clcompare/result/json.hpp"
#include "trace/capture/overwritten.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

bool is_memory(const layer::ArgumentNote& note) {
  return note.kind == layer::ArgumentKind::buffer || note.kind == layer::ArgumentKind::image;
}

std::string image_keys(const layer::ArgumentNote& note, const std::string& name) {
  const auto format = std::ranges::find(image_formats, note.channel_type, &ImageFormatFacts::code);
  const auto order =
      std::ranges::find(channel_orders, note.channel_order, &ChannelOrderFacts::code);
  if (format == image_formats.end() || order == channel_orders.end())
    throw InputError(fmt::format("its image \"{}\" has a format that a job cannot hold", name));
  const auto dimensions =
      1 + (std::ranges::find(image_type_codes, note.image_type) - image_type_codes.begin());
  return fmt::format("type = \"{}\"\nimage = {{ size = [{}], format = \"{}\", order = \"{}\" }}\n",
                     name_of(ElementType{format->stored_as, order->channels}),
                     fmt::join(note.image_size.begin(), note.image_size.begin() + dimensions, ", "),
                     name_of(ImageFormat(format - image_formats.begin())),
                     name_of(ChannelOrder(order - channel_orders.begin())));
}

/// The type that a job gives a buffer, and the size of one element.
std::pair<std::string, std::int64_t> element_of(const CapturedParameter& parameter) {
  if (parameter.struct_type)
    return {parameter.struct_type->name, parameter.struct_type->size_bytes};
  return parameter.type ? std::pair(*parameter.type, parameter.size_bytes)
                        : std::pair<std::string, std::int64_t>("uchar", 1);
}

/// A buffer or an image of the launch.
struct CapturedBuffer {
  std::size_t argument = 0;  ///< the first that passes it
  std::string name;
  std::string file_stem;
  std::string shape_keys;
  std::int64_t size_bytes = 0;
  bool has_changed = false;
  bool may_be_read = false;
  bool may_be_written = false;
  bool is_known_written = false;  ///< the code has a write to it
  Access access = Access::in;
  bool has_fill = true;
};

void note_use(const CapturedParameter& parameter, CapturedBuffer& buffer) {
  const auto& use = parameter.use;
  const bool is_output_image = parameter.kind == ParameterKind::image && !parameter.is_const;
  buffer.may_be_read |= !use || use->is_read;
  buffer.is_known_written |= is_output_image || (!parameter.is_const && use && use->is_written);
  buffer.may_be_written |= buffer.is_known_written || (!parameter.is_const && !use);
}

CapturedBuffer describe_buffer(const StagedLaunch& launch, const CapturedKernel& kernel,
                               std::size_t argument) {
  const layer::ArgumentNote& note = launch.arguments[argument];
  const CapturedParameter& parameter = kernel.parameters[argument];
  CapturedBuffer buffer{.argument = argument,
                        .name = parameter.name,
                        .size_bytes = note.bytes,
                        .has_changed = launch.has_changed(argument)};
  if (note.kind == layer::ArgumentKind::image) {
    buffer.shape_keys = image_keys(note, buffer.name);
  } else {
    const auto [type, element_bytes] = element_of(parameter);
    const std::int64_t count = (note.bytes + element_bytes - 1) / element_bytes;
    buffer.size_bytes = count * element_bytes;
    buffer.shape_keys = fmt::format("type = \"{}\"\ncount = {}\n", type, count);
  }
  for (std::size_t i = argument; i < launch.arguments.size(); ++i) {
    if (is_memory(launch.arguments[i]) && launch.arguments[i].same_as == argument)
      note_use(kernel.parameters[i], buffer);
  }
  // The launch may have written the very values that were there, as a repeated one does.
  if (buffer.has_changed || buffer.may_be_written) buffer.access = Access::inout;
  return buffer;
}

void copy_data(const StagedLaunch& launch, const CapturedBuffer& buffer,
               const fs::path& job_folder) {
  const auto keep = [&](const char* ending, const std::string& file_name) {
    fs::copy_file(launch.file_of(buffer.argument, ending), job_folder / file_name);
    fs::resize_file(job_folder / file_name, buffer.size_bytes);
  };
  keep("before", buffer.file_stem + ".bin");
  if (buffer.access != Access::in)
    keep(buffer.has_changed ? "after" : "before", buffer.file_stem + ".expected.bin");
}

/// A kernel need not write all of an output, so that has a fill too.
std::string buffer_table(const CapturedBuffer& buffer) {
  std::string text = fmt::format("\n[buffers.{}]\n{}access = \"{}\"\n", buffer.name,
                                 buffer.shape_keys, name_of(buffer.access));
  if (buffer.has_fill) text += fmt::format("fill = {{ file = \"{}.bin\" }}\n", buffer.file_stem);
  if (buffer.access != Access::in)
    text += fmt::format("expect = \"{}.expected.bin\"\n", buffer.file_stem);
  return text;
}

/// The sets of outputs to try with poison in them. A kernel that reads poison may go anywhere in
/// memory, which on a CPU costs only a worker.
std::vector<std::vector<std::size_t>> outputs_to_poison(const std::vector<CapturedBuffer>& buffers,
                                                        const Device& device) {
  std::vector<std::vector<std::size_t>> sets(1);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].access == Access::in) continue;
    if (!buffers[i].may_be_read) {
      sets.front().push_back(i);
    } else if (!buffers[i].has_changed && device.type == DeviceType::cpu) {
      sets.push_back({i});
    }
  }
  if (sets.front().empty()) sets.erase(sets.begin());
  return sets;
}

std::string guesses_key(const std::vector<CapturedBuffer>& buffers, const CapturedKernel& kernel) {
  std::vector<std::string> guesses = kernel.guesses;
  for (const CapturedBuffer& buffer : buffers) {
    const bool was_tried = kernel.device.type == DeviceType::cpu;
    if (buffer.access != Access::inout || buffer.has_changed ||
        (was_tried && !buffer.is_known_written))
      continue;
    guesses.push_back(
        fmt::format("that an edit keeps any writes to {}, which the captured launch left as it was",
                    buffer.name));
  }
  return guesses.empty() ? "" : "guesses = " + toml_list(guesses) + "\n";
}

std::string range_keys(const layer::Ranges& ranges) {
  const auto global = used_dimensions(ranges.global);
  std::string text = fmt::format("global = [{}]\n", fmt::join(global, ", "));
  for (const auto& [key, range] :
       {std::pair("local", ranges.local), std::pair("offset", ranges.offset)}) {
    if (range != decltype(range){})
      text += fmt::format("{} = [{}]\n", key,
                          fmt::join(range.begin(), range.begin() + std::ssize(global), ", "));
  }
  return text;
}

std::string launch_table(const StagedLaunch& launch, const CapturedKernel& kernel) {
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const layer::ArgumentNote& note = launch.arguments[i];
    arguments.push_back(is_memory(note) ? kernel.parameters.at(note.same_as).name
                                        : value_argument(launch, i, kernel.parameters[i]));
  }
  return fmt::format("\n[[launch]]\nkernel = {}\nargs = {}\n{}", toml_string(kernel.name),
                     toml_list(arguments), range_keys(launch.note.ranges));
}

/// TOML holds nothing else.
bool is_utf8(const std::string& text) {
  using Json = nlohmann::json;
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::ignore) ==
         Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string origin_tables(const CopiedSource& source, const fs::path& job_folder) {
  std::string text;
  for (const auto& [copy, origin] : source.origins) {
    const std::string way = origin.lexically_relative(fs::canonical(job_folder));
    if (is_utf8(way))
      text +=
          fmt::format("\n[[origin]]\ncopy = {}\nfile = {}\n", toml_string(copy), toml_string(way));
  }
  return text;
}

}  // namespace

std::string make_job(Workers& workers, const StagedLaunch& launch, const CapturedKernel& kernel,
                     const std::string& description, const fs::path& job_folder, bool replays,
                     const std::string& prefix) {
  if (launch.arguments.size() != kernel.parameters.size())
    throw InputError("in the copy of its source it has other parameters");
  const auto& sources = kernel.source.file_names;
  std::string opening = fmt::format(
      "{} Each `expect` is what the program got.\n"
      "format = 1\nname = {}\ndescription = {}\nsource = {}\n",
      captured_job_opening, toml_string(kernel.name), toml_string(description),
      sources.size() == 1 ? toml_string(sources.front()) : toml_list(sources));
  if (!kernel.source.options.empty())
    opening += "options = " + toml_string(kernel.source.options) + "\n";
  const std::string ending =
      launch_table(launch, kernel) + origin_tables(kernel.source, job_folder);
  const auto text_with = [&](const std::vector<CapturedBuffer>& buffers) {
    std::string text = opening + guesses_key(buffers, kernel) + struct_tables(kernel.structs);
    for (const CapturedBuffer& buffer : buffers) text += buffer_table(buffer);
    return text + ending;
  };

  std::vector<CapturedBuffer> buffers;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    if (!is_memory(launch.arguments[i]) || launch.arguments[i].same_as != i) continue;
    CapturedBuffer& buffer = buffers.emplace_back(describe_buffer(launch, kernel, i));
    buffer.file_stem = prefix + buffer.name;
    copy_data(launch, buffer, job_folder);
  }
  if (!replays) return text_with(buffers);
  // Poison can make a loop endless. The first trial also builds the kernel.
  const double timeout_s = std::max(20.0, 20 * launch.note.device_s) + 2 * kernel.build_s;
  for (const auto& outputs : outputs_to_poison(buffers, kernel.device)) {
    auto trial = buffers;
    for (const std::size_t i : outputs) {
      trial[i].access = Access::out;
      trial[i].has_fill = false;
    }
    if (!poison_what_is_overwritten(workers, kernel.device.id, text_with(trial), job_folder,
                                    timeout_s))
      continue;
    for (const std::size_t i : outputs) buffers[i].access = Access::out;
  }
  return text_with(buffers);
}

}  // namespace clcompare
