// Stands in for the files that CMake embeds, which no fuzz target reads.

#include "job/source.hpp"

namespace clcompare {

const EmbeddedFiles& built_in_files() {
  static const EmbeddedFiles none;
  return none;
}

}  // namespace clcompare
