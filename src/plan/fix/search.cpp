#include "plan/fix/search.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/core/stopwatch.hpp"
#include "plan/fix/proposals.hpp"

namespace clcompare {
namespace {

/// A change that trades accuracy must gain this much more than one that keeps it.
constexpr double price_of_accuracy = 1.1;

/// One cost can hide another, so a change that gained nothing gets a new try after such a gain.
constexpr double gain_for_a_new_try = 1.5;

/// Once a round has a winner, it may take this share of the time that is left.
constexpr double share_for_a_round = 0.4;

/// A change that clears the way for others may itself lose this much.
constexpr double least_merit_of_a_step = 0.8;

class ChangeSearch {
 public:
  ChangeSearch(const KernelSearch& search, Revision start, Trials& trials, Workers& workers,
               std::vector<TriedChange>& tried)
      : search_(search),
        best_(std::move(start)),
        trials_(trials),
        workers_(workers),
        tried_(tried),
        may_pad_(trials.can_simulate()) {}

  std::vector<KeptRevision> run() {
    while (seconds_left() > 0) {
      const bool could_pad = may_pad_;
      std::vector<Contestant> round = next_round();
      play(round);
      if (keep_winner(round) || may_pad_ != could_pad) continue;
      round = round_on_a_step();
      play(round);
      if (!keep_winner(round)) break;
    }
    if (seconds_left() <= 0 && left_untried_ > 0)
      search_.warn(
          fmt::format("The time ran out before every change to `{}` was tried.", search_.kernel));
    return std::move(kept_);
  }

 private:
  /// How a change did at its last attempt.
  struct Record {
    ChangeOutcome outcome = ChangeOutcome::failed;
    double merit = 0;
    double gain_before = 1;  ///< of the revision that it was made to
    bool was_wrong_with_padding = false;
  };
  enum class Standing { has_gained, untried, second_try };
  struct Contestant {
    Revision revision;
    Standing standing = Standing::untried;
    double merit = 0;                    ///< its speed-up, less the price of any accuracy
    std::optional<std::size_t> attempt;  ///< its place in tried_
  };

  double seconds_left() const { return search_.budget_s - watch_.elapsed_s(); }

  void announce(const std::string& verb, const Revision& revision) const {
    search_.progress(
        std::min(1.0, watch_.elapsed_s() / search_.budget_s),
        fmt::format("{} {} {}", verb, search_.kernel, revision.changes.back().rewrite.change));
  }

  std::optional<Standing> standing_of(const ProposedChange& change) const {
    const auto record = records_.find(change.identity);
    if (record == records_.end() || (record->second.was_wrong_with_padding && !change.launch.pads))
      return Standing::untried;
    if (record->second.outcome == ChangeOutcome::faster) return Standing::has_gained;
    const bool may_have_been_hidden = record->second.outcome == ChangeOutcome::no_gain &&
                                      record->second.merit > 0.8 &&
                                      gain_ >= gain_for_a_new_try * record->second.gain_before;
    return may_have_been_hidden ? std::optional(Standing::second_try) : std::nullopt;
  }

  KernelProposals proposals_for(const Revision& base) {
    const auto& all_counts = trials_.original_counts();
    const auto counts = std::ranges::find(all_counts, search_.kernel, &Inspection::kernel);
    return propose_changes(trials_, base, search_.kernel,
                           counts == all_counts.end() ? nullptr : &*counts, may_pad_, workers_);
  }

  std::vector<Contestant> next_round() {
    const KernelProposals proposed = proposals_for(best_);
    if (!proposed.why_no_rewrites.empty() && kept_.empty())
      search_.warn("Only the launch was tried, since " + proposed.why_no_rewrites);
    std::vector<Contestant> round;
    step_.reset();
    for (const ProposedChange& change : proposed.changes) {
      const auto standing = standing_of(change);
      const bool is_step = change.rewrite.clears_the_way && !has_stepped_;
      if ((!standing && !is_step) || !search_.allows(best_, proposed.program, change)) continue;
      const double merit = standing == Standing::has_gained ? records_[change.identity].merit : 0;
      auto revision = revised(best_, proposed.program, change);
      if (is_step) step_ = revision;
      if (revision && standing) round.push_back({std::move(*revision), *standing, merit});
    }
    std::ranges::stable_sort(
        round, {}, [](const Contestant& one) { return std::pair(one.standing, -one.merit); });
    return round;
  }

