#include "layer/contents.hpp"

#include <bit>

namespace clcompare::layer {
namespace {

constexpr std::size_t most_places = 65536;

/// Reads what an upload is about to replace. Nothing else tells whether kernels that could have
/// written a buffer have done so.
void probe(const HostCopy& copy, const std::shared_ptr<Memory>& memory, const Command& command) {
  const auto bytes = std::make_shared<std::string>(copy.host.size(), '\0');
  cl_event event = nullptr;
  if (driver.clEnqueueReadBuffer(copy.queue, copy.handle, CL_FALSE, copy.place, bytes->size(),
                                 bytes->data(), 0, nullptr, &event) != CL_SUCCESS)
    return;
  await(command.queue, {.event = event, .when_done = [bytes, memory, &record = command.record] {
                          const bool is_kept = (hash_of(*bytes) ^ memory->context) == record.hash;
                          const std::lock_guard lock(state().mutex);
                          memory->do_kernels_keep_it =
                              is_kept && memory->do_kernels_keep_it.value_or(true);
                          if (is_kept) record.flags |= flag::held;
                        }});
}

void keep_contents(Memory& memory, const HostCopy& copy, const Contents& contents) {
  if (memory.contents.size() == most_places) memory.contents.clear();
  memory.contents[{copy.place, copy.host.size()}] = contents;
}

/// Drops what is known of the places that an upload overlaps. Those of an image all may.
void forget_overlaps(Memory& memory, const HostCopy& copy) {
  auto& contents = memory.contents;
  if (memory.pixel_bytes != 0) return contents.clear();
  auto entry = contents.lower_bound({copy.place + copy.host.size(), 0});
  while (entry != contents.begin()) {
    const auto [offset, size] = (--entry)->first;
    if (offset + size <= copy.place) break;
    entry = contents.erase(entry);
  }
}

}  // namespace

void note_upload(const std::shared_ptr<Memory>& memory, const HostCopy& copy, Command& command) {
  if (memory->parent || copy.host.start == nullptr) return forget_contents(copy.handle);
  Record& record = command.record;
  std::unique_lock lock(state().mutex);
  // The program may fill the bytes later, and then set the event that the upload waits for.
  const bool are_final = state().open_user_events.empty();
  lock.unlock();
  record.hash = are_final ? hash_of_copy(copy.host, memory->context) : 0;

  lock.lock();
  const auto found = memory->contents.find({copy.place, copy.host.size()});
  const Contents before = found == memory->contents.end() ? Contents{} : found->second;
  forget_overlaps(*memory, copy);
  keep_contents(*memory, copy, {record.hash, memory->version});
  if (record.hash == 0 || record.hash != before.hash) return;
  const bool is_untouched = before.version == memory->version;
  // The 1st, 4th, 16th, ... doubtful upload is probed, and the others are taken to be alike.
  const bool is_probed = !is_untouched && std::has_single_bit(++memory->doubtful_uploads) &&
                         std::countr_zero(memory->doubtful_uploads) % 2 == 0 &&
                         memory->do_kernels_keep_it.value_or(true) && memory->pixel_bytes == 0 &&
                         !command.queue->is_out_of_order;
  if (is_untouched || (!is_probed && memory->do_kernels_keep_it.value_or(false)))
    record.flags |= flag::held;
  lock.unlock();
  if (is_probed) probe(copy, memory, command);
}

void note_readback(Memory& memory, const HostCopy& copy, std::uint64_t version,
                   std::uint64_t hash) {
  const std::lock_guard lock(state().mutex);
  if (hash == 0 || memory.parent || version != memory.version) return;
  forget_overlaps(memory, copy);
  keep_contents(memory, copy, {hash, version});
}

void forget_contents(cl_mem handle) {
  const auto memory = memory_of(handle);
  const std::lock_guard lock(state().mutex);
  memory->root().contents.clear();
  ++memory->root().version;
}

}  // namespace clcompare::layer
