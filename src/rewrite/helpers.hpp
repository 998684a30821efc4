#pragma once

#include <optional>
#include <string>

#include "rewrite/kernel.hpp"

// Changes to the functions that a kernel calls. Each gives false if it cannot be made.

namespace clcompare::rewrite {

/// Whether other code than the kernel's names a helper that has no prototype. The calls in code
/// that an #if leaves out, or that was not understood, are not among Function::calls.
bool is_named_elsewhere(const Kernel& kernel, const Function& function);

/// Whether other code than the kernel's may reach one of its helpers, however indirectly.
bool is_shared_helper(const Kernel& kernel, const Function& function);

/// The name of the function, where a call is written out.
std::optional<Range> called_name(const Node& call);

struct NewParameter {
  std::string declaration;
  std::string name;
  std::string argument;  ///< that the kernel passes
};

/// Hands a value down from the kernel to each function that holds one of `users`.
bool pass_down(const Kernel& kernel, const Nodes& users, const NewParameter& parameter,
               Edits& edits);

/// Moves the edits of helpers that other code calls into copies, which only this kernel calls.
bool spare_other_kernels(const Kernel& kernel, FreshNames& names, Edits& edits);

}  // namespace clcompare::rewrite
