// Kernels' arguments. Programs set them by the million, and each takes a driver some 20 ns.

#include <cstring>

#include "layer/call.hpp"
#include "layer/capture.hpp"
#include "layer/extensions.hpp"

namespace clcompare::layer {
namespace {

struct SetArgument {
  cl_kernel kernel = nullptr;
  cl_uint index = 0;
  void* handle = nullptr;  ///< or any value of that size

  bool operator==(const SetArgument&) const = default;
};

/// It is one variable, since to find one of a thread's takes a library a call.
struct ArgumentSetter {
  UntimedCalls untimed;
  std::array<SetArgument, 16> memo;  ///< by index. To set one again takes no lock and no search
};
constinit thread_local ArgumentSetter argument_setter;

/// A value of the size of a handle is taken for the object that has that handle, if one does.
KernelArgument read_argument(std::size_t size, const void* value) {
  KernelArgument argument{.kind = value == nullptr ? ArgumentKind::local : ArgumentKind::value,
                          .size_bytes = size};
  if (value == nullptr) return argument;
  if (is_capturing()) argument.value.assign(static_cast<const char*>(value), size);
  if (size != sizeof argument.handle) return argument;
  std::memcpy(&argument.handle, value, size);
  if (const auto found = state().memories.find(argument.handle); found != state().memories.end()) {
    argument.memory = found->second;
    argument.kind = found->second->pixel_bytes == 0 ? ArgumentKind::buffer : ArgumentKind::image;
  } else if (state().samplers.contains(argument.handle)) {
    argument.kind = ArgumentKind::sampler;
  }
  return argument;
}

/// `set` has no kernel if the argument is not one for the memo.
void change_argument(cl_kernel handle, cl_uint index, const SetArgument& set, auto make_argument) {
  State& known = state();
  const std::lock_guard lock(known.mutex);
  const auto found = known.kernels.find(handle);
  if (found == known.kernels.end() || index >= found->second->arguments.size()) return;
  found->second->arguments[index] = make_argument();
  auto& memo = argument_setter.memo;
  if (known.trusted_memo != &memo) {
    memo = {};
    known.trusted_memo = &memo;
  }
  memo[index % memo.size()] = set;
}

SetArgument as_set(cl_kernel handle, cl_uint index, std::size_t size, const void* value) {
  if (size != sizeof(void*) || value == nullptr) return {};
  SetArgument set{handle, index};
  std::memcpy(&set.handle, value, sizeof set.handle);
  return set;
}

/// Only a capture needs the arguments that cannot be memory.
[[gnu::always_inline]] inline bool is_news(const ArgumentSetter& setter, cl_kernel handle,
                                           cl_uint index, std::size_t size, const void* value) {
  if (size != sizeof(void*)) return is_capturing();
  const auto& memo = setter.memo;
  return value == nullptr || state().trusted_memo != &memo ||
         memo[index % memo.size()] != as_set(handle, index, size, value);
}

[[gnu::noinline]] void keep_argument(cl_kernel handle, cl_uint index, std::size_t size,
                                     const void* value) {
  change_argument(handle, index, as_set(handle, index, size, value),
                  [&] { return read_argument(size, value); });
}

cl_int set_argument(Call& call, cl_kernel handle, cl_uint index, std::size_t size,
                    const void* value) {
  const cl_int code = call.forward(driver.clSetKernelArg, handle, index, size, value);
  if (code != CL_SUCCESS) return code;
  if (is_news(argument_setter, handle, index, size, value))
    keep_argument(handle, index, size, value);
  if (argument_setter.untimed.left == 0) argument_setter.untimed = call.stand_for_next_calls();
  return code;
}

std::array<decltype(cl_icd_dispatch::clSetKernelArg), most_loaders> timed_setters;

/// Stands before the hook. A call that fails has changed nothing, so the hook makes it again, and
/// notes the failure.
template <std::size_t loader>
cl_int CL_API_CALL set_argument_untimed(cl_kernel handle, cl_uint index, std::size_t size,
                                        const void* value) {
  constexpr auto function = offsetof(cl_icd_dispatch, clSetKernelArg) / sizeof(void*);
  ArgumentSetter& setter = argument_setter;
  UntimedCalls& untimed = setter.untimed;
  if (untimed.left == 0) return timed_setters[loader](handle, index, size, value);
  --untimed.left;
  untimed.thread->tallied_ns += untimed.driver_ns;
  untimed.thread->own_ns += untimed.own_ns;
  const bool is_to_keep = is_news(setter, handle, index, size, value);
  if (known_loaders[loader].load()->target.clSetKernelArg(handle, index, size, value) != CL_SUCCESS)
    return timed_setters[loader](handle, index, size, value);
  if (is_to_keep) keep_argument(handle, index, size, value);
  add_to(state().log.header().tallies[function].count, 1);
  return CL_SUCCESS;
}

template <std::size_t... loaders>
void put_untimed_before_hook(std::index_sequence<loaders...> /*all*/) {
  timed_setters[new_hooks.loader] =
      std::exchange(new_hooks.table->clSetKernelArg,
                    std::array{&set_argument_untimed<loaders>...}[new_hooks.loader]);
}

constexpr auto set_pointer_argument = [](Call& call, auto function, cl_kernel handle, cl_uint index,
                                         const void* pointer) {
  change_argument(handle, index, {}, [&] {
    return KernelArgument{.kind = ArgumentKind::pointer, .handle = const_cast<void*>(pointer)};
  });
  return call.forward(function, handle, index, pointer);
};

template <auto entry>
constexpr auto make_sampler = [](Call& call, auto... arguments) {
  cl_sampler handle = call.forward(driver.*entry, arguments...);
  if (handle == nullptr || !is_capturing()) return handle;
  const auto query = driver.clGetSamplerInfo;
  const ArgumentNote note{
      .kind = ArgumentKind::sampler,
      .addressing = info<cl_addressing_mode>(query, handle, CL_SAMPLER_ADDRESSING_MODE),
      .is_linear = info<cl_filter_mode>(query, handle, CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR,
      .is_normalized = info<cl_bool>(query, handle, CL_SAMPLER_NORMALIZED_COORDS) != 0};
  const std::lock_guard lock(state().mutex);
  state().trusted_memo = nullptr;
  state().samplers[handle] = note;
  return handle;
};

}  // namespace

void hook_arguments() {
  HOOK(clSetKernelArg, set_argument);
  put_untimed_before_hook(std::make_index_sequence<most_loaders>());
  HOOK_WITH_FUNCTION(clSetKernelArgSVMPointer, set_pointer_argument);
  HOOK_EXTENSION(clSetKernelArgMemPointerINTEL, set_pointer_argument);
  HOOK_EACH(clCreateSampler, make_sampler);
  HOOK_EACH(clCreateSamplerWithProperties, make_sampler);
}

}  // namespace clcompare::layer
