#include "layer/python_frames.hpp"

#include <algorithm>
#include <utility>

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/hashes.hpp"
#include "layer/stacks.hpp"
#include "layer/state.hpp"

namespace clcompare::layer {
namespace {

constexpr int most_python_frames = 24;
constexpr std::size_t most_waiting_sites = 65536;

/// CPython's functions, from version 3.9 on.
struct Python {
  int (*is_initialized)();
  void* (*state_of_this_thread)();
  void* (*state_with_lock)();
  int (*add_pending_call)(int (*)(void*), void*);
  void* (*current_frame)();
  void* (*frame_back)(void*);
  void* (*frame_code)(void*);
  int (*frame_line)(void*);
  void* (*attribute)(void*, const char*);
  const char* (*as_text)(void*);
  void (*release)(void*);
  void (*take_error)(void**, void**, void**);
  void (*restore_error)(void*, void*, void*);
  int (*disable_collector)();  ///< null in 3.9
  int (*enable_collector)();

  std::uintptr_t code_begin;
  std::uintptr_t code_end;  ///< 0 if the process has no Python
} python;

/// The records of the main thread that lack their Python stack. It is never freed, since the
/// program may call OpenCL from its destructors.
thread_local std::vector<Record*>* waiting_sites = nullptr;

template <typename Function>
bool find_symbol(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  return function != nullptr;
}

std::string text_attribute(void* object, const char* name) {
  void* value = python.attribute(object, name);
  const char* letters = value == nullptr ? nullptr : python.as_text(value);
  std::string text = letters == nullptr || *letters == 0 ? "<unknown>" : letters;
  python.release(value);
  python.restore_error(nullptr, nullptr, nullptr);
  return text;
}

/// This thread must hold the global lock.
std::uint32_t read_python_stack() {
  // Python makes its frames' objects on demand. That must not run the program's finalizers.
  const bool was_collecting = python.disable_collector != nullptr && python.disable_collector() > 0;
  std::array<void*, 3> error{};
  python.take_error(error.data(), &error[1], &error[2]);
  std::string entries;
  void* frame = python.current_frame();
  void* owned = nullptr;
  for (int depth = 0; frame != nullptr && depth < most_python_frames; ++depth) {
    void* code = python.frame_code(frame);
    entries += frame_entry(std::max(0, python.frame_line(frame)), text_attribute(code, "co_name"),
                           text_attribute(code, "co_filename"));
    python.release(code);
    frame = python.frame_back(frame);
    python.release(std::exchange(owned, frame));
  }
  python.release(owned);
  python.restore_error(error[0], error[1], error[2]);
  if (was_collecting) python.enable_collector();
  return entries.empty() ? 0 : stack_number(hash_of(entries), [&] { return entries; });
}

/// Python calls this in its main thread, as soon as the call into the library has returned.
int complete_waiting_sites(void* state_of_process) {
  if (waiting_sites == nullptr) return 0;
  // A forked child must leave its parent's log alone.
  const std::uint32_t stack = state_of_process == &state() ? read_python_stack() : 0;
  for (Record* site : std::exchange(*waiting_sites, {})) {
    if (stack != 0) site->hash = stack;
  }
  return 0;
}

}  // namespace

void find_python() {
  const bool has_all = find_symbol(python.is_initialized, "Py_IsInitialized") &&
                       find_symbol(python.state_of_this_thread, "PyGILState_GetThisThreadState") &&
                       (find_symbol(python.state_with_lock, "PyThreadState_GetUnchecked") ||
                        find_symbol(python.state_with_lock, "_PyThreadState_UncheckedGet")) &&
                       find_symbol(python.add_pending_call, "Py_AddPendingCall") &&
                       find_symbol(python.current_frame, "PyEval_GetFrame") &&
                       find_symbol(python.frame_back, "PyFrame_GetBack") &&
                       find_symbol(python.frame_code, "PyFrame_GetCode") &&
                       find_symbol(python.frame_line, "PyFrame_GetLineNumber") &&
                       find_symbol(python.attribute, "PyObject_GetAttrString") &&
                       find_symbol(python.as_text, "PyUnicode_AsUTF8") &&
                       find_symbol(python.release, "Py_DecRef") &&
                       find_symbol(python.take_error, "PyErr_Fetch") &&
                       find_symbol(python.restore_error, "PyErr_Restore");
  if (has_all) {
    if (find_symbol(python.enable_collector, "PyGC_Enable"))
      find_symbol(python.disable_collector, "PyGC_Disable");
    const CodeSegment code = segment_holding(reinterpret_cast<std::uintptr_t>(python.frame_line));
    python.code_begin = code.begin;
    python.code_end = code.end;
  }
  dlerror();  // The program is not to find our error.
}

void add_python_stack(Record& site, std::span<const std::uintptr_t> return_addresses) {
  const auto is_in_python = [](std::uintptr_t address) {
    return address >= python.code_begin && address < python.code_end;
  };
  if (std::ranges::none_of(return_addresses, is_in_python) || python.is_initialized() == 0) return;
  const void* thread = python.state_of_this_thread();
  if (thread == nullptr) return;
  if (thread == python.state_with_lock()) {
    site.hash = read_python_stack();
    return;
  }
  if (syscall(SYS_gettid) != getpid()) return;
  if (waiting_sites == nullptr) waiting_sites = new std::vector<Record*>();
  if (waiting_sites->empty() && python.add_pending_call(complete_waiting_sites, &state()) != 0)
    return;
  if (waiting_sites->size() < most_waiting_sites) waiting_sites->push_back(&site);
}

}  // namespace clcompare::layer
