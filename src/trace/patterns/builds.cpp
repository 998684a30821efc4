#include <set>
#include <utility>

#include "trace/patterns/patterns.hpp"

namespace clcompare {
namespace {

/// A library may well build one source for a few types or sizes.
constexpr std::size_t many_option_sets = 12;

class BuildCounter : public PatternCounter {
 public:
  void add(const Event& event, const Device& /*device*/, Patterns& /*patterns*/) override {
    const layer::Record& record = event.record;
    if (event.is(layer::Action::launch) && event.compiling.seconds() > 0)
      cost_of(record.hash) += event.compiling.seconds();
    if (event.is(layer::Action::build)) {
      auto& option_sets = option_sets_[{record.hash, record.device}];
      builds_.push_back({.option_sets = &option_sets,
                         .is_first = option_sets.empty(),
                         .is_repeat = !option_sets.insert(record.amount).second,
                         .is_from_source = !event.has(layer::flag::from_binary),
                         .seconds = std::exchange(before_build_s_[record.subject], 0),
                         .site = event.site});
      last_builds_[record.subject] = builds_.size() - 1;
    }
    if (event.is(layer::Action::build) || event.is(layer::Action::make_program))
      cost_of(record.subject) += event.call.seconds();
  }

  void finish(Patterns& patterns) override {
    for (const Build& build : builds_) {
      if (build.is_repeat) {
        count_one(patterns.rebuilds, build.site, build.seconds);
      } else if (!build.is_first && build.option_sets->size() >= many_option_sets) {
        count_one(patterns.builds_with_other_options, build.site, build.seconds);
      } else if (build.is_from_source) {
        count_one(patterns.first_builds, build.site, build.seconds);
      }
    }
  }

 private:
  struct Build {
    const std::set<std::uint64_t>* option_sets;
    bool is_first;
    bool is_repeat;
    bool is_from_source;
    double seconds;  ///< with making and releasing the program and its kernels
    SiteSample site;
  };

  double& cost_of(std::uint64_t program) {
    const auto last = last_builds_.find(program);
    return last == last_builds_.end() ? before_build_s_[program] : builds_[last->second].seconds;
  }

  std::map<std::pair<std::uint64_t, std::uint8_t>, std::set<std::uint64_t>> option_sets_;
  std::vector<Build> builds_;
  std::map<std::uint64_t, std::size_t> last_builds_;
  std::map<std::uint64_t, double> before_build_s_;
};

}  // namespace

std::unique_ptr<PatternCounter> count_builds() { return std::make_unique<BuildCounter>(); }

}  // namespace clcompare
