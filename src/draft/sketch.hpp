#pragma once

#include <optional>

#include "clcompare/draft/draft.hpp"
#include "draft/count.hpp"

namespace clcompare {

// A Sketch is a draft before it is text. It starts from what the code says, and trials mend it.

/// A number that is passed by value, or that fills a buffer of settings.
struct SketchNumber {
  std::string name;
  Scalar scalar = Scalar::i32;
  std::string value;  ///< an expression, or a decimal
  IntegerRole role = IntegerRole::unknown;
  bool is_guess = true;
};

inline bool is_size(IntegerRole role) {
  return role == IntegerRole::range_size || role == IntegerRole::size;
}

/// Of a buffer, or of one field of its structs.
struct SketchFill {
  Scalar scalar = Scalar::f32;
  std::string text;                   ///< "{ random = [0, 1] }"
  std::optional<std::size_t> number;  ///< with this, it is that constant
  bool is_adjustable = false;         ///< its values decide branches or addresses
};

/// A buffer, an image, or the memory of a __local parameter.
struct SketchArray {
  std::string name;  ///< as an AccessWatcher knows it
  Parameter parameter;
  ParameterUse use;
  std::optional<StructType> layout;
  std::vector<SketchFill> fills;
  std::optional<Count> count;   ///< empty until it is measured, which leaves room for any index
  bool is_all_written = false;  ///< each element, before any is read
};

struct SketchArgument {
  std::optional<std::size_t> array;
  std::string type;  ///< with `numbers`; else the whole argument
  std::vector<std::size_t> numbers;
};

struct SketchLaunch {
  KernelReading kernel;
  std::vector<SketchArgument> arguments;
  std::vector<std::int64_t> group;  ///< empty leaves it to the driver
  std::int64_t offset = 0;          ///< in each dimension
  bool rounds_range_up = false;
  bool has_other_range = false;  ///< than the one that its code suggests
};

struct Sketch {
  std::vector<SketchNumber> numbers;
  std::vector<SketchArray> arrays;
  std::vector<SketchLaunch> launches;
  std::vector<std::string> undefined_switches;  ///< macros that the code tests with #if

  std::int64_t default_size = 1;
  std::int64_t sweep_from = 1;
  std::int64_t multiple_of = 1;
  std::optional<std::int64_t> min;
  std::optional<std::int64_t> max;
  bool is_tried = false;
  bool is_sound = false;  ///< its trials write, grow with n, and have no fault
  std::vector<std::string> problems;
};

/// The bytes of one of the elements that `count` counts.
inline std::int64_t unit_bytes(const SketchArray& array) {
  return std::max<std::int64_t>(1, array.parameter.size_bytes);
}

inline bool has_chosen_group(const SketchLaunch& launch) {
  return !launch.group.empty() && launch.kernel.signature.required_local.empty();
}

inline std::string pixel_settings(const SketchArray& array) {
  const std::string& pixel = array.use.pixel_type;
  return pixel == "int" ? "signed_int8" : (pixel == "uint" ? "unsigned_int8" : "unorm_int8");
}

Sketch first_sketch(const std::vector<KernelReading>& kernels);

/// Sketches that differ in one choice, or keep just one of several sizes; the likeliest first.
std::vector<Sketch> other_sketches(const Sketch& sketch);

/// The least n at which each launch has a few work-items in whole groups.
std::int64_t smallest_size(const Sketch& sketch);

std::vector<std::string> guesses_of(const Sketch& sketch);
std::string job_text_of(const Sketch& sketch, const Program& program);

}  // namespace clcompare
