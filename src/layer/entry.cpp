// The two functions by which the loader takes the layer in.

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include <pthread.h>

#include "layer/call.hpp"
#include "layer/capture.hpp"

namespace clcompare::layer {
namespace {

constexpr cl_uint table_entries = sizeof(cl_icd_dispatch) / sizeof(void*);
static_assert(table_entries <= std::tuple_size_v<decltype(Header::tallies)>);

const std::string* log_folder = nullptr;
std::array<const char*, table_entries> function_names;
std::atomic<State*> current_state = nullptr;

State* new_state() {
  auto* made = new State(*log_folder);
  for (std::size_t i = 0; i < table_entries; ++i) {
    if (function_names[i] != nullptr)
      copy_text(function_names[i], made->log.header().tallies[i].name);
  }
  return made;
}

void start_tracing(const char* folder) {
  const std::int64_t loaded_ns = now_ns();
  log_folder = new std::string(folder);
  read_capture_settings();
  for (const auto hook :
       {hook_contexts, hook_queues, hook_programs, hook_kernels, hook_memory, hook_launches,
        hook_copies, hook_device_copies, hook_waits, hook_callbacks, hook_the_rest})
    hook();
  state().log.header().loaded_ns = loaded_ns;
  // A forked child gets a log of its own, if it ever calls OpenCL.
  pthread_atfork(nullptr, nullptr, [] { current_state = nullptr; });
}

}  // namespace

void name_function(std::size_t function, const char* name) { function_names[function] = name; }

State& state() {
  State* known = current_state;
  if (known != nullptr) return *known;
  State* made = new_state();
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
  using namespace clcompare::layer;
  const char* folder = std::getenv(log_folder_variable);
  // A process with two loaders asks twice, and the layer can stand before only one.
  if (folder == nullptr || log_folder != nullptr) return CL_INVALID_OPERATION;
  *entries_out = std::min(entries, table_entries);
  std::memcpy(&driver, target, *entries_out * sizeof(void*));
  hooks = driver;
  start_tracing(folder);
  *table_out = &hooks;
  return CL_SUCCESS;
}
