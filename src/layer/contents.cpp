#include "layer/contents.hpp"

#include <utility>

namespace clcompare::layer {
namespace {

constexpr std::size_t most_places = 65536;
constexpr std::uint64_t most_probed_bytes = 256U << 20U;  ///< that are on their way at once
constexpr std::uint64_t most_spare_bytes = most_probed_bytes / 2;

/// To get fresh pages takes several times as long as to copy into them.
std::shared_ptr<std::string> take_room_for_probe(std::uint64_t bytes) {
  std::unique_lock lock(state().mutex);
  auto& spare = state().spare_probe_room;
  if (spare && spare->size() >= bytes) return std::exchange(spare, nullptr);
  lock.unlock();
  return std::make_shared<std::string>(bytes, '\0');
}

/// Reads what an upload is about to replace. Nothing else tells whether kernels that could have
/// written a buffer have done so.
void probe(Call& call, const HostCopy& copy, const std::shared_ptr<Memory>& memory,
           std::uint64_t hash) {
  Command command(call, Action::probe, queue_of(copy.queue), {});
  command.record.subject = memory->number;
  command.time();
  const std::uint64_t size = copy.host.size();
  const auto room = take_room_for_probe(size);
  command.pending.when_done = [room, size, memory, hash, &record = command.record] {
    const bool is_kept = hash_of_whole({room->data(), size}, memory->context) == hash;
    const std::lock_guard lock(state().mutex);
    state().probed_bytes -= size;
    if (size <= most_spare_bytes) state().spare_probe_room = room;
    if (is_kept) record.flags |= flag::held;
    if (!is_kept) memory->do_kernels_write_it = true;
  };
  command.enqueued(driver.clEnqueueReadBuffer(copy.queue, copy.handle, CL_FALSE, copy.place, size,
                                              room->data(), 0, nullptr, command.event()));
  call.end_own_record();
}

/// An upload's bytes may be yet to come from a readback. The program may also fill them later, and
/// then set an event that the upload waits for.
bool are_final(const HostBytes& host) {
  if (is_yet_to_arrive(host.start, host.extent())) return false;
  const std::lock_guard lock(state().mutex);
  return state().open_user_events.empty();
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

UploadedBytes note_upload(Call& call, const std::shared_ptr<Memory>& memory, const HostCopy& copy) {
  if (memory->parent || copy.host.start == nullptr) {
    forget_contents(copy.handle);
    return {};
  }
  const std::uint64_t hash = are_final(copy.host) ? hash_of_copy(copy.host, memory->context) : 0;
  const bool is_in_order = !queue_of(copy.queue)->is_out_of_order;

  std::unique_lock lock(state().mutex);
  const auto found = memory->contents.find({copy.place, copy.host.size()});
  const Contents before = found == memory->contents.end() ? Contents{} : found->second;
  forget_overlaps(*memory, copy);
  keep_contents(*memory, copy, {hash, memory->version});
  if (hash == 0 || hash != before.hash) return {hash};
  if (before.version == memory->version) return {hash, true};
  if (memory->do_kernels_write_it || memory->pixel_bytes != 0 || !is_in_order ||
      copy.host.size() < least_telling_bytes || state().probed_bytes >= most_probed_bytes)
    return {hash};
  state().probed_bytes += copy.host.size();
  lock.unlock();
  probe(call, copy, memory, hash);
  return {hash};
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

void forget_all_contents() {
  const std::lock_guard lock(state().mutex);
  for (const auto& [handle, memory] : state().memories) {
    memory->contents.clear();
    ++memory->version;
  }
}

}  // namespace clcompare::layer
