#include "trace/sites/host_gaps.hpp"

#include <algorithm>

namespace clcompare {

GapCounter::GapCounter(const std::vector<WatchSample>& samples) : asleep_until_{{0, 0}} {
  for (const WatchSample& sample : samples) {
    if (!sample.is_running)
      asleep_until_.emplace_back(sample.time_s, asleep_until_.back().second + sample.period_s);
  }
}

double GapCounter::asleep_s(const Span& span) const {
  const auto until = [&](double time_s) {
    return std::ranges::upper_bound(asleep_until_, std::max(0.0, time_s), {},
                                    &std::pair<double, double>::first)[-1]
        .second;
  };
  return until(span.end_s) - until(span.begin_s);
}

void GapCounter::add(const ProcessLog& log, const Event& event) {
  const layer::Record& record = event.record;
  elsewhere_s_ += 1e-9 * record.own_ns + 1e-9 * record.tallied_ns;
  if (!event.is_programs_call()) {
    elsewhere_s_ += event.call.seconds();
    return;
  }
  const End end{event.site.origin, log.header.tallies.at(record.function).name.data()};
  const Span gap{last_end_s_, event.call.begin_s};
  // The layer notes the site after each long gap. Of short ones it notes both ends of a sample.
  const std::int64_t weight = gap.seconds() >= 1e-9 * layer::long_gap_ns ? 1 : last_weight_;
  if (first_.second == nullptr) {
    first_ = end;
  } else if (gap.seconds() > 0 && weight > 0) {
    const double own_s = gap.seconds() - elsewhere_s_ - asleep_s(gap);
    Total& total = totals_[{last_, end}];
    total.count += weight;
    total.seconds += weight * own_s * event.kernels->outside_s(gap) / gap.seconds();
  }
  elsewhere_s_ = 0;
  if (event.call.end_s < last_end_s_) return;  // Another thread is still in its call.
  last_ = end;
  last_weight_ = event.site.weight;
  last_end_s_ = event.call.end_s;
}

std::vector<HostGap> GapCounter::finish(const Trace& trace) {
  constexpr std::size_t most_gaps = 4;
  if (first_.second == nullptr) return {};
  const Span start{0, trace.before_first_call_s};
  const Span ending{last_end_s_, last_end_s_ + trace.after_last_call_s};
  totals_[{End(), first_}] = {1, start.seconds() - asleep_s(start)};
  totals_[{last_, End()}] = {1, ending.seconds() - asleep_s(ending)};

  const auto site_at = [](const End& end) {
    return end.first != nullptr ? end.first->site
                                : Site{.call = end.second == nullptr ? "" : end.second};
  };
  std::vector<std::pair<std::pair<End, End>, Total>> ranked(totals_.begin(), totals_.end());
  std::ranges::stable_sort(ranked, std::greater<>(),
                           [](const auto& entry) { return entry.second.seconds; });
  ranked.resize(std::min<std::size_t>(ranked.size(), 1024));
  std::vector<HostGap> gaps;
  for (const auto& [ends, total] : ranked) {
    if (total.seconds <= 0) break;
    const HostGap gap{site_at(ends.first), site_at(ends.second)};
    auto same = std::ranges::find_if(gaps, [&](const HostGap& known) {
      return is_same_site(known.from, gap.from) && is_same_site(known.to, gap.to);
    });
    if (same == gaps.end()) same = gaps.insert(same, gap);
    same->count += total.count;
    same->seconds += total.seconds;
  }
  for (HostGap& gap : gaps) {
    // An estimate from a sample can exceed the calls that there were.
    for (const TracedCall& call : trace.calls) {
      if (call.name == gap.from.call || call.name == gap.to.call)
        gap.count = std::min(gap.count, call.count);
    }
    gap.from.count = gap.to.count = gap.count;
    gap.from.seconds = gap.to.seconds = gap.seconds;
  }
  std::ranges::stable_sort(gaps, std::greater<>(), &HostGap::seconds);
  gaps.resize(std::min(gaps.size(), most_gaps));
  return gaps;
}

}  // namespace clcompare
