// The functions by which a loader takes the layer in.

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include <pthread.h>

#include "layer/call.hpp"
#include "layer/capture.hpp"
#include "layer/python_frames.hpp"
#include "layer/steering.hpp"
#include "layer/wrapping.hpp"

namespace clcompare::layer {
namespace {

const std::string* log_folder = nullptr;
std::array<std::atomic<const char*>, most_functions> function_names;

void start_tracing(const char* folder) {
  const std::int64_t loaded_ns = now_ns();
  log_folder = new std::string(folder);
  read_capture_settings();
  find_python();
  state().log.header().loaded_ns = loaded_ns;
  // A forked child gets a log of its own, if it ever calls OpenCL.
  pthread_atfork(nullptr, nullptr, [] { current_state = nullptr; });
}

/// Libraries' destructors run after the program's own. To close a GPU then takes some 50 ms.
[[gnu::destructor]] void note_exit() {
  if (State* known = current_state) known->log.header().exit_ns = now_ns();
}

/// ocl-icd has put a zero over each colon of the process's own variable. Another loader, or a child
/// process, would find only the first layer there.
void restore_list_of_layers() {
  char* list = std::getenv("OPENCL_LAYERS");
  const char* whole = std::getenv(layers_variable);
  if (list == nullptr || whole == nullptr) return;
  // Had the program itself cut the list, this layer, which comes last, would not have been loaded.
  const std::string_view given = whole;
  const std::size_t first_colon = given.find(':');
  if (first_colon != std::string_view::npos && list == given.substr(0, first_colon))
    given.copy(list, given.size());
}

cl_int stand_before(const void* caller, cl_uint entries, const cl_icd_dispatch* target,
                    cl_uint* entries_out, const cl_icd_dispatch** table_out) {
  const char* folder = std::getenv(log_folder_variable);
  if (folder == nullptr) return CL_INVALID_OPERATION;
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  if (log_folder == nullptr) start_tracing(folder);
  restore_list_of_layers();

  cl_icd_dispatch behind{};
  *entries_out = std::min(entries, table_entries);
  std::memcpy(&behind, target, *entries_out * sizeof(void*));
  const auto loader = add_loader(caller, behind);
  if (!loader) {
    state().log.header().misses_calls = true;
    return CL_INVALID_OPERATION;
  }
  use_loader(*loader);
  new_hooks = {*loader, new cl_icd_dispatch(behind)};
  for (const auto hook :
       {hook_contexts, hook_queues, hook_programs, hook_kernels, hook_arguments, hook_memory,
        hook_shared_memory, hook_launches, hook_command_buffers, hook_copies, hook_device_copies,
        hook_waits, hook_callbacks, hook_extensions, hook_the_rest, hook_steering, wrap_readbacks,
        wrap_replacements})
    hook();
  *table_out = new_hooks.table;
  return CL_SUCCESS;
}

}  // namespace

void name_function(std::size_t function, const char* name) {
  function_names[function] = name;
  copy_text(name, state().log.header().tallies[function].name);
}

bool is_hooked(std::string_view name) {
  return std::any_of(function_names.begin(), function_names.begin() + table_entries,
                     [&](const char* known) { return known != nullptr && known == name; });
}

[[gnu::noinline]] State& start_state() {
  auto* made = new State(*log_folder);
  for (std::size_t i = 0; i < most_functions; ++i) {
    if (const char* name = function_names[i]) copy_text(name, made->log.header().tallies[i].name);
  }
  State* known = nullptr;
  return current_state.compare_exchange_strong(known, made) ? *made : *known;
}

}  // namespace clcompare::layer

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* size_out) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof version))
    return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof version);
  if (size_out != nullptr) *size_out = sizeof version;
  return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entries_out,
                               const cl_icd_dispatch** table_out) {
  return clcompare::layer::stand_before(__builtin_return_address(0), entries, target, entries_out,
                                        table_out);
}

/// Khronos' loader asks for this one since version 1.0.1 of cl_loader_layers.
extern "C" cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries,
                                                        const cl_icd_dispatch* target,
                                                        cl_uint* entries_out,
                                                        const cl_icd_dispatch** table_out,
                                                        const cl_properties* /*properties*/) {
  return clcompare::layer::stand_before(__builtin_return_address(0), entries, target, entries_out,
                                        table_out);
}
