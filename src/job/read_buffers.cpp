#include <algorithm>

#include "job/limits.hpp"
#include "job/reading.hpp"

namespace clcompare {
namespace {

/// A name must read as a buffer in `args`, and be safe as a file name for --save-outputs.
void check_buffer_name(const Node& table) {
  const auto is_allowed = [](char letter) {
    const bool is_beyond_ascii = static_cast<unsigned char>(letter) >= 0x80;
    return is_identifier_letter(letter) || letter == '-' || is_beyond_ascii;
  };
  if (table.key.empty() || !std::ranges::all_of(table.key, is_allowed)) {
    fail_at(table.where, "the buffer name \"{}\" may hold only letters, digits, _ and -",
            printable(table.key));
  }
}

/// Takes OpenCL's own name too, such as CL_UNORM_INT8.
template <NamedEnum Enum>
Enum read_opencl_enum(Node node) {
  if (lower_case(node.text()).starts_with("cl_")) node.text_value.erase(0, 3);
  return read_enum<Enum>(node);
}

ImageFormat read_image_format(const Node& image, Scalar scalar) {
  std::vector<std::string> fitting;
  for (std::size_t i = 0; i < image_formats.size(); ++i) {
    if (image_formats.at(i).stored_as == scalar) fitting.push_back(name_of(ImageFormat(i)));
  }
  if (fitting.empty()) fail_at(image.where, "OpenCL has no images of {}", name_of(scalar));
  const Node* given = image.find("format");
  if (given == nullptr && fitting.size() == 1) return parse_enum<ImageFormat>(fitting[0], "format");
  if (given == nullptr || facts_of(read_opencl_enum<ImageFormat>(*given)).stored_as != scalar) {
    fail_at(image.where, "an image of {} needs the format {}", name_of(scalar),
            join(fitting, " or "));
  }
  return read_opencl_enum<ImageFormat>(*given);
}

ChannelOrder read_channel_order(const Node& image, int lanes) {
  const Node* given = image.find("order");
  if (given == nullptr)
    return lanes == 1 ? ChannelOrder::r : (lanes == 2 ? ChannelOrder::rg : ChannelOrder::rgba);
  const auto order = read_opencl_enum<ChannelOrder>(*given);
  if (facts_of(order).channels != lanes) {
    fail_at(given->where, "the order {} has {} channels, and the type has {}", given->text(),
            facts_of(order).channels, lanes);
  }
  return order;
}

void read_image(const Node& image, BufferDefinition& buffer) {
  image.allow_only({"size", "format", "order"});
  const TypeName& type = buffer.type;
  if (!type.scalar || type.struct_type || (type.lanes != 1 && type.lanes != 2 && type.lanes != 4))
    fail_at(image.where, "an image needs a type of 1, 2 or 4 numbers, such as float or uchar4");
  std::vector<std::string> factors;
  for (const auto& extent : image.at("size").items(3))
    factors.push_back("(" + buffer.image_size.emplace_back(extent.expression()).text + ")");
  if (factors.empty()) fail_at(image.where, "an image needs one, two or three sizes");
  buffer.count = parse_expression(join(factors, "*"), image.where);
  buffer.fixed.image = {.format = read_image_format(image, *type.scalar),
                        .order = read_channel_order(image, type.lanes)};
}

/// Puts each macro's value in the place of its name, as the compiler does in "REAL samples[COUNT]".
std::string with_macros_replaced(std::string_view field, const JobContext& context) {
  std::string text;
  while (!field.empty()) {
    const auto letters = std::ranges::find_if_not(field, is_identifier_letter) - field.begin();
    const std::string_view word = field.substr(0, std::max<std::ptrdiff_t>(letters, 1));
    const auto macro = std::ranges::find(context.defines, word, &Macro::name);
    text += macro == context.defines.end() ? word : macro->value;
    field.remove_prefix(word.size());
    if (std::ssize(text) > limits::expression_length)
      throw InputError(
          fmt::format("a field is beyond the limit of {} characters", limits::expression_length));
  }
  return text;
}

BufferDefinition read_buffer(const Node& table, const JobContext& context) {
  check_buffer_name(table);
  table.allow_only({"type", "count", "image", "access", "fill", "expect", "resident"});
  const auto* image = table.find("image");
  if (image != nullptr && table.find("count") != nullptr)
    fail_at(image->where, "an image has its size in the place of count; remove count");
  const auto& type = table.at("type");
  BufferDefinition buffer{.type = parse_type_name(type.text(), context, type.where)};
  if (image == nullptr) buffer.count = table.at("count").expression();
  auto& fixed = buffer.fixed;
  fixed.name = table.key;
  fixed.access = read_enum<Access>(table.at("access"));
  if (const auto* fill = table.find("fill")) {
    buffer.fill = read_fill(*fill, buffer.type, context);
  } else if (fixed.access == Access::in || fixed.access == Access::inout) {
    fail_at(table.where, "the {} buffer \"{}\" needs a fill, such as fill = {{ random = [0, 1] }}",
            name_of(fixed.access), fixed.name);
  }
  if (const auto* expect = table.find("expect")) {
    if (!is_read_back(fixed)) fail_at(expect->where, "only an out or inout buffer takes expect");
    fixed.expect = read_data_path(*expect, context);
    buffer.expect_where = expect->where;
  }
  if (const auto* resident = table.find("resident")) {
    fixed.resident = resident->boolean();
    if (fixed.resident && fixed.access != Access::in) {
      fail_at(resident->where, "only an in buffer can be resident");
    }
  }
  if (image != nullptr) read_image(*image, buffer);
  return buffer;
}

}  // namespace

std::vector<StructType> read_structs(const Node* table, const JobContext& context) {
  std::vector<StructType> structs;
  if (table == nullptr) return structs;
  for (const Node& entry : table->entries()) {
    require_identifier(entry.key, entry.where);
    if (parse_element_type(entry.key) || entry.key == "local" || entry.key == "sampler" ||
        entry.key == "bytes") {
      fail_at(entry.where, "the name \"{}\" is taken already; choose another", entry.key);
    }
    entry.allow_only({"fields"});
    const Node& list = entry.at("fields");
    std::vector<std::string> fields;
    for (const Node& field : list.items(limits::struct_fields)) {
      const std::string& text = field.text();
      fields.push_back(located(field.where, [&] { return with_macros_replaced(text, context); }));
    }
    structs.push_back(
        located(list.where, [&] { return lay_out_struct(entry.key, fields, structs); }));
  }
  return structs;
}

std::size_t find_buffer(const std::string& name, const std::vector<BufferDefinition>& buffers,
                        const std::string& where, std::string_view advice) {
  std::vector<std::string> names;
  for (const auto& buffer : buffers) {
    if (buffer.fixed.name == name) return names.size();
    names.push_back(buffer.fixed.name);
  }
  fail_at(where, "unknown buffer \"{}\"{}{}", printable(name), suggestion(name, names), advice);
}

std::vector<BufferDefinition> read_buffers(const Node* table, const JobContext& context) {
  std::vector<BufferDefinition> buffers;
  if (table == nullptr) return buffers;
  for (const auto& entry : table->entries()) buffers.push_back(read_buffer(entry, context));
  return buffers;
}

TypeName parse_type_name(std::string_view text, const JobContext& context,
                         const std::string& where) {
  const auto macro = std::ranges::find(context.defines, text, &Macro::name);
  const std::string name(macro == context.defines.end() ? text : macro->value);
  const auto record = std::ranges::find(context.structs, name, &StructType::name);
  if (record != context.structs.end())
    return {Scalar::u8, 1, std::make_shared<const StructType>(*record)};
  constexpr std::string_view real = "real";
  const bool is_real = name.starts_with(real);
  if (const auto type = parse_element_type(is_real ? "float" + name.substr(real.size()) : name)) {
    if (!is_real) return {type->scalar, type->lanes};
    if (context.has_real) return {std::nullopt, type->lanes};
    fail_at(where, "the type {} needs precision = [\"f32\", \"f64\"] at the top of the job", name);
  }
  const auto scalars = spellings(Scalar{});
  std::vector<std::string> names(scalars.begin(), scalars.end());
  for (const StructType& other : context.structs) names.push_back(other.name);
  fail_at(where, "unknown type \"{}\"{}", printable(name), suggestion(name, names));
}

}  // namespace clcompare
