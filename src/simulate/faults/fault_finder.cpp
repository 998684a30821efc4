#include "simulate/faults/fault_finder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <llvm/ADT/StringExtras.h>

namespace clcompare::simulate {
namespace {

constexpr std::size_t most_faults = 8;

/// What the record of a word of global memory costs, in instructions.
constexpr std::int64_t record_cost = 8;

/// CLK_IMAGE_MEM_FENCE. Images lie in global memory.
constexpr std::uint64_t image_fence = 4;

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

bool is_local(const Access& access) {
  return access.memory.getAddressSpace() == oclgrind::AddrSpaceLocal;
}

std::string verb_for(VisitKind kind) {
  if (kind == VisitKind::atomic) return "atomically changes";
  return kind == VisitKind::read || kind == VisitKind::peek ? "reads" : "writes";
}

std::string why_unordered(const Visit& earlier, const Visit& later, bool in_local_memory) {
  if (earlier.group != later.group)
    return ". They are in different work-groups, which no barrier can order.";
  if (earlier.barriers_passed == later.barriers_passed) return ", with no barrier between.";
  return std::string(". No barrier between them has the flag ") +
         (in_local_memory ? "CLK_LOCAL_MEM_FENCE." : "CLK_GLOBAL_MEM_FENCE.");
}

}  // namespace

FaultFinder::FaultFinder(const Simulation& simulation, const KernelCode& code,
                         const std::map<std::size_t, std::size_t>& buffer_at)
    : simulation_(simulation), code_(code) {
  const auto& arguments = simulation.dispatch.arguments;
  for (const auto& [allocation, index] : buffer_at) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (code.written[i] && arguments[i] == Argument(BufferArgument{index}))
        written_.insert(allocation);
    }
    const auto& fill = simulation.instance.buffers[index].fill;
    if (fill && (fill->kind != FillKind::constant || !fill->of_fields.empty()))
      varied_.insert(allocation);
  }
}

void FaultFinder::begin_group() {
  barriers_passed_ = global_races_.fenced_barriers = 0;
  local_races_ = {};
  follows_skip = false;
}

void FaultFinder::pass_barrier(std::uint64_t fences) {
  ++barriers_passed_;
  if ((fences & CLK_LOCAL_MEM_FENCE) != 0) local_races_.fenced_barriers = barriers_passed_;
  if ((fences & (CLK_GLOBAL_MEM_FENCE | image_fence)) != 0)
    global_races_.fenced_barriers = barriers_passed_;
}

std::int64_t FaultFinder::work() const {
  return record_cost * static_cast<std::int64_t>(global_races_.words());
}

void FaultFinder::check(const Actor& actor, const Access& access) {
  const MemoryStep& step = *code_.stretches[actor.stretch].memory;
  if (has_false_values() && !step.is_sure) return;
  const oclgrind::Memory& memory = access.memory;
  if (!memory.isAddressValid(access.address, access.size_bytes)) return add_overrun(actor, access);
  // A jump can bring together two iterations that a barrier would have kept apart.
  if (follows_skip && step.is_in_loop_with_barrier) return;
  if (is_local(access) || (memory.getAddressSpace() == oclgrind::AddrSpaceGlobal &&
                           written_.contains(memory.extractBuffer(access.address))))
    look_for_race(actor, access);
}

VisitKind FaultFinder::kind_of_visit(const Access& access, const MemoryStep& step) const {
  if (access.kind == UseKind::atomic) return VisitKind::atomic;
  if (access.kind == UseKind::read) return step.is_peek ? VisitKind::peek : VisitKind::read;
  // Among the zeros of a fresh array, a write may meet its own value by chance.
  const bool puts_back =
      !is_local(access) && varied_.contains(access.memory.extractBuffer(access.address)) &&
      std::memcmp(access.memory.getPointer(access.address), access.stored, access.size_bytes) == 0;
  return puts_back ? VisitKind::rewrite : VisitKind::write;
}

