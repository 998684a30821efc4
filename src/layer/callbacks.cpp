#include "layer/callbacks.hpp"

#include <atomic>

#include "layer/call.hpp"

namespace clcompare::layer {
namespace {

thread_local int callbacks_of_this_thread = 0;
std::atomic<int> running_callbacks = 0;

/// A callback of the program, whose last argument is `data`.
template <typename... Arguments>
struct Callback {
  void(CL_CALLBACK* function)(Arguments..., void*);
  void* data;

  static void CL_CALLBACK run(Arguments... arguments, void* self) {
    const Callback callback = *static_cast<Callback*>(self);
    ++callbacks_of_this_thread;
    ++running_callbacks;
    callback.function(arguments..., callback.data);
    --running_callbacks;
    --callbacks_of_this_thread;
  }

  static void CL_CALLBACK run_once(Arguments... arguments, void* self) {
    const std::unique_ptr<Callback> owned(static_cast<Callback*>(self));
    run(arguments..., self);
  }
};

/// `set` makes the program's call, with the function and the data that it is given.
template <typename... Arguments>
cl_int set_callback(const Callback<Arguments...>& callback, auto set) {
  if (callback.function == nullptr) return set(callback.function, callback.data);
  auto* const copy = new Callback<Arguments...>(callback);
  const cl_int code = set(Callback<Arguments...>::run_once, copy);
  if (code != CL_SUCCESS) delete copy;
  return code;
}

constexpr auto set_event_callback = [](Call& call, cl_event event, cl_int status, auto function,
                                       void* data) {
  state().learns_of_ends_first = true;
  return set_callback(Callback<cl_event, cl_int>{function, data}, [&](auto... given) {
    return call.forward(driver.clSetEventCallback, event, status, given...);
  });
};

template <auto entry>
constexpr auto set_destructor_callback = [](Call& call, auto object, auto function, void* data) {
  return set_callback(Callback<decltype(object)>{function, data},
                      [&](auto... given) { return call.forward(driver.*entry, object, given...); });
};

}  // namespace

bool is_in_callback() { return callbacks_of_this_thread > 0; }

bool is_any_callback_running() { return running_callbacks > 0; }

BuildCallback wrapped(BuildCallback callback) {
  if (callback.function == nullptr) return callback;
  // It is never freed, since drivers differ on whether a failed build calls back.
  return {Callback<cl_program>::run, new Callback<cl_program>{callback.function, callback.data}};
}

void hook_callbacks() {
  HOOK(clSetEventCallback, set_event_callback);
  HOOK_EACH(clSetMemObjectDestructorCallback, set_destructor_callback);
  HOOK_EACH(clSetContextDestructorCallback, set_destructor_callback);
}

}  // namespace clcompare::layer
