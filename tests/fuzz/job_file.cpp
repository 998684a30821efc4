#include <cstdlib>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/files.hpp"
#include "clcompare/job/data.hpp"
#include "clcompare/job/job.hpp"
#include "job/npy_header.hpp"

namespace clcompare {
namespace {

/// Fields are aligned, in order and inside their struct, and a .npy header gives them back.
void check_layout(const StructType& type) {
  const NpyHeader header = parse_npy_header(format_npy_header(type, 1));
  if (header.item_bytes != type.size_bytes) std::abort();
  std::int64_t end_bytes = 0;
  auto stored = header.fields.begin();
  for (const Field& field : type.fields) {
    const auto each_bytes = static_cast<std::int64_t>(size_bytes(field.type));
    if (field.offset_bytes < end_bytes || field.offset_bytes % each_bytes != 0) std::abort();
    if (stored->name != field.name || stored++->offset_bytes != field.offset_bytes) std::abort();
    end_bytes = field.offset_bytes + length_of(field) * each_bytes;
  }
  if (end_bytes > type.size_bytes) std::abort();
}

void check_instance(const Instance& instance) {
  for (const Buffer& buffer : instance.buffers) {
    if (buffer.struct_type) check_layout(*buffer.struct_type);
    if (!buffer.fill || size_bytes(buffer) > 4096) continue;
    std::vector<std::byte> memory(size_bytes(buffer));
    fill_buffer(buffer, memory);
  }
  if (instance.loop && instance.loop->bounds.back() > instance.dispatches.size()) std::abort();
}

}  // namespace
}  // namespace clcompare

// Any text is refused with an InputError, or gives a job whose buffers can be filled.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clcompare;
  static const TemporaryFolder folder;
  if (const auto source = folder.path() / "k.cl"; !std::filesystem::exists(source))
    write_file_atomically(source, "// empty");
  try {
    const Job job = job_from_text({data, size}, folder.path() / "job.toml");
    check_instance(instantiate(job, {.variant = job.variants.front().name,
                                     .n = job.size.default_size,
                                     .precision = job.precisions.front()}));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
