#pragma once

#include "layer/call.hpp"

// A wrapper stands before a function's hook, in the runs that ask for it. Other runs pay nothing.

namespace clcompare::layer {

template <std::size_t function, auto wrapper, typename Returned, typename... Arguments>
struct Wrapping {
  static inline std::array<Returned(CL_API_CALL*)(Arguments...), most_loaders> hooks;

  [[gnu::noinline]] static Returned answer(std::size_t loader, Arguments... arguments) {
    use_loader(loader);
    return wrapper(hooks[loader], arguments...);
  }

  template <std::size_t loader>
  static Returned CL_API_CALL enter(Arguments... arguments) {
    return answer(loader, arguments...);
  }
};

template <std::size_t function, auto wrapper, typename Returned, typename... Arguments>
void wrap(Returned(CL_API_CALL*& entry)(Arguments...)) {
  using Entries = Wrapping<function, wrapper, Returned, Arguments...>;
  Entries::hooks[new_hooks.loader] = entry;
  entry = []<std::size_t... loaders>(std::index_sequence<loaders...>) {
    return std::array{&Entries::template enter<loaders>...};
  }
  (std::make_index_sequence<most_loaders>())[new_hooks.loader];
}

// Has `wrapper(hook, arguments...)` answer a function, if the loader knows of that.
#define WRAP(name, ...)       \
  if (driver.name != nullptr) \
    wrap<offsetof(cl_icd_dispatch, name), __VA_ARGS__>(new_hooks.table->name);

/// These come after all hooks.
void wrap_readbacks();
void wrap_replacements();

}  // namespace clcompare::layer
