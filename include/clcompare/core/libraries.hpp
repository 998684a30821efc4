#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Shared libraries that are loaded while the program runs. None is ever closed.

namespace clcompare {

enum class Linking {
  at_once,  ///< a missing symbol fails the load
  on_use,
  shared,  ///< at once, and libraries that are loaded later may use its symbols
};

/// Null if it cannot be loaded. library_error() then says why.
void* open_library(const std::string& name, Linking linking = Linking::at_once);

/// Null if there is none. With no library it looks in the program and all that it links.
void* find_symbol(void* library, const char* name);

std::string library_error();

std::filesystem::path file_of_library(void* library);

/// The library that holds some code. Empty if none does.
std::filesystem::path file_of_code(const void* address);

/// Where the system looks for what a library needs, in order.
std::vector<std::filesystem::path> library_folders(void* library);

}  // namespace clcompare
