#include <algorithm>

#include "job/data_file.hpp"
#include "job/reading.hpp"

namespace clcompare {
namespace {

FillDefinition read_plain_fill(const Node& table, const JobContext& context) {
  if (table.kind != Node::Kind::table || table.children.size() != 1) {
    fail_at(table.where,
            "fill must be one of {{ random = [0, 1] }}, {{ constant = 1 }}, {{ ramp = [0, 1] }} or "
            "{{ file = \"data.npy\" }}");
  }
  const auto kinds = spellings(FillKind{});
  table.allow_only({kinds.begin(), kinds.end()});
  const auto& value = table.children.front();
  FillDefinition fill{.kind = parse_enum<FillKind>(value.key, "fill"), .where = value.where};
  if (fill.kind == FillKind::constant) {
    fill.first = read_number(value);
  } else if (fill.kind == FillKind::file) {
    fill.file = read_data_path(value, context);
  } else if (fill.kind == FillKind::unit_vector) {
    if (!value.boolean()) fail_at(value.where, "unit_vector can only be true");
  } else {
    if (value.kind != Node::Kind::list || value.children.size() != 2) {
      fail_at(value.where, "{} takes two values: {}", value.key,
              fill.kind == FillKind::ramp ? "[start, step]" : "[lowest, end]");
    }
    fill.first = read_number(value.children[0]);
    fill.second = read_number(value.children[1]);
  }
  return fill;
}

/// A field of a nested struct takes the fill of its own name, else that of the struct around it.
const Node* fill_of_field(const Node& table, const Field& field) {
  for (std::string name = field.name;; name.resize(name.find_last_of(".["))) {
    if (const Node* fill = table.find(name)) return fill;
    if (name.find_first_of(".[") == std::string::npos) return nullptr;
  }
}

FillDefinition read_fills_of_fields(const Node& table, const StructType& type,
                                    const JobContext& context) {
  std::vector<std::string> names;
  for (const Field& field : type.fields) {
    for (std::size_t end = 0; end != std::string::npos;) {
      end = field.name.find_first_of(".[", end + 1);
      names.push_back(field.name.substr(0, end));
    }
  }
  table.allow_only(names);
  FillDefinition whole{.where = table.where};
  for (const Field& field : type.fields) {
    const Node* fill = fill_of_field(table, field);
    if (fill == nullptr) {
      fail_at(table.where, "the fill lacks the field \"{}\" of {}, as in {} = {{ constant = 0 }}",
              field.name, type.name, field.name.substr(0, field.name.find_first_of(".[")));
    }
    if (whole.of_fields.emplace_back(read_plain_fill(*fill, context)).kind == FillKind::file)
      fail_at(fill->where, "a file fills whole structs, and not one field");
  }
  return whole;
}

}  // namespace

Number read_number(const Node& node) {
  if (node.kind == Node::Kind::text) return parse_number(node.text(), node.where);
  if (node.kind == Node::Kind::integer) return static_cast<long double>(node.integer());
  return static_cast<long double>(node.decimal());
}

std::filesystem::path read_data_path(const Node& node, const JobContext& context) {
  auto path = context.folder.path / node.text();
  located(node.where, [&] { return data_file_bytes(path); });
  return path;
}

FillDefinition read_fill(const Node& table, const TypeName& type, const JobContext& context) {
  const auto is_table = [](const Node& node) { return node.kind == Node::Kind::table; };
  if (!type.struct_type) return read_plain_fill(table, context);
  if (is_table(table) && std::ranges::any_of(table.children, is_table))
    return read_fills_of_fields(table, *type.struct_type, context);
  const FillDefinition alike = read_plain_fill(table, context);
  if (alike.kind == FillKind::file) return alike;
  return {.where = alike.where, .of_fields = {type.struct_type->fields.size(), alike}};
}

}  // namespace clcompare
