#pragma once

#include <filesystem>
#include <optional>

#include "clcompare/plan/bench.hpp"

namespace clcompare {

// Each winner is a small file of its own, so runs at the same time cannot spoil each other's.
// The cache only saves time: whatever it names is validated again, and its errors are ignored.

/// Where the winner is kept for this device, driver and source, at like sizes within a factor of
/// two. Empty if `folder` is.
std::filesystem::path tuning_cache_entry(const std::filesystem::path& folder, const Job& job,
                                         const Device& device, const Task& task);

std::optional<std::size_t> read_winner(const std::filesystem::path& entry, const Variant& variant);
void write_winner(const std::filesystem::path& entry, const Candidate& winner);

}  // namespace clcompare
