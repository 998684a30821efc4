#pragma once

#include <cerrno>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "layer/failures.hpp"
#include "layer/loaders.hpp"
#include "layer/state.hpp"

namespace clcompare::layer {

/// What a thread has spent since its last record.
struct ThreadTimes {
  std::uint8_t number = 0;
  std::int64_t tallied_ns = 0;
  std::int64_t own_ns = 0;
};

/// The calls that a timed one still stands for, and what each is taken to cost their thread.
struct UntimedCalls {
  unsigned left = 0;
  std::int64_t driver_ns = 0;
  std::int64_t own_ns = 0;
  ThreadTimes* thread = nullptr;
};

inline void add_to(std::int64_t& total, std::int64_t amount) {
  __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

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
    cl_int error = CL_SUCCESS;
    begin();
    if constexpr (std::is_void_v<Returned>) {
      function(arguments...);
      end(false);
    } else if constexpr (std::is_pointer_v<Returned>) {
      const Returned made = call_with_error(error, function, arguments...);
      end(error != CL_SUCCESS);
      if (error != CL_SUCCESS) fail(error, subject_of(arguments..., made));
      return made;
    } else {
      error = function(arguments...);
      end(error != CL_SUCCESS);
      if (error != CL_SUCCESS) fail(error, subject_of(arguments...));
      return error;
    }
  }

  /// Makes the call of a function whose types are unknown, and so whether it fails.
  std::uintptr_t forward_unknown(const std::function<std::uintptr_t()>& function);

  /// Comes last in the hook of a function that takes less time than to read the clock does. If
  /// this call was that quick, it stands for the thread's next few, which may then go untimed.
  UntimedCalls stand_for_next_calls() const;

  /// Ends a record that stands for work of the layer's.
  void end_own_record();

  /// Does work of the layer's that may take long, under a record of its own.
  void own_work(const std::function<void()>& work);

 private:
  void begin();
  void end(bool has_failed);
  void fail(cl_int error, const FailureSubject& subject) const;

  std::uint8_t function_;
  Record* record_ = nullptr;
  std::int64_t stamp_ns_ = now_ns();  ///< up to which the time has been accounted for
  std::int64_t driver_ns_ = 0;
  int errno_ = errno;  ///< as the program is to find it
};

/// The record of a call that makes or releases memory, with the page faults so far.
Record& record_allocation(Call& call, Action action);

inline constexpr cl_uint table_entries = sizeof(cl_icd_dispatch) / sizeof(void*);
inline constexpr std::size_t most_functions = std::tuple_size_v<decltype(Header::tallies)>;

/// The table that is being filled for a loader, with the functions that its calls are to reach.
inline struct {
  std::size_t loader;
  cl_icd_dispatch* table;
} new_hooks;

/// Names a function's Tally, in this process and its forks.
void name_function(std::size_t function, const char* name);

/// Whether a function of the dispatch table has this name.
bool is_hooked(std::string_view name);

template <std::size_t function, auto hook, typename Returned, typename... Arguments>
[[gnu::noinline]] Returned answer(Arguments... arguments) {
  Call call(function);
  return hook(call, arguments...);
}

template <std::size_t loader, auto answer_call, typename Returned, typename... Arguments>
Returned CL_API_CALL enter(Arguments... arguments) {
  use_loader(loader);
  return answer_call(arguments...);
}

template <std::size_t function, auto hook, typename Returned, typename... Arguments>
void install(Returned(CL_API_CALL*& entry)(Arguments...)) {
  constexpr auto answer_call = answer<function, hook, Returned, Arguments...>;
  entry = []<std::size_t... loaders>(std::index_sequence<loaders...>) {
    return std::array{&enter<loaders, answer_call, Returned, Arguments...>...};
  }
  (std::make_index_sequence<most_loaders>())[new_hooks.loader];
}

// Has `hook(call, arguments...)` answer a function, if the loader knows of that.
#define HOOK(name, ...)                                                        \
  if (driver.name != nullptr) {                                                \
    constexpr auto function = offsetof(cl_icd_dispatch, name) / sizeof(void*); \
    name_function(function, #name);                                            \
    install<function, __VA_ARGS__>(new_hooks.table->name);                     \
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

// For a hook that serves extensions too, and so takes the function to call after `call`.
template <auto entry, auto hook>
constexpr auto with_function =
    [](Call& call, auto... arguments) { return hook(call, driver.*entry, arguments...); };
#define HOOK_WITH_FUNCTION(name, ...) HOOK(name, with_function<&cl_icd_dispatch::name, __VA_ARGS__>)

void hook_contexts();
void hook_queues();
void hook_programs();
void hook_kernels();
void hook_arguments();
void hook_memory();
void hook_shared_memory();
void hook_launches();
void hook_command_buffers();
void hook_copies();
void hook_device_copies();
void hook_waits();
void hook_callbacks();
void hook_extensions();
void hook_the_rest();

}  // namespace clcompare::layer
