#include "trace/capture/job_text.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clcompare/draft/job_text.hpp"
#include "clcompare/job/images.hpp"
#include "clcompare/result/json.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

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

std::string buffer_table(const StagedLaunch& launch, std::size_t index,
                         const CapturedParameter& parameter, const fs::path& job_folder) {
  const layer::ArgumentNote& note = launch.arguments[index];
  const std::string& name = parameter.name;
  std::string text = fmt::format("\n[buffers.{}]\n", name);
  std::int64_t bytes = note.bytes;
  if (note.kind == layer::ArgumentKind::image) {
    text += image_keys(note, name);
  } else {
    const auto [type, element_bytes] = element_of(parameter);
    const std::int64_t count = (bytes + element_bytes - 1) / element_bytes;
    bytes = count * element_bytes;
    text += fmt::format("type = \"{}\"\ncount = {}\n", type, count);
  }
  const auto keep = [&](const char* ending, const std::string& file_name) {
    fs::copy_file(launch.file_of(index, ending), job_folder / file_name);
    fs::resize_file(job_folder / file_name, bytes);
    return file_name;
  };
  // A kernel need not write all of an output, so that starts as the program had it.
  const bool has_changed = launch.has_changed(index);
  const bool is_output = has_changed || (!parameter.is_const && !launch.has_changed_any());
  const std::string before = keep("before", name + ".bin");
  text += fmt::format("access = \"{}\"\nfill = {{ file = \"{}\" }}\n", is_output ? "inout" : "in",
                      before);
  if (!is_output) return text;
  return text + fmt::format("expect = \"{}\"\n",
                            has_changed ? keep("after", name + ".expected.bin") : before);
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

}  // namespace

std::string make_job(const StagedLaunch& launch, const CapturedKernel& kernel,
                     const std::string& description, const fs::path& job_folder) {
  if (launch.arguments.size() != kernel.parameters.size())
    throw InputError("in the copy of its source it has other parameters");
  std::string text = fmt::format(
      "# One launch, with the program's own data. Each `expect` is what the program got.\n"
      "format = 1\nname = {}\ndescription = {}\nsource = {}\n",
      toml_string(kernel.name), toml_string(description), toml_string(kernel.source.file_name));
  if (!kernel.source.options.empty())
    text += "options = " + toml_string(kernel.source.options) + "\n";
  if (!launch.has_changed_any())
    text +=
        "guesses = [\"the captured launch changed no buffer, so a kernel that does nothing would "
        "pass too\"]\n";
  text += struct_tables(kernel.structs);

  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const layer::ArgumentNote& note = launch.arguments[i];
    const bool is_memory =
        note.kind == layer::ArgumentKind::buffer || note.kind == layer::ArgumentKind::image;
    if (is_memory && note.same_as == i)
      text += buffer_table(launch, i, kernel.parameters[i], job_folder);
    arguments.push_back(is_memory ? kernel.parameters.at(note.same_as).name
                                  : value_argument(launch, i, kernel.parameters[i]));
  }
  return text + fmt::format("\n[[launch]]\nkernel = {}\nargs = {}\n{}", toml_string(kernel.name),
                            toml_list(arguments), range_keys(launch.note.ranges));
}

}  // namespace clcompare
