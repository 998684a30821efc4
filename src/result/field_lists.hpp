#pragma once

#include <concepts>
#include <type_traits>

// What the lists of keys in fields.hpp are written with.

namespace clcompare {

template <typename Given, typename Struct>
concept MaybeConst = std::same_as<std::remove_const_t<Given>, Struct>;

#define FIELD(name) visitor.field(#name, object.name)
#define REQUIRED(name) visitor.required(#name, object.name)

/// A key that a file holds only if it has something to say. Reading always looks for it.
template <typename Value>
void field_if(bool is_written, auto& visitor, const char* key, Value& value) {
  if (is_written || !std::is_const_v<Value>) visitor.field(key, value);
}

}  // namespace clcompare
