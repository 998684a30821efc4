#include "layer/log.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "layer/disk_room.hpp"

namespace clcompare::layer {
namespace {

constexpr std::int64_t block_records = 4096;
constexpr std::int64_t block_bytes = block_records * sizeof(Record);
constexpr std::int64_t most_records = 4096 * block_records;  // 1 GiB

/// A write beyond `ulimit -f` would kill the program.
bool is_allowed_size(std::uint64_t size_bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_bytes <= limit.rlim_cur;
}

}  // namespace

Log::Log(const std::string& folder)
    : name_(std::to_string(now_ns()) + "-" + std::to_string(getpid())),
      path_(folder + "/" + name_),
      header_(static_cast<Header*>(map_part(0, header_bytes))) {
  if (header_ == nullptr) header_ = new Header{.is_full = true};
  header_->process = getpid();
}

void* Log::map_part(std::int64_t offset_bytes, std::int64_t size_bytes) const {
  const int file = open((path_ + ".calls").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  // On a full disk, a write to a mapping with no room behind it would kill the program too.
  const bool has_room = is_allowed_size(offset_bytes + size_bytes) &&
                        posix_fallocate(file, offset_bytes, size_bytes) == 0;
  void* part =
      has_room ? mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset_bytes)
               : MAP_FAILED;
  close(file);
  return part == MAP_FAILED ? nullptr : part;
}

Record& Log::add_record() {
  const std::lock_guard lock(mutex_);
  const std::int64_t count = header_->records;
  if (count % block_records == 0 && !header_->is_full) {
    // The file keeps the records, and the program gets its memory back.
    if (block_ != nullptr) madvise(block_, block_bytes, MADV_DONTNEED);
    const std::int64_t offset_bytes = header_bytes + count / block_records * block_bytes;
    const bool may_grow =
        count == 0 || (count < most_records &&
                       offset_bytes + block_bytes <= allowed_bytes(path_ + ".calls", offset_bytes));
    block_ = static_cast<Record*>(may_grow ? map_part(offset_bytes, block_bytes) : nullptr);
    header_->is_full = block_ == nullptr;
  }
  static Record unread;
  return header_->is_full ? unread : block_[header_->records++ % block_records];
}

void Log::add_note(const DeviceNote& note) const {
  append_to_file(path_ + ".devices", bytes_of(note));
}

void Log::add_note(const KindNote& note) const { append_to_file(path_ + ".kinds", bytes_of(note)); }

void Log::add_build_log(std::string_view text) const { append_to_file(path_ + ".build-log", text); }

void Log::add_stack(std::string_view entries) const { append_to_file(path_ + ".stacks", entries); }

bool append_to_file(const std::string& path, std::string_view bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  const bool may_write = file >= 0 && is_allowed_size(lseek(file, 0, SEEK_END) + bytes.size());
  while (may_write && !bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written <= 0) break;
    bytes.remove_prefix(written);
  }
  close(file);
  return may_write && bytes.empty();
}

}  // namespace clcompare::layer
