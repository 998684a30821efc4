#include "programs/saved_readbacks.hpp"

#include <algorithm>
#include <fstream>

#include "clcompare/core/text.hpp"
#include "clcompare/measure/failure.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

std::string text_or_nothing(const fs::path& file) {
  std::error_code ignored;
  return fs::exists(file, ignored) ? read_text_file(file, 256 * mebi) : "";
}

std::shared_ptr<const SavingProcess> process_beside(const fs::path& notes) {
  auto process = std::make_shared<SavingProcess>();
  process->data = fs::path(notes).replace_extension("data");
  for (std::size_t kernel = 0;; ++kernel) {
    const fs::path folder = fs::path(notes).replace_extension(std::to_string(kernel));
    if (!fs::exists(folder)) return process;
    process->kernel_folders.push_back(folder);
    process->kernel_names.push_back(text_or_nothing(folder / "name"));
  }
}

bool is_float_parameter(const Parameter& parameter) {
  const auto type = parse_element_type(parameter.type.value_or(""));
  return type && is_floating(type->scalar);
}

void set_type_of_pixels(const SavedReadback& readback, OutputType& type) {
  const auto* format =
      std::ranges::find(image_formats, readback.channel_type, &ImageFormatFacts::code);
  const auto* order =
      std::ranges::find(channel_orders, readback.channel_order, &ChannelOrderFacts::code);
  if (format == image_formats.end() || order == channel_orders.end()) return;
  type.element = {format->stored_as, order->channels};
  type.is_normalized = is_normalized(ImageFormat(format - image_formats.begin()));
  type.may_be_counts = false;
}

void set_type_of_parameter(const KernelReading& reading, std::size_t argument, OutputType& type) {
  const Parameter& parameter = reading.signature.parameters.at(argument);
  type.element = parse_element_type(parameter.type.value_or(""));
  if (argument >= reading.uses.size()) return;
  const ParameterUse& use = reading.uses[argument];
  type.may_be_counts = use.is_read || !use.is_written || reading.uses_atomics;
  if (type.element) return;
  std::vector<StructType> structs;
  for (const StructDeclaration& declared : use.structs)
    structs.push_back(lay_out_struct(declared.name, declared.fields, structs));
  if (!structs.empty() && structs.back().size_bytes == parameter.size_bytes)
    type.struct_type = structs.back();
}

}  // namespace

std::vector<SavedReadback> read_saved_readbacks(const fs::path& folder) {
  std::vector<fs::path> paths(fs::directory_iterator(folder), {});
  std::ranges::sort(paths);
  std::vector<SavedReadback> readbacks;
  for (const fs::path& path : paths) {
    if (path.extension() != ".readbacks") continue;
    const auto process = process_beside(path);
    std::ifstream file(path, std::ios::binary);
    for (layer::ReadbackNote note{}; file.read(reinterpret_cast<char*>(&note), sizeof note);) {
      if (note.kernel >= process->kernel_names.size())
        throw InputError("the disk has no room for what the program reads back; set TMPDIR");
      readbacks.push_back({note, process});
    }
  }
  return readbacks;
}

std::vector<KernelReading> OutputTypes::read_source(const Program& program,
                                                    const std::string& device) {
  std::vector<KernelReading> readings;
  if (program.source.empty()) return readings;
  try {
    return workers_.read_kernels(program);
  } catch (const CaseFailure&) {
    readings.clear();  // A driver still knows the parameters.
  }
  const auto is_it = [&](const FoundDevice& found) { return found.device.id == device; };
  if (std::ranges::none_of(workers_.discover().devices, is_it)) return readings;
  try {
    for (const Signature& signature : workers_.signatures(device, program)) {
      readings.push_back(
          {.signature = signature,
           .uses_floats = std::ranges::any_of(signature.parameters, is_float_parameter)});
    }
  } catch (const CaseFailure&) {
    readings.clear();
  }
  return readings;
}

const KernelReading* OutputTypes::reading_of(const SavingProcess& process, std::size_t kernel,
                                             const std::string& device) {
  const fs::path& folder = process.kernel_folders.at(kernel);
  const auto [known, is_new] = by_folder_.try_emplace(folder);
  if (!is_new) return known->second;
  const Program program{.file_name = "source.cl",
                        .source = text_or_nothing(folder / "source"),
                        .folder = text_or_nothing(folder / "folder"),
                        .options = text_or_nothing(folder / "options")};
  const std::string key = fingerprint(program.source) + program.options;
  if (!by_source_.contains(key)) by_source_[key] = read_source(program, device);
  for (const KernelReading& reading : by_source_[key]) {
    if (reading.signature.kernel == process.kernel_names[kernel]) known->second = &reading;
  }
  return known->second;
}

OutputType OutputTypes::type_of(const SavedReadback& readback, const std::string& device) {
  const SavingProcess& process = *readback.process;
  OutputType type;
  const KernelReading* last = reading_of(process, readback.kernel, device);
  if (last != nullptr && readback.argument < last->signature.parameters.size()) {
    type.parameter = last->signature.parameters[readback.argument].name;
    if (readback.channel_type == 0) set_type_of_parameter(*last, readback.argument, type);
  }
  if (readback.channel_type != 0) set_type_of_pixels(readback, type);
  if (type.element && is_floating(type.element->scalar)) return type;
  type.is_from_floats = last != nullptr && last->uses_floats;
  for (std::size_t kernel = 0; kernel < process.kernel_names.size() && !type.is_from_floats;
       ++kernel) {
    if (((readback.ancestors >> std::min<std::size_t>(kernel, layer::last_kernel_bit)) & 1U) == 0)
      continue;
    const KernelReading* ancestor = reading_of(process, kernel, device);
    type.is_from_floats = ancestor != nullptr && ancestor->uses_floats;
  }
  return type;
}

}  // namespace clcompare
