// Which launches are captured, and which captures make room for them.

#include "layer/capture_policy.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "layer/disk_room.hpp"

namespace clcompare::layer {
namespace {

constexpr std::int64_t growth = 4;
constexpr std::int64_t fine_growth = 2;  ///< leaves a capture in the middle third of the launches
constexpr double least_share = 0.01;
constexpr std::size_t most_untried_kinds = 512;
constexpr std::int64_t most_kept_of_a_kind = 3;
constexpr std::uint64_t staged_limits = 8;  ///< the staging folder takes this many times the limit

const CaptureSettings* settings = nullptr;

double all_launches_ns() {
  double total_ns = 0;
  for (const auto& [kernel, kinds] : state().launch_kinds) {
    for (const auto& [key, kind] : kinds) total_ns += kind.total_ns();
  }
  return total_ns;
}

bool is_asked_for(std::string name) {
  for (char& letter : name) letter = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  return settings->kernels.find("," + name + ",") != std::string::npos;
}

std::uint64_t bytes_in(const std::vector<StagedCapture>& staged) {
  std::uint64_t bytes = 0;
  for (const StagedCapture& capture : staged) bytes += capture.bytes;
  return bytes;
}

/// A kind keeps its first capture, whose outputs are the likeliest to differ from what they
/// replace.
auto find_spare(std::vector<StagedCapture>& staged, const CommandKind& kind,
                std::uint64_t room_bytes) {
  const auto first = std::ranges::find(staged, &kind, &StagedCapture::kind);
  if (std::ranges::count(staged, &kind, &StagedCapture::kind) > most_kept_of_a_kind)
    return std::ranges::find(first + 1, staged.end(), &kind, &StagedCapture::kind);
  if (bytes_in(staged) <= room_bytes) return staged.end();
  std::unordered_map<const CommandKind*, std::int64_t> counts;
  for (const StagedCapture& capture : staged) ++counts[capture.kind];
  // The newest has not run yet, so its worth is unknown.
  return std::ranges::min_element(
      staged.begin(), staged.end() - 1, {}, [&](const StagedCapture& capture) {
        const bool is_only_one = counts[capture.kind] == 1;
        const CommandKind& own = *capture.kind;
        return std::pair(is_only_one, settings->takes_every_kernel ? own.count : own.total_ns());
      });
}

}  // namespace

void read_capture_settings() {
  const char* folder = std::getenv(staging_folder_variable);
  const char* kernels = std::getenv(kernels_variable);
  const char* limit = std::getenv(capture_limit_variable);
  if (folder == nullptr || limit == nullptr) return;
  settings = new CaptureSettings{folder, kernels == nullptr ? "" : kernels,
                                 std::strtoull(limit, nullptr, 10),
                                 std::getenv(every_kernel_variable) != nullptr};
}

bool is_capturing() { return settings != nullptr; }

const CaptureSettings& capture_settings() { return *settings; }

bool is_due_for_capture(const Kernel& kernel, CommandKind& kind) {
  const std::lock_guard lock(state().mutex);
  if (kind.count + 1 < kind.next_capture) return false;
  kind.next_capture = (kind.count + 1) * (settings->takes_every_kernel ? fine_growth : growth);
  if (!settings->kernels.empty()) return is_asked_for(kernel.name);
  if (settings->takes_every_kernel) return true;
  if (kind.count == 0) return ++state().untried_kinds <= most_untried_kinds;
  return kind.total_ns() >= least_share * all_launches_ns();
}

void make_room(const StagedCapture& capture) {
  const std::lock_guard lock(state().mutex);
  auto& staged = state().staged_captures;
  const std::uint64_t room_bytes =
      std::min<std::uint64_t>(staged_limits * settings->limit_bytes,
                              allowed_bytes(settings->staging_folder, bytes_in(staged)));
  if (capture.bytes > room_bytes) {
    throw Obstacle{
        "its data would take room on the disk that the program may need. Set TMPDIR to a folder "
        "with more room"};
  }
  staged.push_back(capture);
  for (auto spare = find_spare(staged, *capture.kind, room_bytes); spare != staged.end();
       spare = find_spare(staged, *capture.kind, room_bytes)) {
    std::error_code ignored;
    std::filesystem::remove_all(spare->folder, ignored);
    staged.erase(spare);
  }
}

}  // namespace clcompare::layer
