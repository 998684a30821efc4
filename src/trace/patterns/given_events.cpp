#include "trace/patterns/patterns.hpp"

namespace clcompare {
namespace {

class GivenEventCounter : public PatternCounter {
 public:
  void add(const Event& event, const Device& /*device*/, Patterns& patterns) override {
    if (event.has(layer::flag::gives_event)) count_one(patterns.given_events, event.site, 0);
  }
};

}  // namespace

std::unique_ptr<PatternCounter> count_given_events() {
  return std::make_unique<GivenEventCounter>();
}

}  // namespace clcompare
