#pragma once

#include <cerrno>
#include <cstddef>
#include <type_traits>

#include "layer/state.hpp"

namespace clcompare::layer {

/// One call of the program, from entering the layer to leaving it. The time in the driver is the
/// program's, and the rest is the layer's own.
class Call {
 public:
  explicit Call(std::uint8_t function) : function_(function) {}
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Gives the call a record. It comes before `forward`, so that a call that hangs is seen.
  Record& record(Action action);

  /// Makes the program's call.
  auto forward(auto function, auto... arguments) {
    using Returned = decltype(function(arguments...));
    begin();
    if constexpr (std::is_void_v<Returned>) {
      function(arguments...);
      end(false);
    } else {
      const Returned returned = function(arguments...);
      end(std::is_pointer_v<Returned> == (returned == Returned{}));
      return returned;
    }
  }

  /// Does work of the layer's that may take long, under a record of its own.
  void own_work(const std::function<void()>& work);

 private:
  void begin();
  void end(bool has_failed);

  std::uint8_t function_;
  Record* record_ = nullptr;
  std::int64_t stamp_ns_ = now_ns();  ///< up to which the time has been accounted for
  int errno_ = errno;                 ///< as the program is to find it
};

/// The functions that the program's calls reach.
inline cl_icd_dispatch hooks;

/// Names a function's Tally, in this process and its forks.
void name_function(std::size_t function, const char* name);

template <std::size_t function, auto hook, typename Returned, typename... Arguments>
Returned CL_API_CALL enter(Arguments... arguments) {
  Call call(function);
  return hook(call, arguments...);
}

// Has `hook(call, arguments...)` answer a function, if the loader knows of that.
#define HOOK(name, ...)                                                        \
  if (driver.name != nullptr) {                                                \
    constexpr auto function = offsetof(cl_icd_dispatch, name) / sizeof(void*); \
    name_function(function, #name);                                            \
    hooks.name = enter<function, __VA_ARGS__>;                                 \
  }

template <auto entry>
constexpr auto only_tally =
    [](Call& call, auto... arguments) { return call.forward(driver.*entry, arguments...); };
#define TALLY(name) HOOK(name, only_tally<&cl_icd_dispatch::name>)

template <auto entry, Action action>
constexpr auto only_record = [](Call& call, auto... arguments) {
  call.record(action);
  return call.forward(driver.*entry, arguments...);
};
#define RECORD(name, action) HOOK(name, only_record<&cl_icd_dispatch::name, action>)

// For a hook that serves several functions, and is a template on which.
#define HOOK_EACH(name, ...) HOOK(name, __VA_ARGS__<&cl_icd_dispatch::name>)

void hook_contexts();
void hook_queues();
void hook_programs();
void hook_kernels();
void hook_memory();
void hook_launches();
void hook_copies();
void hook_device_copies();
void hook_waits();
void hook_callbacks();
void hook_the_rest();

}  // namespace clcompare::layer