  /// Stores in a loop can hide what sharing or widening its loads gains. So once no single change
  /// is left, those are tried on top of the one that takes the stores out.
  std::vector<Contestant> round_on_a_step() {
    const auto is_of_loads = [](FindingCode code) { return code == FindingCode::narrow_access; };
    if (!step_ || seconds_left() <= 0) return {};
    const Revision& base = *step_;
    const Record& record = records_[base.changes.back().identity];
    if (record.outcome != ChangeOutcome::no_gain || record.merit < least_merit_of_a_step) return {};
    has_stepped_ = true;
    const KernelProposals proposed = proposals_for(base);
    std::vector<Contestant> round;
    for (const ProposedChange& change : proposed.changes) {
      if (std::ranges::none_of(change.rewrite.cures, is_of_loads) ||
          !search_.allows(base, proposed.program, change))
        continue;
      if (auto revision = revised(base, proposed.program, change))
        round.push_back({std::move(*revision)});
    }
    return round;
  }

  void note(Contestant& contestant, const TriedChange& tried) {
    contestant.merit = tried.speedup.value_or(0) / (tried.trades_accuracy ? price_of_accuracy : 1);
    const ProposedChange& change = contestant.revision.changes.back();
    const bool is_wrong =
        tried.outcome == ChangeOutcome::unsafe || tried.outcome == ChangeOutcome::different_output;
    Record record{tried.outcome, contestant.merit, gain_, is_wrong && change.launch.pads};
    if (record.outcome == ChangeOutcome::faster && record.merit < search_.least_gain)
      record.outcome = ChangeOutcome::no_gain;
    if (record.outcome != ChangeOutcome::faster) contestant.merit = 0;
    records_[change.identity] = record;
    if (record.was_wrong_with_padding && change.rewrite.edits.empty()) may_pad_ = false;
  }

  /// A change seldom gains more than it did before, so one that has gained again need only beat the
  /// last figures of the others.
  void play(std::vector<Contestant>& round) {
    const double end_s = watch_.elapsed_s() + share_for_a_round * seconds_left();
    const std::size_t batch = workers_.parallel_builds();
    const Contestant* leader = nullptr;
    left_untried_ = std::ranges::count(round, Standing::untried, &Contestant::standing);
    for (std::size_t i = 0; i < round.size() && seconds_left() > 0; ++i) {
      Contestant& next = round[i];
      if (leader != nullptr &&
          (watch_.elapsed_s() > end_s || next.standing == Standing::second_try ||
           (leader->standing == Standing::has_gained && leader->merit >= next.merit)))
        break;
      announce("trying", next.revision);
      if (i % batch == 0) {
        std::vector<Revision*> coming;
        for (std::size_t j = i; j < std::min(round.size(), i + batch); ++j)
          coming.push_back(&round[j].revision);
        trials_.get_ready(coming);
      }
      tried_.push_back(trials_.attempt(best_, next.revision, search_.least_gain));
      next.attempt = tried_.size() - 1;
      note(next, tried_.back());
      left_untried_ -= next.standing == Standing::untried ? 1 : 0;
      if (next.merit > (leader == nullptr ? 0 : leader->merit)) leader = &next;
    }
  }

  bool keep_winner(std::vector<Contestant>& round) {
    std::erase_if(round, [](const Contestant& one) { return !one.attempt || one.merit == 0; });
    std::ranges::stable_sort(round, std::greater<>(), &Contestant::merit);
    for (Contestant& winner : round) {
      announce("checking", winner.revision);
      TriedChange& tried = tried_[*winner.attempt];
      std::vector<std::string> checks;
      auto rejection = trials_.check_elsewhere(winner.revision, checks);
      if (!rejection && search_.objection)
        rejection = search_.objection(winner.revision, *tried.speedup);
      if (rejection) {
        tried.outcome = rejection->outcome;
        tried.reason = rejection->reason;
        tried.speedup.reset();
        note(winner, tried);
        continue;
      }
      tried.outcome = ChangeOutcome::kept;
      note(winner, tried);
      gain_ *= *tried.speedup;
      best_ = std::move(winner.revision);
      search_.on_kept(kept_.emplace_back(KeptRevision{best_, checks}));
      return true;
    }
    return false;
  }

  const KernelSearch& search_;
  Revision best_;
  Trials& trials_;
  Workers& workers_;
  std::vector<TriedChange>& tried_;
  bool may_pad_;
  std::optional<Revision> step_;  ///< best_, with a change that clears the way
  bool has_stepped_ = false;
  Stopwatch watch_;
  double gain_ = 1;
  std::int64_t left_untried_ = 0;
  std::map<std::string, Record> records_;
  std::vector<KeptRevision> kept_;
};

}  // namespace

std::vector<KeptRevision> search_changes(const KernelSearch& search, Revision start, Trials& trials,
                                         Workers& workers, std::vector<TriedChange>& tried) {
  return ChangeSearch(search, std::move(start), trials, workers, tried).run();
}

}  // namespace clcompare
