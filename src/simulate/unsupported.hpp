#pragma once

#include <optional>
#include <string>

#include <llvm/IR/Function.h>

// What Oclgrind cannot run.

namespace clcompare::simulate {

/// Build options that take away the macros of such extensions, which its header defines. A portable
/// kernel then takes its general path.
std::string options_to_hide_extensions();

/// The first such feature of a kernel, as a clause: "it does arithmetic on `half`".
std::optional<std::string> unsupported_feature(const llvm::Function& kernel);

/// The clause for one of Oclgrind's own errors.
std::string reason_from(const std::string& error);

}  // namespace clcompare::simulate
