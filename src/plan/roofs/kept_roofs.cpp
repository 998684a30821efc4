#include "clcompare/plan/kept_roofs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/core/cpu_time.hpp"
#include "clcompare/core/files.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/result/file.hpp"

namespace clcompare {
namespace {

/// A roof that is too low would flatter a kernel, so the probe may pass it by little.
constexpr double most_lead_of_probe = 1.15;

/// A core that is shared with another thread, or another virtual machine, loses much unseen.
constexpr double most_lag_of_probe_on_cpu = 1.5;
constexpr double most_lag_of_probe_on_gpu = 1.15;

/// The share of the cores that other programs took meanwhile, or 0 if the system does not say.
double load_during(const std::function<void()>& action) {
  const CpuAccounts before = read_cpu_accounts_with_children();
  action();
  return share_taken_by_others(before, read_cpu_accounts_with_children()).value_or(0);
}

bool has_usual_roofs(const Device& device) {
  const Roofs& roofs = device.roofs;
  return roofs.f32_flops_per_s && roofs.memory_bytes_per_s &&
         (roofs.f64_flops_per_s || !device.has_fp64) &&
         (roofs.to_device_bytes_per_s || device.type == DeviceType::native);
}

void copy_roof(const RoofKind& kind, const Roofs& from, Roofs& to) {
  if (!(from.*kind.field) || is_listed(to, kind)) return;
  to.*kind.field = from.*kind.field;
  if (const ProbeOutcome* outcome = outcome_of(from, kind)) to.probes.push_back(*outcome);
}

/// Only figures are taken, so that a probe which failed once is tried again.
Roofs usual_part_of(const Roofs& all) {
  Roofs usual{
      .working_sets = all.working_sets, .intensities = all.intensities, .transfers = all.transfers};
  for (const RoofKind& kind : roof_kinds()) {
    if (kind.is_usual) copy_roof(kind, all, usual);
  }
  return usual;
}

void copy_requested(const RoofRequest& request, const Roofs& from, Roofs& to) {
  for (const RoofField field : request.roofs) copy_roof(kind_of(field), from, to);
  for (const std::string& function : request.functions) {
    if (const auto rate = from.calls_per_s.find(function); rate != from.calls_per_s.end())
      to.calls_per_s.insert(*rate);
  }
}

/// Load slows the probe, and leaves the roofs as true as they were.
double most_lag_of_probe(const Device& device, double load) {
  return runs_on_host(device) ? most_lag_of_probe_on_cpu / std::pow(1 - std::min(load, 0.75), 2)
                              : most_lag_of_probe_on_gpu;
}

void write_kept_file(const std::filesystem::path& file, const Result& kept) try {
  create_folders(file.parent_path());
  write_file_atomically(file, render_json(kept));
} catch (const InputError&) {
  return;
}

}  // namespace

/// Roofs from --quick or from a busy machine have files of their own, and serve only runs like
/// theirs.
struct KeptRoofs::Entry {
  bool is_quick = false;
  bool was_busy = false;
  Result file;

  Roofs& roofs() { return file.devices.front().roofs; }
};

KeptRoofs::KeptRoofs(std::filesystem::path folder, const Result& run)
    : folder_(std::move(folder)), version_(run.tool.version), machine_(run.machine) {}

std::filesystem::path KeptRoofs::file_of(const Device& device, bool quick, bool is_busy) const {
  // Two GPUs of one model may have different links, so the id counts too.
  std::string key = fmt::format("{}\n{}\n{}\n{} {} {} {}\n{}\n{}\n{} {}", version_, machine_.cpu,
                                machine_.os, machine_.cores, machine_.physical_cores,
                                machine_.cpu_quota.value_or(0), machine_.memory_bytes, device.name,
                                device.platform, device.driver, device.compute_units);
  for (const auto* settings : {&machine_.environment, &device.settings}) {
    for (const auto& [name, value] : *settings) key += fmt::format("\n{}={}", name, value);
  }
  return folder_ / fmt::format("{}-{}{}{}.json", device.id, fingerprint(key), quick ? "-quick" : "",
                               is_busy ? "-busy" : "");
}

/// The best first.
std::vector<KeptRoofs::Entry> KeptRoofs::entries_of(const Device& device) const {
  std::vector<Entry> entries;
  for (const bool was_busy : {false, true}) {
    for (const bool is_quick : {false, true}) {
      const auto path = file_of(device, is_quick, was_busy);
      std::error_code ignored;
      if (folder_.empty() || !std::filesystem::is_regular_file(path, ignored)) continue;
      try {
        Result file = load_result(path);
        if (file.devices.size() == 1 && has_usual_roofs(file.devices.front()) &&
            !file.machine.date.empty())
          entries.push_back({is_quick, was_busy, std::move(file)});
      } catch (const InputError&) {
        continue;
      }
    }
  }
  return entries;
}

void KeptRoofs::renew(const Device& device, bool quick,
                      const std::function<void()>& measure) const {
  const bool is_busy = load_during(measure) >= harmful_contention;
  if (folder_.empty() || !has_usual_roofs(device)) return;
  write_kept_file(
      file_of(device, quick, is_busy),
      {.kind = ResultKind::roofs, .tool = {version_}, .machine = machine_, .devices = {device}});
}

void KeptRoofs::adopt(Bench& bench, Device& device, bool quick) const {
  std::vector<Entry> entries = entries_of(device);
  std::erase_if(entries, [&](const Entry& entry) { return entry.is_quick && !quick; });
  // A second look is quick, since the probe is built by then, and spares seconds if it agrees.
  for (int look = 0; look < 2 && !entries.empty(); ++look) {
    Device probed = device;
    probed.roofs = {};
    const double load = load_during(
        [&] { add_roofs(bench, probed, {.roofs = {&Roofs::f32_flops_per_s}, .quick = true}); });
    if (!probed.roofs.f32_flops_per_s) return;
    const double rate = *probed.roofs.f32_flops_per_s;
    std::erase_if(entries, [&](Entry& entry) {
      return (entry.was_busy && load < harmful_contention) ||
             rate > most_lead_of_probe * *entry.roofs().f32_flops_per_s;
    });
    for (Entry& entry : entries) {
      if (*entry.roofs().f32_flops_per_s > most_lag_of_probe(device, load) * rate) continue;
      device.roofs = usual_part_of(entry.roofs());
      device.roofs.kept_from = entry.file.machine.date;
      // This only notes why a device without doubles has no such roof.
      return add_roofs(bench, device, {.roofs = {&Roofs::f64_flops_per_s}, .quick = true});
    }
  }
}

void KeptRoofs::add(Bench& bench, Device& device, const RoofRequest& request) const {
  std::vector<Entry> entries = entries_of(device);
  // The device's roofs may be those of --from, or another run may have replaced the file.
  const auto own = std::ranges::find_if(entries, [&](Entry& entry) {
    return entry.roofs().f32_flops_per_s == device.roofs.f32_flops_per_s;
  });
  if (own == entries.end()) return add_roofs(bench, device, request);
  copy_requested(request, own->roofs(), device.roofs);
  const auto figures = [&] { return device.roofs.probes.size() + device.roofs.calls_per_s.size(); };
  const std::size_t figures_before = figures();
  const bool is_busy =
      load_during([&] { add_roofs(bench, device, request); }) >= harmful_contention;
  if (figures() == figures_before || (is_busy && !own->was_busy)) return;
  copy_requested(request, device.roofs, own->roofs());
  write_kept_file(file_of(device, own->is_quick, own->was_busy), own->file);
}

}  // namespace clcompare
