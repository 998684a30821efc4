#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "clcompare/job/toml_text.hpp"
#include "draft/sketch.hpp"

namespace clcompare {
namespace {

// An array that is not measured yet gets this much room, of which a trial touches little.
constexpr std::int64_t roomy_bytes = 2 * gibi;
constexpr std::int64_t roomy_elements = 64 * mebi;
constexpr std::int64_t roomy_local_bytes = 256 * kibi;

class SketchWriter {
 public:
  SketchWriter(const Sketch& sketch, const Program& program) : sketch_(sketch), program_(program) {}

  std::string text() const {
    const std::string stem = std::filesystem::path(program_.file_name).stem();
    std::string text = "# Drafted by clcompare init, from the kernel's code";
    text += sketch_.is_tried ? " and from trial runs in a simulator.\n" : ". It was not tried.\n";
    for (const std::string& problem : sketch_.problems) text += "# " + printable(problem) + "\n";
    text += "format = 1\n" + toml_line("name = " + toml_string(stem)) +
            toml_line("source = " + sources());
    if (!program_.options.empty()) text += toml_line("options = " + toml_string(program_.options));
    text += guess_list() + size_table() + name_tables() + struct_tables(structs());
    for (const SketchArray& array : sketch_.arrays) text += buffer_table(array);
    for (const SketchLaunch& launch : sketch_.launches) text += launch_table(launch);
    return text + native_table(stem);
  }

 private:
  std::string sources() const {
    if (program_.earlier_parts.empty()) return toml_string(program_.file_name);
    std::vector<std::string> names;
    for (const SourcePart& part : program_.earlier_parts) names.push_back(part.name);
    names.push_back(program_.file_name);
    return toml_list(names);
  }

  std::string guess_list() const {
    std::string items;
    for (const std::string& guess : guesses_of(sketch_)) items += "  " + toml_string(guess) + ",\n";
    if (items.empty()) return "";
    return "\n# Every report repeats these. Check each one below, and then delete it here.\n"
           "guesses = [\n" +
           items + "]\n";
  }

  std::string size_table() const {
    const auto setting = [](const char* key, std::int64_t n) {
      const std::string text = format_size(n);
      return fmt::format("{} = {}", key, text == std::to_string(n) ? text : toml_string(text));
    };
    std::string text = "\n" + toml_line("[size]", "n, which --size sets") +
                       toml_line(setting("default", sketch_.default_size), "the top of the sweep") +
                       toml_line(setting("sweep_from", sketch_.sweep_from), "its bottom");
    if (sketch_.min)
      text += toml_line(setting("min", *sketch_.min), "a smaller one overruns or races");
    if (sketch_.max)
      text += toml_line(setting("max", *sketch_.max), "a larger one overruns or races");
    if (sketch_.multiple_of > 1) text += toml_line(setting("multiple_of", sketch_.multiple_of));
    return text;
  }

