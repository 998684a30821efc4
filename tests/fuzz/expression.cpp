#include "job/expression.hpp"

#include <cstdlib>

#include "clcompare/core/errors.hpp"

// Any text is refused with its place, or has a value that survives being written in brackets.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clcompare;
  const Names names{{"n", 1000}, {"a", INT64_MIN}, {"z", INT64_MAX}};
  const std::string text(data, size);
  try {
    const auto value = evaluate(parse_expression(text, "here"), names);
    if (evaluate(parse_expression("0 + (" + text + ")*1", "here"), names) != value) std::abort();
  } catch (const InputError& error) {
    if (!std::string_view(error.what()).starts_with("here: ")) std::abort();
  }
  return 0;
}
