#include "trace/capture/staged_launch.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "clcompare/job/instance.hpp"

namespace clcompare {
namespace {

bool is_of_kind(const StagedLaunch& launch, const KindTotal& kind) {
  return launch.note.kind == kind.note->number && kind.log->calls.stem() == launch.note.log.data();
}

/// All of a launch but its code, and what its buffers hold.
auto shape_of(const StagedLaunch& launch) {
  std::vector<std::tuple<std::int64_t, std::uint32_t, std::string>> arguments;
  for (const layer::ArgumentNote& note : launch.arguments) {
    const std::string value = launch.read(std::to_string(arguments.size()) + ".value");
    arguments.emplace_back(note.bytes, note.same_as, value);
  }
  const auto& [global, local, offset] = launch.note.ranges;
  return std::tuple(global, local, offset, arguments);
}

/// The launch of a kind with the least `faults_of`.
const StagedLaunch* best_of_kind(const std::vector<StagedLaunch>& staged, const KindTotal& kind,
                                 const auto& faults_of) {
  const StagedLaunch* best = nullptr;
  for (const StagedLaunch& launch : staged) {
    if (!is_of_kind(launch, kind)) continue;
    if (best == nullptr || faults_of(launch) < faults_of(*best)) best = &launch;
  }
  return best;
}

}  // namespace

std::filesystem::path StagedLaunch::file_of(std::size_t argument, const std::string& ending) const {
  return folder / (std::to_string(argument) + "." + ending);
}

bool StagedLaunch::has_changed(std::size_t argument) const {
  return std::filesystem::exists(file_of(argument, "after"));
}

int StagedLaunch::changed_buffers() const {
  int count = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) count += has_changed(i) ? 1 : 0;
  return count;
}

std::string StagedLaunch::read(const std::filesystem::path& file) const {
  std::ifstream stream(folder / file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

std::vector<std::string> StagedLaunch::read_list(const std::filesystem::path& file) const {
  std::ifstream stream(folder / file, std::ios::binary);
  std::vector<std::string> entries;
  for (std::string entry; std::getline(stream, entry, '\0');) entries.push_back(entry);
  return entries;
}

std::vector<StagedUnit> StagedLaunch::read_units() const {
  std::vector<StagedUnit> units;
  for (std::string start = "unit0."; std::filesystem::exists(folder / (start + "source"));
       start = "unit" + std::to_string(units.size()) + ".") {
    StagedUnit unit{read(start + "source"), read(start + "binary"), read(start + "options"),
                    read(start + "folder")};
    std::string& source = unit.source;
    source.erase(source.find_last_not_of('\0') +
                 1);  // Some programs count the end into the length.
    // PyOpenCL ends a source with a line of its own, which differs in each build.
    source.resize(
        std::min(source.size(), source.rfind("\n\n__constant int pyopencl_defeat_cache_")));
    const auto headers = read_list(start + "headers");
    for (std::size_t i = 0; i + 1 < headers.size(); i += 2)
      unit.headers.emplace(headers[i], headers[i + 1]);
    units.push_back(std::move(unit));
  }
  return units;
}

std::vector<StagedLaunch> read_staged_launches(const std::filesystem::path& staging_folder) {
  std::vector<StagedLaunch> staged;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(staging_folder, no_folder)) {
    for (const auto& note : read_notes<layer::LaunchNote>(entry.path() / "launch")) {
      StagedLaunch launch{entry.path(), note,
                          read_notes<layer::ArgumentNote>(entry.path() / "arguments")};
      launch.problem = launch.read("problem");
      staged.push_back(std::move(launch));
    }
  }
  return staged;
}

const StagedLaunch* most_typical(const std::vector<StagedLaunch>& staged, const KindTotal& kind) {
  // A buffer that a launch left as it was checks little. Of the launches that took about the usual
  // time, a late one has the likelier data.
  const auto faults_of = [&](const StagedLaunch& launch) {
    const double distance =
        std::abs(std::log((launch.note.device_s + 1e-6) / (kind.durations.median_s + 1e-6)));
    return std::tuple(!launch.problem.empty(), -launch.changed_buffers(),
                      std::max(distance, std::log(1.5)), -launch.note.ordinal);
  };
  return best_of_kind(staged, kind, faults_of);
}

const StagedLaunch* nearest_to_middle(const std::vector<StagedLaunch>& staged,
                                      const KindTotal& kind) {
  return best_of_kind(staged, kind, [&](const StagedLaunch& launch) {
    const std::int64_t ordinal = launch.note.ordinal;
    return std::tuple(!launch.problem.empty(), std::abs(2 * ordinal - kind.launches - 1), ordinal);
  });
}

std::vector<const StagedLaunch*> unlike_launches(const std::vector<StagedLaunch>& staged,
                                                 const std::vector<KindTotal>& kinds,
                                                 const std::string& kernel,
                                                 const StagedLaunch& kept) {
  constexpr std::size_t most = 3;
  const auto units = kept.read_units();
  std::vector<const StagedLaunch*> all;
  for (const KindTotal& kind : kinds) {
    for (const StagedLaunch& launch : staged) {
      if (kind.kernel() == kernel && is_of_kind(launch, kind) && launch.problem.empty() &&
          launch.read_units() == units)
        all.push_back(&launch);
    }
  }
  // The layer numbers its folders as it goes.
  std::ranges::sort(all, {}, [](const StagedLaunch* launch) {
    return std::pair(launch->folder.native().size(), launch->folder);
  });
  const auto items_of = [](const StagedLaunch* launch) {
    return items_in(used_dimensions(launch->note.ranges.global));
  };
  std::vector<const StagedLaunch*> chosen;
  std::set shapes{shape_of(kept)};
  if (all.empty()) return chosen;
  for (const StagedLaunch* launch :
       {std::ranges::min(all, {}, items_of), std::ranges::max(all, {}, items_of), all.front(),
        all.back()}) {
    if (chosen.size() < most && shapes.insert(shape_of(*launch)).second) chosen.push_back(launch);
  }
  return chosen;
}

}  // namespace clcompare
