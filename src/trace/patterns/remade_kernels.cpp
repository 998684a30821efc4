#include <set>

#include "trace/patterns/patterns.hpp"

namespace clcompare {
namespace {

/// More than PyOpenCL takes to prepare a new kernel, so the user's own code has run meanwhile.
constexpr double longest_preparation_s = 2e-3;

class RemadeKernelCounter : public PatternCounter {
 public:
  void add(const Event& event, const Device& /*device*/, Patterns& patterns) override {
    const layer::Record& record = event.record;
    Thread& thread = threads_[record.thread];
    thread.elsewhere_s += 1e-9 * record.own_ns + 1e-9 * record.tallied_ns;
    // PyOpenCL asks a new kernel for its context, and releases that.
    if (!event.is_programs_call() || event.is(layer::Action::keep_context)) return;
    if (thread.made_at_s && event.is(layer::Action::launch)) {
      const double python_s =
          event.kernels->outside_s({*thread.made_at_s, event.call.begin_s}) - thread.elsewhere_s;
      patterns.remade_kernels.seconds += std::clamp(python_s, 0.0, longest_preparation_s);
    }
    thread.made_at_s.reset();
    thread.elsewhere_s = 0;
    if (event.is(layer::Action::build)) made_.erase(record.subject);
    if (!event.is(layer::Action::make_program) || record.hash == 0) return;
    if (event.site.origin != nullptr) thread.origin = event.site.origin;
    // A library that makes a kernel for each launch, as OpenCV does, leaves the user no choice.
    if (made_[record.subject].insert(record.hash).second || thread.origin == nullptr ||
        !thread.origin->is_users_choice)
      return;
    count_one(patterns.remade_kernels, event.site, event.exposed_call_s);
    if (thread.origin->is_from_python) thread.made_at_s = event.call.end_s;
  }

 private:
  struct Thread {
    const CallOrigin* origin = nullptr;  ///< of the last kernel of the sample that it made
    std::optional<double> made_at_s;     ///< if its last call made a kernel again, for Python
    double elsewhere_s = 0;              ///< since then, in the layer and in small calls
  };

  std::map<std::uint8_t, Thread> threads_;
  std::map<std::uint32_t, std::set<std::uint64_t>> made_;  ///< hashes of names, by program
};

}  // namespace

std::unique_ptr<PatternCounter> count_remade_kernels() {
  return std::make_unique<RemadeKernelCounter>();
}

}  // namespace clcompare
