#include "layer/extensions.hpp"

#include "layer/contents.hpp"

namespace clcompare::layer {
namespace {

/// One driver's function, in whose place the program has been given one of the layer's.
struct Extension {
  std::string name;
  void* function = nullptr;
  ExtensionHook hook = nullptr;
};

constexpr std::size_t most_extensions = most_functions - table_entries;

struct Extensions {
  std::mutex mutex;
  std::map<std::string, ExtensionHook> hooks;
  std::array<Extension, most_extensions> given;
};

/// It is never destroyed, and a forked child keeps it.
Extensions& extensions() {
  static auto* const all = new Extensions;
  return *all;
}

template <std::size_t>
using Word = std::uintptr_t;

template <typename = std::make_index_sequence<std::tuple_size_v<Words>>>
struct AnyFunction;

template <std::size_t... places>
struct AnyFunction<std::index_sequence<places...>> {
  using Pointer = std::uintptr_t (*)(Word<places>...);

  static std::uintptr_t call(void* function, const Words& words) {
    return reinterpret_cast<Pointer>(function)(words[places]...);
  }

  [[gnu::noinline]] static std::uintptr_t answer(std::size_t number, const Words& words) {
    // A new thread may come here first, and any loader reaches the driver of an object.
    if (driver.clGetEventInfo == nullptr) use_open_loader();
    const Extension& extension = extensions().given[number];
    Call call(table_entries + number);
    return extension.hook(call, extension.function, words);
  }

  template <std::size_t number>
  static std::uintptr_t enter(Word<places>... words) {
    return answer(number, {words...});
  }
};

void* entry_of(std::size_t number) {
  static constexpr auto entries = []<std::size_t... numbers>(std::index_sequence<numbers...>) {
    return std::array{&AnyFunction<>::enter<numbers>...};
  }
  (std::make_index_sequence<most_extensions>());
  return reinterpret_cast<void*>(entries[number]);
}

std::uintptr_t enqueue_unknown(Call& call, void* function, const Words& words) {
  state().has_unknown_commands = true;
  state().learns_of_ends_first = true;
  forget_all_contents();
  call.record(Action::unknown_command);
  return call.forward_unknown([&] { return AnyFunction<>::call(function, words); });
}

/// What the program gets for a function. Those that give a device no work are left as they are.
void* stand_in_for(const char* name, void* function) {
  if (function == nullptr || is_hooked(name)) return function;
  Extensions& all = extensions();
  const std::lock_guard lock(all.mutex);
  const auto known = all.hooks.find(name);
  if (known == all.hooks.end() && !std::string_view(name).starts_with("clEnqueue")) return function;
  for (std::size_t number = 0; number < most_extensions; ++number) {
    Extension& extension = all.given[number];
    if (extension.function == nullptr) {
      extension = {name, function, known == all.hooks.end() ? enqueue_unknown : known->second};
      name_function(table_entries + number, extension.name.c_str());
    }
    if (extension.function == function && extension.name == name) return entry_of(number);
  }
  state().log.header().misses_calls = true;
  return function;
}

void* find_function(Call& call, const char* name) {
  return stand_in_for(name, call.forward(driver.clGetExtensionFunctionAddress, name));
}

void* find_function_of(Call& call, cl_platform_id platform, const char* name) {
  return stand_in_for(
      name, call.forward(driver.clGetExtensionFunctionAddressForPlatform, platform, name));
}

}  // namespace

void add_extension(const char* name, ExtensionHook hook) {
  const std::lock_guard lock(extensions().mutex);
  extensions().hooks[name] = hook;
}

void hook_extensions() {
  HOOK(clGetExtensionFunctionAddress, find_function);
  HOOK(clGetExtensionFunctionAddressForPlatform, find_function_of);
}

}  // namespace clcompare::layer
