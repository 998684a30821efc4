#pragma once

#include <vector>

#include "job/definition.hpp"

namespace clcompare {

/// Works out a job's typed values for one size and precision. Each function throws an InputError
/// at the value's line if the value does not fit its type.
struct Values {
  const Names& names;
  Precision precision;

  Buffer buffer(const BufferDefinition& definition) const;

  /// `storage` says which buffer's storage each buffer's name stands for at present.
  std::vector<Argument> arguments(const std::vector<ArgumentDefinition>& definitions,
                                  const std::vector<std::size_t>& storage) const;

  Until until(const UntilDefinition& definition, const Buffer& buffer) const;

  /// `what` names the value in the error.
  std::int64_t at_least(std::int64_t least, const Expression& expression,
                        std::string_view what) const;
};

}  // namespace clcompare
