#include "layer/loaders.hpp"

#include <dlfcn.h>

namespace clcompare::layer {
namespace {

std::string file_holding(const void* code) {
  Dl_info found{};
  return dladdr(code, &found) == 0 ? "" : found.dli_fname;
}

bool is_open(const Loader* loader) {
  return loader != nullptr && file_holding(loader->code) == loader->file;
}

}  // namespace

std::optional<std::size_t> add_loader(const void* code, const cl_icd_dispatch& target) {
  const std::string file = file_holding(code);
  for (std::size_t number = 0; number < most_loaders; ++number) {
    const Loader* known = known_loaders[number];
    if (is_open(known) && known->file != file) continue;
    known_loaders[number] = new Loader{file, code, target};
    return number;
  }
  return std::nullopt;
}

[[gnu::noinline]] void change_loader(const Loader* wanted) {
  loader_of_this_thread = wanted;
  driver = wanted->target;
}

bool use_open_loader() {
  for (std::size_t number = 0; number < most_loaders; ++number) {
    if (!is_open(known_loaders[number])) continue;
    use_loader(number);
    return true;
  }
  return false;
}

}  // namespace clcompare::layer
