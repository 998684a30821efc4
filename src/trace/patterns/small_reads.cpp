#include "trace/patterns/patterns.hpp"

namespace clcompare {
namespace {

/// A sum, a norm or a flag.
constexpr std::uint64_t most_scalar_bytes = 64;
/// Of the host's time in a pass, for each launch. More is work that may need the value read.
constexpr double most_enqueuing_s = 50e-6;

/// Counts the passes of a loop that launches kernels, and then waits to read a few bytes.
class SmallReadCounter : public PatternCounter {
 public:
  void add(const Event& event, const Device& /*device*/, Patterns& patterns) override {
    Pass& pass = passes_[event.record.thread];
    if (event.is(layer::Action::launch)) {
      if (pass.read && !pass.has_other_copies) count_pass(pass, event.call.begin_s, patterns);
      if (pass.read || pass.has_other_copies || pass.launches == 0)
        pass = {.begin_s = event.call.begin_s};
      ++pass.launches;
    }
    pass.apart_s += 1e-9 * event.record.own_ns;
    const bool is_small = event.record.amount <= most_scalar_bytes && !event.maps_in_place;
    const bool is_blocking = event.is(layer::Action::wait) || event.has(layer::flag::blocking);
    if (is_blocking) {
      pass.blocked_s += event.call.seconds();
    } else if (!event.is_command()) {
      pass.apart_s += event.call.seconds();
    }
    if (event.is_host_copy() && !is_small) pass.has_other_copies = true;
    if (event.is(layer::Action::readback) && is_small && is_blocking && pass.launches > 0) {
      pass.read = event.site;
      pass.bytes = event.record.amount;
    }
    if (event.is_command() && !event.is_host_copy())
      pass.busy_s += event.running.seconds() + event.compiling.seconds();
    if (event.overrun) pass.busy_s += event.overrun->span.seconds();
  }

  void finish(Patterns& patterns) override {
    patterns.small_reads.seconds = std::max(0.0, patterns.small_reads.seconds);
  }

 private:
  /// One thread's calls from a launch, through a read, up to the next launch.
  struct Pass {
    double begin_s = 0;
    std::int64_t launches = 0;
    std::optional<SiteSample> read;
    std::uint64_t bytes = 0;
    bool has_other_copies = false;
    double busy_s = 0;     ///< of the device
    double blocked_s = 0;  ///< of the host
    double apart_s = 0;    ///< in building, allocating and tracing
  };

  /// With no wait, the host would enqueue a pass while the device runs the one before.
  static void count_pass(const Pass& pass, double end_s, Patterns& patterns) {
    const double host_s = std::clamp(end_s - pass.begin_s - pass.apart_s - pass.blocked_s, 0.0,
                                     pass.launches * most_enqueuing_s);
    count_one(patterns.small_reads, pass.read.value_or(SiteSample()),
              host_s + pass.blocked_s - std::max(host_s, pass.busy_s), pass.bytes);
  }

  std::map<std::uint8_t, Pass> passes_;
};

}  // namespace

std::unique_ptr<PatternCounter> count_small_reads() { return std::make_unique<SmallReadCounter>(); }

}  // namespace clcompare
