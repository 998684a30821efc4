#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

// Notes where a sample of the program's calls come from. The format is in log_format.hpp.

namespace clcompare::layer {

/// Comes before the record of a call. If that is drawn, it adds a record of Action::site.
void sample_site(std::uint8_t function, std::uint8_t thread, std::int64_t now_ns);

/// The same after a call that failed. `failure` is the place of its FailureTally.
void sample_failure_site(std::uint8_t function, std::size_t failure);

/// The part of a program or a library that holds an address.
struct CodeSegment {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;   ///< 0 if there is none
  std::uintptr_t base = 0;  ///< what was added to the addresses in its file
  std::string file;         ///< empty for the program
};
CodeSegment segment_holding(std::uintptr_t address);

/// One frame's entry in NAME.stacks.
std::string frame_entry(std::uint64_t address_or_line, std::string_view function,
                        std::string_view file);

/// The number of the stack that has this hash. If it is new, `entries` gives its frames. It is 0 if
/// there are too many stacks.
std::uint32_t stack_number(std::uint64_t hash, const std::function<std::string()>& entries);

}  // namespace clcompare::layer
