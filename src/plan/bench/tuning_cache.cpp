#include "plan/bench/tuning_cache.hpp"

#include <bit>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

std::string as_text(const Candidate& candidate) {
  std::string text;
  for (const auto& [name, value] : candidate.tuning) text += fmt::format("{} = {}\n", name, value);
  return text;
}

}  // namespace

std::filesystem::path tuning_cache_entry(const std::filesystem::path& folder, const Job& job,
                                         const Device& device, const Task& task) {
  if (folder.empty()) return {};
  auto key =
      fmt::format("{}\n{}\n{}\n{} {} {} {} {} {} {}", device.name, device.platform, device.driver,
                  device.compute_units, job.hash, task.variant, name_of(task.precision),
                  std::bit_width(static_cast<std::uint64_t>(task.size)), format_range(task.local),
                  task.extra_options);
  // Sizes that whole vectors or whole tiles divide have winners of their own.
  key += fmt::format(" {} {}", task.size % 4 == 0, task.size % 128 == 0);
  for (const auto& [name, value] : task.overrides) {
    key += fmt::format(" {} {}", name, std::bit_width(static_cast<std::uint64_t>(value)));
  }
  return folder / fingerprint(key);
}

std::optional<std::size_t> read_winner(const std::filesystem::path& entry, const Variant& variant) {
  try {
    const auto text = read_text_file(entry, 64 * kibi);
    for (std::size_t i = 0; i < variant.candidates.size(); ++i) {
      if (as_text(variant.candidates[i]) == text) return i;
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void write_winner(const std::filesystem::path& entry, const Candidate& winner) {
  if (entry.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(entry.parent_path(), ignored);
  try {
    write_file_atomically(entry, as_text(winner));
  } catch (const InputError&) {
    return;
  }
}

}  // namespace clcompare
