#pragma once

#include <bit>

#include "layer/call.hpp"

// A program asks the driver for the functions of extensions, and then calls them with no loader
// between. So the layer gives it functions of its own in their place.

namespace clcompare::layer {

/// A call's arguments. Those of OpenCL are all integers or pointers, which each take one register
/// or word of the stack. So one type of function can take them all, and pass them on.
using Words = std::array<std::uintptr_t, 16>;
using ExtensionHook = std::uintptr_t (*)(Call& call, void* function, const Words& words);

void add_extension(const char* name, ExtensionHook hook);

template <typename Value>
Value from_word(std::uintptr_t word) {
  if constexpr (std::is_pointer_v<Value>) {
    return std::bit_cast<Value>(word);
  } else {
    return static_cast<Value>(word);
  }
}

template <auto hook, typename Returned, typename... Arguments>
ExtensionHook on_words(Returned(CL_API_CALL* /*type*/)(Arguments...)) {
  return [](Call& call, void* function, const Words& words) {
    const Returned returned = [&]<std::size_t... places>(std::index_sequence<places...>) {
      return hook(call, reinterpret_cast<Returned(CL_API_CALL*)(Arguments...)>(function),
                  from_word<Arguments>(words[places])...);
    }
    (std::index_sequence_for<Arguments...>());
    if constexpr (std::is_pointer_v<Returned>) {
      return reinterpret_cast<std::uintptr_t>(returned);
    } else {
      return static_cast<std::uintptr_t>(returned);
    }
  };
}

// Has `hook(call, function, arguments...)` answer the function of an extension.
#define HOOK_EXTENSION(name, ...) add_extension(#name, on_words<__VA_ARGS__>(name##_fn{}))

}  // namespace clcompare::layer
