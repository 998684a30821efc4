#include <set>

#include "trace/patterns/patterns.hpp"

namespace clcompare {
namespace {

class ContextCounter : public PatternCounter {
 public:
  void add(const Event& event, const Device& /*device*/, Patterns& patterns) override {
    if (event.is(layer::Action::make_context)) {
      is_remade_ = !devices_.insert(event.record.device).second;
      if (is_remade_) count_one(patterns.remade_contexts, event.site, event.call.seconds());
    }
    if (event.is(layer::Action::keep_context) && is_remade_)
      patterns.remade_contexts.seconds += event.call.seconds();
  }

 private:
  std::set<std::uint8_t> devices_;
  bool is_remade_ = false;  ///< the newest context
};

}  // namespace

std::unique_ptr<PatternCounter> count_contexts() { return std::make_unique<ContextCounter>(); }

}  // namespace clcompare