  /// A guessed integer gets a name of its own, so that it can be changed in one place.
  std::string text_of_number(std::size_t index) const {
    const SketchNumber& number = sketch_.numbers[index];
    if (!number.is_guess || is_floating(number.scalar)) return number.value;
    std::string name = number.name;
    std::ranges::replace_if(
        name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
    const bool is_taken =
        name == "n" || std::ranges::count(sketch_.numbers, number.name, &SketchNumber::name) > 1 ||
        std::ranges::count(program_.macros, name, &std::pair<std::string, std::string>::first) > 0;
    return is_taken ? fmt::format("{}_{}", name, index + 1) : name;
  }

  /// A square group's side gets a name, so that --local moves all that depends on it.
  std::string side_of(const SketchLaunch& launch, std::size_t axis) const {
    const auto& group = launch.group;
    if (!has_chosen_group(launch) || std::ranges::count(group, group[0]) < std::ssize(group))
      return std::to_string(group[axis]);
    const auto place = &launch - sketch_.launches.data();
    return fmt::format("WORK_GROUP_{}D{}", group.size(),
                       place == 0 ? "" : fmt::format("_{}", place + 1));
  }

  std::string items_of(const SketchLaunch& launch) const {
    std::vector<std::string> sides;
    for (std::size_t axis = 0; axis < launch.group.size(); ++axis)
      sides.push_back(side_of(launch, axis));
    return join(sides, "*");
  }

  std::string name_tables() const {
    std::string params;
    for (std::size_t i = 0; i < sketch_.numbers.size(); ++i) {
      const std::string& value = sketch_.numbers[i].value;
      if (text_of_number(i) == value) continue;
      params += toml_line(text_of_number(i) + " = " +
                          (value.ends_with('n') ? toml_string(value) : value));
    }
    std::string defines;
    for (const auto& [name, value] : program_.macros)
      defines += toml_line(name + " = " + toml_string(value));
    std::string tuned;
    for (const SketchLaunch& launch : sketch_.launches) {
      if (has_chosen_group(launch) && side_of(launch, 0) != std::to_string(launch.group[0]))
        tuned += toml_line(fmt::format("{} = [{}]", side_of(launch, 0), launch.group[0]),
                           "list more, unless an output's count follows it");
    }
    const auto table = [](const char* name, const std::string& lines) {
      return lines.empty() ? "" : fmt::format("\n[{}]\n{}", name, lines);
    };
    return table("params", params) + table("defines", defines) + table("tune", tuned);
  }

  std::vector<StructDeclaration> structs() const {
    std::vector<StructDeclaration> all;
    for (const SketchLaunch& launch : sketch_.launches) {
      for (const ParameterUse& use : launch.kernel.uses) {
        if (layout_of(use.structs)) std::ranges::copy(use.structs, std::back_inserter(all));
      }
    }
    return all;
  }

  std::string text_of_fills(const SketchArray& array) const {
    std::vector<std::string> fills;
    for (const SketchFill& fill : array.fills) {
      fills.push_back(fill.number
                          ? "{ constant = " + toml_string(text_of_number(*fill.number)) + " }"
                          : fill.text);
    }
    if (std::ranges::count(fills, fills[0]) == std::ssize(fills))
      return "fill = " + fills[0] + "\n";
    std::string lines;
    for (std::size_t i = 0; i < fills.size(); ++i) {
      const std::string& name = array.layout->fields[i].name;
      const bool is_nested = name.find('.') != std::string::npos;
      lines += fmt::format("fill.{} = {}\n", is_nested ? toml_string(name) : name, fills[i]);
    }
    return lines;
  }

  std::string text_of_count(const SketchArray& array) const {
    if (!array.count)
      return std::to_string(std::min(roomy_elements, roomy_bytes / unit_bytes(array)));
    std::map<std::int64_t, std::string> names;
    const SketchLaunch& first = sketch_.launches.front();
    if (has_chosen_group(first)) {
      names[items_in(first.group)] = items_of(first);
      names[first.group[0]] = side_of(first, 0);
    }
    return expression_of(*array.count, names);
  }

  std::string buffer_table(const SketchArray& array) const {
    const Parameter& parameter = array.parameter;
    if (parameter.kind == ParameterKind::local) return "";
    const bool is_image = parameter.kind == ParameterKind::image;
    std::string type = array.layout ? array.layout->name : parameter.type.value_or("uchar");
    if (is_image) type = array.use.pixel_type == "int" ? "char4" : "uchar4";
    const bool is_bytes = !is_image && !array.layout && !parameter.type && unit_bytes(array) > 1;
    std::string text = fmt::format("\n[buffers.{}]\n", array.name);
    text += toml_line("type = " + toml_string(type),
                      is_image || type == parameter.declared_type ? "" : parameter.declared_type);
    if (is_image) {
      text += fmt::format("image = {{ size = {}, format = \"{}\" }}\n",
                          toml_list(std::vector<std::string>(image_dimensions(parameter), "n")),
                          pixel_settings(array));
    } else {
      const std::string count = text_of_count(array);
      text += toml_line(
          "count = " +
          toml_string(is_bytes ? fmt::format("{}*({})", unit_bytes(array), count) : count));
    }
    if (array.is_all_written) return text + "access = \"out\"\n";
    text += array.use.is_written ? "access = \"inout\"\n" : "access = \"in\"\n";
    return text + (is_image ? "fill = { random = [0, 128] }\n" : text_of_fills(array));
  }

  /// In elements for each work-item, and a few more, if that is how it was measured.
  std::string local_bytes(const SketchArray& array, const SketchLaunch& launch) const {
    if (!array.count) return std::to_string(roomy_local_bytes);
    const auto items = items_in(launch.group);
    const auto elements = std::llround(value_at(*array.count, 1));
    if (launch.group.empty() || power_of(*array.count) > 0 || elements < items)
      return fmt::format("{}*({})", unit_bytes(array), expression_of(*array.count));
    const std::string shares =
        (elements < 2 * items ? "" : fmt::format("{}*", elements / items)) + items_of(launch);
    return elements % items == 0
               ? fmt::format("{}*{}", unit_bytes(array), shares)
               : fmt::format("{}*({} + {})", unit_bytes(array), shares, elements % items);
  }

  std::vector<std::string> arguments_of(const SketchLaunch& launch) const {
    std::vector<std::string> texts;
    for (const auto& [index, type, numbers] : launch.arguments) {
      std::vector<std::string> values;
      values.reserve(numbers.size());
      for (const std::size_t number : numbers) values.push_back(text_of_number(number));
      if (!index) {
        texts.push_back(values.empty() ? type : type + "(" + join(values) + ")");
      } else if (const SketchArray& array = sketch_.arrays[*index];
                 array.parameter.kind == ParameterKind::local) {
        texts.push_back("local(" + local_bytes(array, launch) + ")");
      } else {
        texts.push_back(array.name);
      }
    }
    return texts;
  }

  std::string launch_table(const SketchLaunch& launch) const {
    const auto& powers = launch.kernel.range_powers;
    std::vector<std::string> global;
    std::vector<std::string> local;
    for (std::size_t axis = 0; axis < powers.size(); ++axis) {
      if (!launch.group.empty()) local.push_back(side_of(launch, axis));
      // A rounded range lets the driver choose a good work-group at any n.
      const std::string step = !local.empty() ? local.back() : (powers.size() == 1 ? "256" : "16");
      const std::string extent = expression_of(power_of_n(powers[axis]));
      if (powers[axis] == 0) {
        global.push_back(local.empty() ? "1" : step);
      } else {
        global.push_back(launch.rounds_range_up ? fmt::format("round_up({}, {})", extent, step)
                                                : extent);
      }
    }
    std::vector<std::string> names;
    for (const Parameter& parameter : launch.kernel.signature.parameters)
      names.push_back(parameter.name);
    std::string text = "\n[[launch]]\n" +
                       toml_line("kernel = " + toml_string(launch.kernel.signature.kernel)) +
                       "# For (" + join(names) + ").\nargs = " + toml_list(arguments_of(launch)) +
                       "\nglobal = " + range_text(global) + "\n";
    if (!local.empty()) text += "local = " + range_text(local) + "\n";
    if (launch.offset > 0)
      text += "offset = " + range_text({powers.size(), std::to_string(launch.offset)}) + "\n";
    return text;
  }

  static std::string range_text(std::vector<std::string> extents) {
    for (std::string& extent : extents) {
      if (extent.find_first_not_of("0123456789") != std::string::npos) extent = toml_string(extent);
    }
    return "[" + join(extents) + "]";
  }

  std::string native_table(const std::string& stem) const {
    const SketchLaunch& first = sketch_.launches.front();
    auto arguments = arguments_of(first);
    std::erase_if(arguments, [](const std::string& text) {
      return text.starts_with("local(") || text.starts_with("sampler(");
    });
    return fmt::format(
        "\n# Your own C or C++ function, as the CPU baseline and to verify the results:\n"
        "# [native]\n# source = {}\n# function = {}\n# args = {}\n",
        toml_string(stem + ".c"), toml_string(first.kernel.signature.kernel), toml_list(arguments));
  }

  const Sketch& sketch_;
  const Program& program_;
};

}  // namespace

std::string job_text_of(const Sketch& sketch, const Program& program) {
  return SketchWriter(sketch, program).text();
}

}  // namespace clcompare