void FaultFinder::look_for_race(const Actor& actor, const Access& access) {
  const MemoryStep& step = *code_.stretches[actor.stretch].memory;
  RaceFinder& races = is_local(access) ? local_races_ : global_races_;
  Visit now{.group = actor.group,
            .lanes = std::uint64_t{1} << actor.lane,
            .barriers_passed = barriers_passed_,
            .stretch = static_cast<std::uint32_t>(actor.stretch),
            .warp = static_cast<std::int16_t>(actor.warp),
            .kind = kind_of_visit(access, step)};
  for (std::size_t at = 0; at < access.size_bytes; ++at) {
    const std::uint64_t address = access.address + at;
    if (at >= step.unused_bytes.size() || !step.unused_bytes[at]) {
      now.bytes |= 1U << address % 4;
      if (access.stored != nullptr)
        now.value |= std::uint32_t{access.stored[at]} << address % 4 * 8;
    }
    if (now.bytes == 0 || (address % 4 < 3 && at + 1 < access.size_bytes)) continue;
    if (const auto rival = races.visit(address / 4, now)) add_race(*rival, now, access);
    now.value = now.bytes = 0;
  }
}

bool FaultFinder::is_new(FaultKind kind, const Place& first, const Place& second) {
  return faults.size() < most_faults && known_.emplace(kind, first, second).second;
}

void FaultFinder::add_split_barrier(std::size_t stretch, std::size_t waiting, std::size_t items) {
  const Stretch& barrier = code_.stretches[stretch];
  const Place& place = barrier.steps.back().place;
  if (follows_skip || (simulation_.lacks_data && !barrier.memory->is_sure) ||
      !is_new(FaultKind::split_barrier, place, place))
    return;
  has_plain_fault |= barrier.memory->is_sure;
  faults.push_back({FaultKind::split_barrier,
                    place.file,
                    {place.line},
                    "",
                    "In one work-group, " + std::to_string(waiting) + " of the " +
                        std::to_string(items) +
                        " work-items wait here, and the others never come."});
}

void FaultFinder::add_unawaited_copy(std::size_t stretch) {
  const Stretch& copy = code_.stretches[stretch];
  const Place& place = copy.steps.back().place;
  if (has_false_values() || !is_new(FaultKind::unawaited_copy, place, place)) return;
  faults.push_back({FaultKind::unawaited_copy,
                    place.file,
                    {place.line},
                    copy.memory->written_array,
                    "A work-group ends with no wait_group_events for the copy on line " +
                        std::to_string(place.line) + "."});
}

std::string FaultFinder::name_actor(std::int64_t group, int warp, int lane) const {
  if (warp == copying_warp) return "a work-group's copy";
  std::int64_t item = std::int64_t{warp} * simulation_.lanes + lane;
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
  return "work-item " + (global.size() > 1 ? "(" + ids + ")" : ids);
}

void FaultFinder::add_overrun(const Actor& actor, const Access& access) {
  const Stretch& stretch = code_.stretches[actor.stretch];
  const Place& place = stretch.steps.back().place;
  has_plain_fault |= stretch.memory->is_sure;
  if (!is_new(FaultKind::out_of_bounds, place, place)) return;
  const std::string& array = array_of(*stretch.memory, access.kind);
  const Position position = position_of(access.memory, access.address);
  const auto size = static_cast<std::int64_t>(access.size_bytes);
  std::string example = name_actor(actor.group, actor.warp, actor.lane) +
                        (access.kind == UseKind::read ? " reads" : " writes");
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
  example.front() = llvm::toUpper(example.front());
  faults.push_back({FaultKind::out_of_bounds, place.file, {place.line}, array, example});
}

void FaultFinder::add_race(const Visit& earlier, const Visit& later, const Access& access) {
  const auto place_of = [&](const Visit& visit) -> const Place& {
    return code_.stretches[visit.stretch].steps.back().place;
  };
  const auto& [low, high] = std::minmax(place_of(earlier), place_of(later));
  if (!is_new(FaultKind::data_race, low, high)) return;
  const std::string& array = array_of(*code_.stretches[later.stretch].memory, access.kind);
  const auto describe = [&](const Visit& visit, const std::string& what) {
    return name_actor(visit.group, visit.warp, std::countr_zero(visit.lanes)) + " " +
           verb_for(visit.kind) + " " + what + " on line " + std::to_string(place_of(visit).line);
  };
  const std::size_t element = access.memory.extractOffset(access.address) / access.size_bytes;
  KernelFault fault{
      FaultKind::data_race,
      low.file,
      {low.line},
      array,
      describe(earlier, "element " + std::to_string(element) + " of `" + array + "`") + ", and " +
          describe(later, "it") + why_unordered(earlier, later, is_local(access))};
  fault.example.front() = llvm::toUpper(fault.example.front());
  if (high != low && high.file == low.file) fault.lines.push_back(high.line);
  faults.push_back(fault);
}

}  // namespace clcompare::simulate
