#include "simulate/memory_watch.hpp"

#include <algorithm>
#include <cstring>

namespace clcompare::simulate {
namespace {

/// What a fresh piece of a buffer costs, in instructions. It bounds the memory that a sample takes.
constexpr std::int64_t piece_cost = 100;

constexpr std::size_t most_faults = 8;

MemorySpace space_of(const oclgrind::Memory& memory, const MemoryStep& step) {
  if (memory.getAddressSpace() == oclgrind::AddrSpaceLocal) return MemorySpace::local;
  if (memory.getAddressSpace() == oclgrind::AddrSpacePrivate) return MemorySpace::private_array;
  if (step.is_image) return MemorySpace::image;
  return step.is_constant ? MemorySpace::constant : MemorySpace::global;
}

const std::string& array_of(const MemoryStep& step, UseKind kind) {
  return kind == UseKind::write ? step.written_array : step.read_array;
}

/// Where an address lies in the allocation that it is nearest to.
struct Position {
  std::int64_t offset;
  std::optional<std::int64_t> size_bytes;  ///< empty if there is no such allocation
};

Position position_of(const oclgrind::Memory& memory, std::uint64_t address) {
  const std::uint64_t span = memory.extractOffset(~std::uint64_t{0}) + 1;
  const std::uint64_t start = (address + span / 2) / span * span;
  Position position{static_cast<std::int64_t>(address - start)};
  if (memory.isAddressValid(start)) position.size_bytes = memory.getBuffer(start)->size;
  return position;
}

std::string verb_for(bool writes) { return writes ? "writes" : "reads"; }

}  // namespace

MemoryWatch::MemoryWatch(const Simulation& simulation, const KernelCode& code,
                         std::map<std::size_t, std::size_t> buffer_at)
    : simulation_(simulation), code_(code), buffer_at_(std::move(buffer_at)) {
  for (const auto& [allocation, index] : buffer_at_) {
    if (is_only_read(simulation.instance.buffers[index])) only_read_.insert(allocation);
  }
}

void MemoryWatch::begin_group() {
  segments = {};
  repeats_ = {};
  races_.forget_local_memory();
}

void MemoryWatch::note(const oclgrind::Memory& memory, UseKind kind, std::uint64_t address,
                       std::size_t size_bytes, const std::uint8_t* stored) {
  if (size_bytes == 0) return;
  const bool is_valid = memory.isAddressValid(address, size_bytes);
  if (is_valid && memory.getAddressSpace() == oclgrind::AddrSpaceGlobal) {
    if (const auto buffer = buffer_at_.find(memory.extractBuffer(address));
        buffer != buffer_at_.end())
      extra_work += piece_cost *
                    simulation_.supply(buffer->second, memory.extractOffset(address), size_bytes);
  }
  const bool changes = is_valid && stored != nullptr &&
                       std::memcmp(memory.getPointer(address), stored, size_bytes) != 0;
  noted_.push_back(
      {{address, static_cast<std::uint32_t>(size_bytes), lane, changes}, &memory, kind, is_valid});
}

void MemoryWatch::count(const Runner& runner, std::size_t stretch, std::vector<Counts>& counts) {
  const MemoryStep& step = *code_.stretches[stretch].memory;
  for (const Noted& noted : noted_) {
    if (!noted.is_valid && !(has_made_up_data && step.from_data))
      add_overrun(runner, stretch, noted);
    if (noted.is_valid && simulation_.watch) tell_watcher(step, noted);
  }
  std::erase_if(noted_, [&](const Noted& noted) {
    return !noted.is_valid || (space_of(*noted.memory, step) == MemorySpace::private_array &&
                               !step.is_in_private_memory);
  });
  // A copy reads and writes, and a wide value moves in pieces. Each is a request of its own.
  std::vector<Touch> touches;
  while (!noted_.empty()) {
    const Noted first = noted_.front();
    touches.clear();
    for (Noted& noted : noted_) {
      Touch& rest = noted.touch;
      const bool lane_is_taken =
          !touches.empty() && touches.back().lane == rest.lane && !step.is_image;
      if (noted.memory->getAddressSpace() != first.memory->getAddressSpace() ||
          noted.kind != first.kind || lane_is_taken)
        continue;
      Touch& piece = touches.emplace_back(rest);
      piece.size_bytes = std::min<std::uint32_t>(rest.size_bytes, step.piece_bytes);
      rest.address += piece.size_bytes;
      rest.size_bytes -= piece.size_bytes;
      ++extra_work;
    }
    std::erase_if(noted_, [](const Noted& noted) { return noted.touch.size_bytes == 0; });
    const MemorySpace space = space_of(*first.memory, step);
    const std::size_t use = use_of(stretch, space, first);
    counts.resize(uses.size());
    count_request({runner, stretch, use, space, first.kind, step.is_merged, touches}, first,
                  counts[use]);
  }
}

void MemoryWatch::tell_watcher(const MemoryStep& step, const Noted& noted) const {
  const auto& [address, size_bytes, from_lane, changes] = noted.touch;
  const auto offset = static_cast<std::int64_t>(noted.memory->extractOffset(address));
  const unsigned space = noted.memory->getAddressSpace();
  const auto buffer = buffer_at_.find(noted.memory->extractBuffer(address));
  if (space == oclgrind::AddrSpaceLocal) {
    simulation_.watch("local " + array_of(step, noted.kind), noted.kind, offset, size_bytes);
  } else if (space == oclgrind::AddrSpaceGlobal && buffer != buffer_at_.end()) {
    simulation_.watch(simulation_.instance.buffers[buffer->second].name, noted.kind, offset,
                      size_bytes);
  }
}

void MemoryWatch::count_group_copy(const Runner& runner, std::size_t stretch,
                                   std::vector<Counts>& counts) {
  // Each element is read and then written, and a warp would take one for each lane.
  const std::vector<Noted> all = std::exchange(noted_, {});
  for (std::size_t i = 0; i < all.size(); ++i) {
    noted_.emplace_back(all[i]).touch.lane = static_cast<int>(i / 2 % runner.lanes);
    if (std::ssize(noted_) == 2L * runner.lanes || i + 1 == all.size())
      count(runner, stretch, counts);
  }
}

void MemoryWatch::add_split_barrier(std::size_t stretch, std::size_t waiting, std::size_t items) {
  const Place& place = code_.stretches[stretch].steps.back().place;
  if (has_made_up_data || !known_faults_.emplace(FaultKind::split_barrier, place, place).second)
    return;
  faults.push_back({FaultKind::split_barrier,
                    place.file,
                    {place.line},
                    "",
                    "In one work-group, " + std::to_string(waiting) + " of the " +
                        std::to_string(items) +
                        " work-items wait here, and the others never come."});
}

void MemoryWatch::count_request(const MemoryRequest& request, const Noted& first, Counts& sum) {
  Counts counts;
  const bool is_local = request.space == MemorySpace::local;
  if (request.space == MemorySpace::private_array) {
    count_private_traffic(request, counts);
    return add(sum, counts, request.runner.weight);
  }
  if (is_local) {
    count_local_passes(request, counts);
  } else {
    segments.count(request, counts);
    repeats_.count(request, counts);
  }
  if (request.kind == UseKind::atomic) atomics.count(request, counts);
  patterns.count(request, counts);
  add(sum, counts, request.runner.weight);

  const bool is_only_read =
      !is_local && only_read_.contains(first.memory->extractBuffer(first.touch.address));
  if (has_made_up_data || (is_only_read && request.kind == UseKind::read)) return;
  if (const auto race = races_.check(request)) add_race(*race, request, *first.memory);
}

std::size_t MemoryWatch::use_of(std::size_t stretch, MemorySpace space, const Noted& noted) {
  const auto [entry, is_new] = use_at_.try_emplace({stretch, space, noted.kind});
  if (!is_new) return entry->second;
  const MemoryStep& step = *code_.stretches[stretch].memory;
  const PlacedUse placed{
      code_.stretches[stretch].steps.back().place,
      {.array = array_of(step, noted.kind),
       .space = space,
       .kind = noted.kind,
       .element_bytes = std::min<int>(noted.touch.size_bytes, step.piece_bytes),
       .array_bytes = *position_of(*noted.memory, noted.touch.address).size_bytes,
       .from_data = step.from_data}};
  const auto same = std::ranges::find_if(uses, [&](const PlacedUse& other) {
    return other.place == placed.place && other.use.array == placed.use.array &&
           other.use.space == space && other.use.kind == noted.kind;
  });
  entry->second = same - uses.begin();
  if (same == uses.end()) uses.push_back(placed);
  return entry->second;
}

std::string MemoryWatch::name_item(std::int64_t group, int item) const {
  const auto& global = simulation_.dispatch.global;
  std::string ids;
  for (std::size_t axis = 0; axis < global.size(); ++axis) {
    const std::int64_t items = simulation_.local[axis];
    const std::int64_t groups = global[axis] / items;
    const auto& offset = simulation_.dispatch.offset;
    const std::int64_t first = offset.empty() ? 0 : offset[axis];
    ids += (axis > 0 ? ", " : "") + std::to_string(first + group % groups * items + item % items);
    group /= groups;
    item /= items;
  }
  return global.size() > 1 ? "(" + ids + ")" : ids;
}

void MemoryWatch::add_overrun(const Runner& runner, std::size_t stretch, const Noted& noted) {
  const Place& place = code_.stretches[stretch].steps.back().place;
  if (faults.size() >= most_faults ||
      !known_faults_.emplace(FaultKind::out_of_bounds, place, place).second)
    return;
  const std::string& array = array_of(*code_.stretches[stretch].memory, noted.kind);
  const Position position = position_of(*noted.memory, noted.touch.address);
  const std::int64_t size = noted.touch.size_bytes;
  std::string example = "Work-item " +
                        name_item(runner.group, runner.warp * runner.lanes + noted.touch.lane) +
                        " " + verb_for(noted.kind != UseKind::read);
  if (!position.size_bytes) {
    example += " far outside `" + array + "`.";
  } else if (position.offset % size == 0 && *position.size_bytes % size == 0) {
    example += " element " + std::to_string(position.offset / size) + " of `" + array +
               "`, which has only the elements 0 to " +
               std::to_string(*position.size_bytes / size - 1) + ".";
  } else {
    example += " " + std::to_string(size) + " bytes from byte " + std::to_string(position.offset) +
               " of `" + array + "`, which has " + std::to_string(*position.size_bytes) + " bytes.";
  }
  faults.push_back({FaultKind::out_of_bounds, place.file, {place.line}, array, example});
}

void MemoryWatch::add_race(const DataRace& race, const MemoryRequest& request,
                           const oclgrind::Memory& memory) {
  const Place& earlier = code_.stretches[race.earlier.stretch].steps.back().place;
  const Place& later = code_.stretches[race.later.stretch].steps.back().place;
  const auto& [low, high] = std::minmax(earlier, later);
  if (faults.size() >= most_faults ||
      !known_faults_.emplace(FaultKind::data_race, low, high).second)
    return;
  const ArrayUse& use = uses[request.use].use;
  const auto describe = [&](const Visit& visit, const Place& place, const std::string& what) {
    return name_item(visit.group, visit.item) + " " + verb_for(visit.writes) + " " + what +
           " on line " + std::to_string(place.line);
  };
  const std::string element =
      "element " + std::to_string(position_of(memory, race.address).offset / use.element_bytes) +
      " of `" + use.array + "`";
  KernelFault fault{FaultKind::data_race,
                    low.file,
                    {low.line},
                    use.array,
                    "Work-item " + describe(race.earlier, earlier, element) + ", and work-item " +
                        describe(race.later, later, "it") +
                        (race.earlier.group == race.later.group
                             ? ", with no barrier between."
                             : ". They are in different work-groups, which no barrier can order.")};
  if (high != low && high.file == low.file) fault.lines.push_back(high.line);
  faults.push_back(fault);
}

}  // namespace clcompare::simulate
