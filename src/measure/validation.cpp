#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "clcompare/core/stopwatch.hpp"
#include "clcompare/job/data.hpp"
#include "clcompare/measure/expected.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/measure/measure_case.hpp"
#include "measure/element_name.hpp"

namespace clcompare {
namespace {

/// One flag for each scalar of a buffer; empty where none is set.
using Flags = std::vector<bool>;

template <typename Word>
Flags flag_words_of(std::span<const std::byte> memory, std::byte repeated) {
  Word pattern{};
  std::memset(&pattern, static_cast<int>(repeated), sizeof(pattern));
  const auto* words = reinterpret_cast<const Word*>(memory.data());
  const std::size_t count = memory.size() / sizeof(Word);
  Word found = 0;
#pragma omp parallel for simd reduction(| : found) if (parallel : count > 1000000)
  for (std::size_t i = 0; i < count; ++i) found |= words[i] == pattern ? 1 : 0;
  Flags flags(found == 0 ? 0 : count);
  for (std::size_t i = 0; i < flags.size(); ++i) flags[i] = words[i] == pattern;
  return flags;
}

Flags flag_poison(const Buffer& buffer, std::span<const std::byte> memory, Poison poison) {
  if (!is_poisoned(buffer)) return {};
  const auto repeated = poison_byte(poison, buffer.type.scalar);  // A struct is flagged by bytes.
  const auto width = size_bytes(buffer.type.scalar);
  if (width == 1) return flag_words_of<std::uint8_t>(memory, repeated);
  if (width == 2) return flag_words_of<std::uint16_t>(memory, repeated);
  if (width == 4) return flag_words_of<std::uint32_t>(memory, repeated);
  return flag_words_of<std::uint64_t>(memory, repeated);
}

Mismatch describe_unwritten_field(const Buffer& buffer, const Flags& first, const Flags& second) {
  if (first.empty() || second.empty()) return std::nullopt;
  const auto is_poison_twice = [&](std::size_t start, std::size_t bytes) {
    for (std::size_t at = start; at < start + bytes; ++at) {
      if (!first[at] || !second[at]) return false;
    }
    return true;
  };
  for (std::int64_t element = 0; element < buffer.count; ++element) {
    for (const Field& field : buffer.struct_type->fields) {
      const int lanes = field.type.lanes;
      for (std::int64_t i = 0; i < length_of(field) * lanes; ++i) {
        const std::size_t at =
            element * element_bytes(buffer) + field.offset_bytes +
            (i / lanes * stored_lanes(field.type) + i % lanes) * size_bytes(field.type.scalar);
        if (!is_poison_twice(at, size_bytes(field.type.scalar))) continue;
        return fmt::format(
            "{}[{}].{}{} was never written: check the range, or give the buffer a fill if that is "
            "meant",
            buffer.name, element, field.name, subscripts_of(i / lanes, field.extents));
      }
    }
  }
  return std::nullopt;
}

Mismatch describe_unwritten(const Buffer& buffer, const Flags& first, const Flags& second) {
  if (buffer.struct_type) return describe_unwritten_field(buffer, first, second);
  const std::size_t lanes = stored_lanes(buffer.type);
  std::int64_t unwritten = 0;
  std::size_t first_index = 0;
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    const bool is_padding = static_cast<int>(i % lanes) >= buffer.type.lanes;
    if (!is_padding && first[i] && second[i] && unwritten++ == 0) first_index = i / lanes;
  }
  if (unwritten == 0) return std::nullopt;
  return fmt::format(
      "{} of the {} values of buffer \"{}\" were never written, the first at {}: check the "
      "range, or give the buffer a fill if that is meant",
      unwritten, buffer.count * buffer.type.lanes, buffer.name,
      name_of_element(buffer, static_cast<std::int64_t>(first_index)));
}

void require_right(const Mismatch& mismatch) {
  if (mismatch) throw CaseFailure(Status::wrong, *mismatch);
}

/// A user's function works on the host's own copy of the inputs.
Mismatch changed_host_input(const Subject& subject) {
  for (std::size_t i = 0; i < subject.instance.buffers.size(); ++i) {
    const auto& buffer = subject.instance.buffers[i];
    const auto input = subject.data.inputs.at(i);
    if (input.empty() || needs_restoring(buffer)) continue;
    const auto fresh = allocate_pageable(input.size());
    fill_buffer(buffer, fresh.memory);
    if (std::memcmp(fresh.memory.data(), input.data(), input.size()) != 0)
      return describe_changed_input(buffer);
  }
  return std::nullopt;
}

void poison_host_outputs(const Subject& subject, Poison poison) {
  for (std::size_t i = 0; i < subject.instance.buffers.size(); ++i)
    poison_memory(subject.data.outputs.at(i), poison, subject.instance.buffers[i].type.scalar);
}

double poisoned_round_trip(const Subject& subject, Poison poison) {
  auto& execution = subject.execution;
  subject.heartbeat(Step::preparing);
  poison_host_outputs(subject, poison);
  subject.heartbeat(Step::running);
  execution.poison(poison);
  execution.before_upload();
  subject.heartbeat(Step::running);
  const double elapsed_s = seconds_taken([&] { execution.round_trip(); });
  execution.after_readback();
  require_right(execution.damaged_guard());
  subject.heartbeat(Step::preparing);
  return elapsed_s;
}

void judge_later_run(const Subject& subject) {
  subject.execution.readback();
  subject.execution.after_readback();
  subject.heartbeat(Step::preparing);
  if (const auto mismatch = subject.reference.judge(subject.data.outputs)) {
    throw MismatchFailure(
        "the output changes from run to run (a race, a write to an \"in\" buffer, or "
        "a read of an output or a scratch buffer before it is written): " +
        *mismatch);
  }
}

}  // namespace

double validate(const Subject& subject) {
  const auto& buffers = subject.instance.buffers;
  const auto& outputs = subject.data.outputs;
  const double elapsed_s = poisoned_round_trip(subject, Poison::first);
  if (subject.transfer == Transfer::none && subject.instance.native)
    require_right(changed_host_input(subject));
  const auto mismatch = subject.reference.judge(outputs);

  std::vector<Flags> suspects;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    suspects.push_back(flag_poison(buffers[i], outputs.at(i), Poison::first));
  }
  // A right value can equal one poison by chance, but not two.
  if (!std::ranges::all_of(suspects, &Flags::empty)) {
    poisoned_round_trip(subject, Poison::second);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const auto again = flag_poison(buffers[i], outputs.at(i), Poison::second);
      require_right(describe_unwritten(buffers[i], suspects[i], again));
    }
  }
  if (mismatch) throw MismatchFailure(*mismatch);
  return elapsed_s;
}

void validate_timed_output(const Subject& subject) {
  subject.heartbeat(Step::running);
  judge_later_run(subject);
}

void validate_last_run(const Subject& subject) {
  // One more run, on other poison and with nothing uploaded anew, shows whether the timed runs
  // lived off what earlier ones left behind.
  auto& execution = subject.execution;
  subject.heartbeat(Step::running);
  execution.watch_launches(true);
  execution.poison(Poison::second);
  execution.restore();
  execution.kernel();
  judge_later_run(subject);
}

}  // namespace clcompare
