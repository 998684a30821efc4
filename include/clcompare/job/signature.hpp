#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/job/instance.hpp"

namespace clcompare {

enum class ParameterKind { buffer, local, scalar, image, sampler };
constexpr auto spellings(ParameterKind /*tag*/) {
  return std::array{"buffer", "local", "scalar", "image", "sampler"};
}

/// A kernel's parameter, as the driver's compiler saw it.
struct Parameter {
  std::string name;
  ParameterKind kind = ParameterKind::scalar;
  bool is_const = false;            ///< a pointer to const or __constant data
  std::string declared_type;        ///< as written, less the star: "DATA_TYPE"
  std::optional<std::string> type;  ///< with typedefs resolved: "float". Empty for a struct
  std::int64_t size_bytes = 0;      ///< of one element or value; 0 if unknown
};

struct Signature {
  std::string kernel;
  std::vector<Parameter> parameters;
  std::vector<std::int64_t> required_local;  ///< from reqd_work_group_size; else empty
};

/// 1, 2 or 3 for an image that a job can pass; else 0.
int image_dimensions(const Parameter& parameter);

/// Says how a dispatch's arguments differ from the signature in count, kind or type, if they do.
std::optional<std::string> argument_mismatch(const Signature& signature, const Instance& instance,
                                             const Dispatch& dispatch);

}  // namespace clcompare
