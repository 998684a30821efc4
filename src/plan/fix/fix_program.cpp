// The kernels of a program are fixed in two steps. The first changes only their code, and is what
// the patch does to the user's files. The second needs a change to the host's code too, so any
// source that goes with it is a new file, which does nothing until the program loads it.

#include <algorithm>
#include <list>
#include <set>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/measure/failure.hpp"
#include "plan/fix/captured_files.hpp"
#include "plan/fix/host_changes.hpp"
#include "plan/fix/job_fixer.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

struct CapturedJob {
  CapturedJob(const FixContext& context, const Job& own, const Device& device)
      : job(own), fixer(context, own, device) {}

  const Job& job;
  JobFixer fixer;
  const TracedKernel* traced = nullptr;
  double budget_s = 0;
  double least_gain = 1;  ///< that saves a share of all kernels' time which is worth a change
  bool has_unseen_launches_on_gpu = false;  ///< unlike the one that was captured and simulated
  CapturedFiles files;
  layer::KernelChange launch;
};

class ProgramFixer {
 public:
  ProgramFixer(const FixContext& context, const OtherLaunches& others, bool keeps_accuracy,
               ProgramChanges& changes)
      : context_(context), others_(others), keeps_accuracy_(keeps_accuracy), changes_(changes) {}

  void run(const fs::path& folder) {
    for (const Job& job : context_.plan.jobs) {
      if (CapturedJob* captured = add(job)) change_code(*captured);
    }
    with_launches_ = of_code_;
    for (CapturedJob& captured : jobs_) change_launch(captured);
    for (CapturedJob& captured : jobs_) add_replacements(captured, folder / captured.job.name);
  }

 private:
  /// Null if its kernel is not worth the time, or cannot be checked.
  CapturedJob* add(const Job& job) {
    constexpr double least_saved_share = 0.02;
    const Result& result = context_.result;
    const auto traced = std::ranges::find(result.trace->kernels, job.name, &TracedKernel::name);
    const double share = traced->total_s / std::max(traced->total_s, result.trace->split.kernels_s);
    if (context_.plan.kernels.empty() && share < 1.5 * least_saved_share) return nullptr;
    const Device device = *std::ranges::find(result.devices, traced->device, &Device::id);
    CapturedJob& captured = jobs_.emplace_back(context_, job, device);
    if (!captured.fixer.is_ready()) {
      jobs_.pop_back();
      return nullptr;
    }
    captured.traced = &*traced;
    if (context_.plan.kernels.empty()) captured.least_gain = share / (share - least_saved_share);
    for (const fs::path& file : others_.at(job.name))
      captured.fixer.trials().add_other_launch(load_job(file));
    captured.has_unseen_launches_on_gpu =
        !runs_on_host(device) && traced->like_typical_s < traced->total_s;
    captured.budget_s = search_budget_s(context_.plan, device) * std::clamp(2 * share, 0.3, 1.0);
    captured.files = captured_files(job, captured.fixer.trials().instance_of(job).programs.front());
    return &captured;
  }

  /// The edits must all lie in the user's files, or all in one file that is handed over whole.
  bool may_edit(const CapturedJob& captured, const Revision& base, const Program& program,
                const ProposedChange& change) const {
    if (keeps_accuracy_ && change.rewrite.trades_accuracy) return false;
    if (captured.has_unseen_launches_on_gpu && change.rewrite.rests_on_sizes) return false;
    std::set<fs::path> paths;
    for (const Edit& edit : change.rewrite.edits) paths.insert(path_in(program, edit.file));
    if (changes_launch(change)) return paths.size() <= 1;
    for (const auto& [path, file] : base.files) paths.insert(path);
    return std::ranges::all_of(paths, [&](const fs::path& path) {
      const auto file = std::ranges::find(captured.files, path, &CapturedFile::path);
      return file != captured.files.end() && !has_other_copy_edited(*file) &&
             (paths.size() == 1 || !file->origin.empty());
    });
  }

  /// Two copies of one file can differ in their directives, and a patch can change it only once.
  bool has_other_copy_edited(const CapturedFile& file) const {
    return changes_.patch.edited.contains(file.origin) && !of_code_.contains(file.identity);
  }

  void change_code(CapturedJob& captured) {
    const auto allows = [&](const Revision& base, const Program& program,
                            const ProposedChange& change) {
      return !changes_launch(change) && may_edit(captured, base, program, change);
    };
    KernelSearch search{captured.job.name, 0.75 * captured.budget_s, allows};
    search.least_gain = std::max(search.least_gain, captured.least_gain);
    const PatchContents before = changes_.patch;
    const auto on_best = [&](const Revision& best, Fix* fix) {
      share_files(captured.files, best, of_code_);
      changes_.patch = before;
      for (const CapturedFile& file : captured.files) {
        const auto edited = best.files.find(file.path);
        if (fix == nullptr || edited == best.files.end()) continue;
        if (file.origin.empty()) {
          hand_over(file, edited->second.text, "fixed", *fix);
          fix->edit = changed_lines_of(best);
        } else {
          changes_.patch.edited.insert_or_assign(
              file.origin, PatchContents::Edited{file.saved, edited->second.text});
        }
      }
    };
    captured.fixer.improve(search, revision_from(captured.job, captured.files, of_code_), nullptr,
                           on_best);
  }

