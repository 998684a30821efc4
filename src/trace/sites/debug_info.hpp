#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "clcompare/result/site.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace clcompare {

/// What a program's or a library's file says about its code. It reads only local files.
class DebugInfo {
 public:
  /// A file that cannot be read says nothing, and nor does any on a system without libdw.
  explicit DebugInfo(const std::filesystem::path& file);

  /// The line of the code at an address, and then that of each call through which it was inlined.
  /// Their files are whole paths. Empty without debug information.
  std::vector<CodePlace> lines_at(std::uint64_t address) const;

  /// From the table of symbols, without its parameters. Empty if that lacks it.
  std::string function_at(std::uint64_t address) const;

 private:
  std::shared_ptr<Dwfl> session_;
  Dwfl_Module* module_ = nullptr;
};

/// Whether libdw could be loaded.
bool can_read_debug_info();

}  // namespace clcompare
