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

bool holds_tables(const Node& node) {
  const auto is_table = [](const Node& one) { return one.kind == Node::Kind::table; };
  return is_table(node) && std::ranges::any_of(node.children, is_table);
}

/// TOML reads the key pose.angle as a table within a table. This gives each fill its whole name.
void append_named_fills(const Node& table, const std::string& prefix, Node& flat) {
  for (const Node& entry : table.children) {
    if (holds_tables(entry)) {
      append_named_fills(entry, prefix + entry.key + ".", flat);
    } else {
      flat.children.emplace_back(entry).key.insert(0, prefix);
    }
  }
}

/// The names by which a fill can reach a field, the closest first. For "arms[1].angle" they are
/// that, "arms.angle", "arms[1]" and "arms".
std::vector<std::string> names_that_reach(const Field& field) {
  std::vector<std::string> names;
  for (std::string name = field.name;; name.resize(name.find_last_of(".["))) {
    names.push_back(name);
    std::vector<std::string> steps = split(name, '.');
    for (std::string& step : steps) step = step.substr(0, step.find('['));
    if (!name.ends_with(']')) names.push_back(join(steps, "."));
    if (name.find_first_of(".[") == std::string::npos) return names;
  }
}

const Node* fill_of_field(const Node& fills, const Field& field) {
  for (const std::string& name : names_that_reach(field)) {
    if (const Node* fill = fills.find(name)) return fill;
  }
  return nullptr;
}

FillDefinition read_fills_of_fields(const Node& table, const StructType& type,
                                    const JobContext& context) {
  Node fills{.key = table.key, .where = table.where};
  append_named_fills(table, "", fills);
  std::vector<std::string> names;
  for (const Field& field : type.fields) {
    for (const std::string& name : names_that_reach(field)) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  fills.allow_only(names);
  FillDefinition whole{.where = table.where};
  for (const Field& field : type.fields) {
    const Node* fill = fill_of_field(fills, field);
    if (fill == nullptr) {
      const std::string key =
          field.name.find('[') == std::string::npos ? field.name : '"' + field.name + '"';
      fail_at(table.where, "the fill lacks the field \"{}\" of {}, as in {} = {{ constant = 0 }}",
              field.name, type.name, key);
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
  if (!type.struct_type) return read_plain_fill(table, context);
  if (holds_tables(table)) return read_fills_of_fields(table, *type.struct_type, context);
  FillDefinition alike = read_plain_fill(table, context);
  if (alike.kind == FillKind::file) return alike;
  return {.where = alike.where, .of_fields = {type.struct_type->fields.size(), alike}};
}

}  // namespace clcompare
