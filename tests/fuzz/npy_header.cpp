#include "job/npy_header.hpp"

#include <cstdlib>

#include "clcompare/core/errors.hpp"

// A header that is accepted lies within the file, and reads the same once written again.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clcompare;
  NpyHeader header;
  try {
    header = parse_npy_header({data, size});
  } catch (const InputError&) {
    return 0;
  }
  const auto again = parse_npy_header(format_npy_header(header.scalar, header.shape));
  if (header.size_bytes > size || header.count < 0) std::abort();
  for (const NpyField& field : header.fields) {
    const auto each_bytes = static_cast<std::int64_t>(size_bytes(field.scalar));
    if (field.offset_bytes + field.count * each_bytes > header.item_bytes) std::abort();
  }
  if (again.scalar != header.scalar || again.shape != header.shape) std::abort();
  return 0;
}
