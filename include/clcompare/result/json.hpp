#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "clcompare/result/result.hpp"

// This header is slow to compile. Include it only where JSON is built or taken apart.

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(nlohmann::json& json, const std::optional<Value>& value) {
    json = value ? nlohmann::json(*value) : nlohmann::json();
  }
  static void from_json(const nlohmann::json& json, std::optional<Value>& value) {
    value = json.is_null() ? std::nullopt : std::optional<Value>(json.get<Value>());
  }
};

template <clcompare::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum, void> {
  static void to_json(nlohmann::json& json, Enum value) { json = clcompare::name_of(value); }
  static void from_json(const nlohmann::json& json, Enum& value) {
    value = clcompare::parse_enum<Enum>(json.get<std::string>(), "value");
  }
};

namespace clcompare {

using Json = nlohmann::json;

/// JSON text, with bytes that are not UTF-8 replaced: drivers' strings can hold any.
template <typename AnyJson = Json>
std::string dump(const std::type_identity_t<AnyJson>& json, int indent = -1) {
  return json.dump(indent, ' ', false, AnyJson::error_handler_t::replace);
}

// Reading throws an InputError that names the key at fault, such as `cases[3].kernel.median_s`.
void to_json(Json& json, const Device& device);
void from_json(const Json& json, Device& device);
void to_json(Json& json, const Case& measured);
void from_json(const Json& json, Case& measured);
void to_json(Json& json, const Inspection& inspection);
void from_json(const Json& json, Inspection& inspection);
void to_json(Json& json, const CaseKey& key);
void from_json(const Json& json, Result& result);

}  // namespace clcompare