  /// Has the patch make a new file. All jobs with that source share it.
  void hand_over(const CapturedFile& file, const EditedText& text, const std::string& mark,
                 Fix& fix) {
    fs::path& path = new_files_[file.identity + mark];
    if (path.empty()) path = free_name_for(file, mark);
    changes_.patch.made[path] = text.applied_to(file.saved);
    fix.new_file = storable_path(path);
  }

  /// A build option reaches the other kernels of its source, which must bear it too.
  std::optional<Rejection> harm_of_option(const CapturedJob& captured, ProposedChange change,
                                          double speedup) {
    if (change.launch.added_option.empty() && change.launch.dropped_option.empty())
      return std::nullopt;
    double lost_s = 0;
    for (CapturedJob& other : jobs_) {
      if (&other == &captured || other.files.front().identity != captured.files.front().identity)
        continue;
      change.kernel = other.job.name;
      Revision base = revision_from(other.job, other.files, of_code_);
      auto changed = revised(base, {}, change);
      if (!changed) continue;
      const TriedChange tried = other.fixer.trials().attempt(base, *changed);
      if (!tried.speedup)
        return Rejection{tried.outcome, fmt::format("for `{}`, {}", change.kernel, tried.reason)};
      lost_s += other.traced->total_s * (1 / *tried.speedup - 1);
    }
    if (lost_s <= captured.traced->total_s * (1 - 1 / speedup) / 2) return std::nullopt;
    return Rejection{ChangeOutcome::no_gain, "it slows other kernels of that source"};
  }

  void change_launch(CapturedJob& captured) {
    constexpr double least_gain_by_hand = 1.15;
    const auto has_range = [](const ProposedChange& one) { return changes_range(one.rewrite); };
    const auto allows = [&](const Revision& base, const Program& program,
                            const ProposedChange& change) {
      return changes_launch(change) && may_edit(captured, base, program, change) &&
             !(has_range(change) && std::ranges::any_of(base.changes, has_range));
    };
    const KernelSearch search{captured.job.name, 0.25 * captured.budget_s, allows,
                              std::max(least_gain_by_hand, captured.least_gain),
                              [&](const Revision& revision, double speedup) {
                                return harm_of_option(captured, revision.changes.back(), speedup);
                              }};
    const PatchContents before = changes_.patch;
    const Revision start = revision_from(captured.job, captured.files, with_launches_);
    const auto on_best = [&](const Revision& best, Fix* fix) {
      share_files(captured.files, best, with_launches_);
      captured.launch = launch_of(best);
      changes_.patch = before;
      if (fix == nullptr) return;
      fix->host_changes =
          host_instructions(captured.launch, *context_.result.trace, *captured.traced);
      for (const CapturedFile& file : captured.files) {
        if (*best.job.sources->find(file.path) != *start.job.sources->find(file.path))
          hand_over(file, best.files.at(file.path).text, "new-launch", *fix);
      }
    };
    captured.fixer.improve(search, start, start.files.empty() ? nullptr : &start.job, on_best);
  }

  /// An edit or an option reaches each kernel of the source, whether that was searched or not.
  void add_replacements(CapturedJob& captured, const fs::path& folder) {
    const layer::KernelChange& own = captured.launch;
    layer::KernelChange& merged = changes_.launches[captured.job.name];
    merged = {own.swaps_dimensions, own.elements_per_item, own.local, own.pads,
              merged.added_option,  merged.dropped_option};
    const Revision revision = revision_from(captured.job, captured.files, with_launches_);
    if (revision.files.empty() && own.added_option.empty() && own.dropped_option.empty()) return;
    const fs::path source = write_source(captured.files, revision, folder);
    Trials& trials = captured.fixer.trials();
    const Program program = trials.instance_of(captured.job).programs.front();
    for (const Signature& kernel : context_.workers.signatures(trials.device().id, program)) {
      changes_.sources[kernel.kernel] = source;
      layer::KernelChange& launch = changes_.launches[kernel.kernel];
      if (!own.added_option.empty()) launch.added_option = own.added_option;
      if (!own.dropped_option.empty()) launch.dropped_option = own.dropped_option;
    }
  }

  const FixContext& context_;
  const OtherLaunches& others_;
  bool keeps_accuracy_;
  ProgramChanges& changes_;
  std::list<CapturedJob> jobs_;
  SharedFiles of_code_;
  SharedFiles with_launches_;
  std::map<std::string, fs::path> new_files_;
};

}  // namespace

void fix_captured_kernels(const FixContext& context, const OtherLaunches& others,
                          bool keeps_accuracy, const fs::path& folder, ProgramChanges& changes) {
  ProgramFixer(context, others, keeps_accuracy, changes).run(folder);
}

}  // namespace clcompare
