#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "clcompare/job/instance.hpp"

// The generated code that calls a user's function. The compiler reads the user's file first, so
// it checks the call against the real declaration, be that static, overloaded or a template.

namespace clcompare::native {

/// What the generated code exports: `void (void** arguments)`. An entry of `arguments` is a
/// buffer's address or the address of a scalar's value.
inline constexpr const char* entry_point = "clcompare_call";

enum class Language { c, cpp };

/// By the position of each buffer among the arguments: the type that it is passed as a pointer
/// to. "void" suits any pointer in C; in C++, any but one to numbers of another kind or size.
using PointerTypes = std::map<std::size_t, std::string>;

/// The C type of one lane. A half is its 16 bits.
std::string c_type(Scalar scalar);

/// How the user's file spells each of the job's structs that it declares: "struct Body".
using StructSpellings = std::map<std::string, std::string>;

/// The structs that the call passes, by name.
std::map<std::string, StructType> structs_of_call(const Instance& instance);

std::string call_source(const Instance& instance, Language language, const PointerTypes& pointers,
                        const StructSpellings& spellings);

}  // namespace clcompare::native
