#include "clcompare/core/libraries.hpp"

#include <dlfcn.h>
#include <link.h>

namespace clcompare {

void* open_library(const std::string& name, Linking linking) {
  return dlopen(name.c_str(), (linking == Linking::on_use ? RTLD_LAZY : RTLD_NOW) |
                                  (linking == Linking::shared ? RTLD_GLOBAL : RTLD_LOCAL));
}

void* find_symbol(void* library, const char* name) {
  return dlsym(library != nullptr ? library : RTLD_DEFAULT, name);
}

std::string library_error() {
  const char* error = dlerror();
  return error != nullptr ? error : "";
}

std::filesystem::path file_of_library(void* library) {
  link_map* loaded = nullptr;
  return dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : "";
}

std::filesystem::path file_of_code(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? found.dli_fname : "";
}

std::vector<std::filesystem::path> library_folders(void* library) {
  Dl_serinfo sizes{};
  dlinfo(library, RTLD_DI_SERINFOSIZE, &sizes);
  std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
  dlinfo(library, RTLD_DI_SERINFO, room.data());
  const Dl_serpath* paths = room.front().dls_serpath;
  std::vector<std::filesystem::path> folders;
  for (unsigned i = 0; i < sizes.dls_cnt; ++i) folders.emplace_back(paths[i].dls_name);
  return folders;
}

}  // namespace clcompare
