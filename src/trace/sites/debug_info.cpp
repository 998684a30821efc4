#include "trace/sites/debug_info.hpp"

#include <algorithm>
#include <cstdlib>

#include <cxxabi.h>
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include "clcompare/core/host.hpp"

namespace clcompare {
namespace {

/// It is loaded on demand, and for this file alone. Linked in, it would bring its libelf and zlib
/// into each worker, where they would take the place of a driver's.
void* libdw() {
  static void* const library = [] {
    void* systems = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    if (systems != nullptr) return systems;
    return dlopen(own_library("libdw/libdw.so.1").c_str(), RTLD_NOW | RTLD_LOCAL);
  }();
  return library;
}

template <typename Function, typename Tag>
Function* libdw_function(const char* name, Tag /*one_for_each_use*/) {
  static auto* const function = reinterpret_cast<Function*>(dlsym(libdw(), name));
  return function;
}
#define LIBDW(name) libdw_function<decltype(name)>(#name, [] {})

/// In place of libdw's own search, which may ask a debuginfod server.
int open_debug_link(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                    Dwarf_Addr /*base*/, const char* file, const char* link, GElf_Word /*checksum*/,
                    char** /*found*/) {
  if (file == nullptr || link == nullptr) return -1;
  const auto folder = std::filesystem::path(file).parent_path();
  for (const auto& path : {folder / ".debug" / link, folder / link}) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored))
      return open(path.c_str(), O_RDONLY | O_CLOEXEC);
  }
  return -1;
}

/// Adds the functions that hold an address, from the inside out. dwarf_getscopes misses those that
/// lie in a namespace or in another function, as a lambda does.
bool find_functions(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die child;
  for (int end = LIBDW(dwarf_child)(&parent, &child); end == 0;
       end = LIBDW(dwarf_siblingof)(&child, &child)) {
    const int tag = LIBDW(dwarf_tag)(&child);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (is_function && LIBDW(dwarf_haspc)(&child, address) > 0) {
      find_functions(child, address, functions);
      functions.push_back(child);
      return true;
    }
    const bool may_hold_one = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                              tag == DW_TAG_namespace || tag == DW_TAG_module ||
                              tag == DW_TAG_class_type || tag == DW_TAG_structure_type;
    if (may_hold_one && find_functions(child, address, functions)) return true;
  }
  return false;
}

Dwarf_Word number_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  LIBDW(dwarf_formudata)(LIBDW(dwarf_attr)(&entry, name, &attribute), &number);
  return number;
}

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

/// `entries` is the unit itself, or its other half after -gsplit-dwarf.
std::vector<CodePlace> lines_in_unit(Dwarf_Die& unit, Dwarf_Die& entries, Dwarf_Addr address) {
  Dwarf_Line* line = LIBDW(dwarf_getsrc_die)(&unit, address);
  int number = 0;
  Dwarf_Files* files = nullptr;
  if (LIBDW(dwarf_lineno)(line, &number) != 0 ||
      LIBDW(dwarf_getsrcfiles)(&unit, &files, nullptr) != 0)
    return {};
  Dwarf_Attribute attribute;
  const std::filesystem::path folder =
      text_or_empty(LIBDW(dwarf_formstring)(LIBDW(dwarf_attr)(&unit, DW_AT_comp_dir, &attribute)));
  const auto whole_path = [&](const char* file) {
    return (folder / text_or_empty(file)).lexically_normal().string();
  };
  std::vector<CodePlace> places{{number, whole_path(LIBDW(dwarf_linesrc)(line, nullptr, nullptr))}};
  std::vector<Dwarf_Die> functions;
  find_functions(entries, address, functions);
  for (Dwarf_Die& function : functions) {
    places.back().function = text_or_empty(LIBDW(dwarf_diename)(&function));
    if (LIBDW(dwarf_tag)(&function) != DW_TAG_inlined_subroutine) break;
    const Dwarf_Word file = number_attribute(function, DW_AT_call_file);
    places.push_back({static_cast<std::int64_t>(number_attribute(function, DW_AT_call_line)),
                      whole_path(LIBDW(dwarf_filesrc)(files, file, nullptr, nullptr))});
  }
  std::erase_if(places, [](const CodePlace& place) { return place.line <= 0; });
  return places;
}

}  // namespace

bool can_read_debug_info() { return libdw() != nullptr; }

DebugInfo::DebugInfo(const std::filesystem::path& file) {
  static const Dwfl_Callbacks callbacks{.find_debuginfo = open_debug_link};
  std::error_code ignored;
  if (!can_read_debug_info() || !std::filesystem::is_regular_file(file, ignored)) return;
  session_.reset(LIBDW(dwfl_begin)(&callbacks), LIBDW(dwfl_end));
  if (!session_) return;
  module_ = LIBDW(dwfl_report_elf)(session_.get(), "", file.c_str(), -1, 0, true);
  LIBDW(dwfl_report_end)(session_.get(), nullptr, nullptr);
}

std::vector<CodePlace> DebugInfo::lines_at(std::uint64_t address) const {
  Dwarf_Addr bias = 0;
  Dwarf* dwarf = module_ == nullptr ? nullptr : LIBDW(dwfl_module_getdwarf)(module_, &bias);
  // Clang writes no index of addresses, so each unit is asked.
  Dwarf_CU* next = nullptr;
  Dwarf_Die unit;
  Dwarf_Die split;
  while (dwarf != nullptr &&
         LIBDW(dwarf_get_units)(dwarf, next, &next, nullptr, nullptr, &unit, &split) == 0) {
    if (unit.addr != nullptr && LIBDW(dwarf_haspc)(&unit, address - bias) > 0)
      return lines_in_unit(unit, split.addr != nullptr ? split : unit, address - bias);
  }
  return {};
}

std::string DebugInfo::function_at(std::uint64_t address) const {
  if (module_ == nullptr) return "";
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name =
      LIBDW(dwfl_module_addrinfo)(module_, address, &offset, &symbol, nullptr, nullptr, nullptr);
  if (name == nullptr || offset >= symbol.st_size) return "";
  const std::string_view whole = name;
  std::string function(whole.substr(0, whole.find_first_of(".@")));  // as in "run.constprop.0"
  if (!function.starts_with("_Z")) return function;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(function.c_str(), nullptr, nullptr, nullptr), std::free);
  if (demangled) function = demangled.get();
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = function.find(unnamed)) != std::string::npos;)
    function.erase(at, unnamed.size());
  function.erase(std::min(function.find_first_of("(<"), function.size()));
  return function.substr(function.rfind(' ') + 1);  // A template's name follows its return type.
}

#undef LIBDW

}  // namespace clcompare
