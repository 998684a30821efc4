#include "trace/spans.hpp"

#include <algorithm>

namespace clcompare {

SpanUnion::SpanUnion(std::vector<Span> spans) {
  std::ranges::sort(spans, {}, &Span::begin_s);
  for (const Span& span : spans) {
    if (span.seconds() <= 0) continue;
    if (!spans_.empty() && span.begin_s <= spans_.back().end_s) {
      spans_.back().end_s = std::max(spans_.back().end_s, span.end_s);
    } else {
      before_s_.push_back(spans_.empty() ? 0 : before_s_.back() + spans_.back().seconds());
      spans_.push_back(span);
    }
  }
}

double SpanUnion::inside_until_s(double time_s) const {
  const auto after = std::ranges::upper_bound(spans_, time_s, {}, &Span::begin_s);
  if (after == spans_.begin()) return 0;
  const Span& last = after[-1];
  return before_s_[after - spans_.begin() - 1] + std::min(time_s, last.end_s) - last.begin_s;
}

double SpanUnion::outside_s(const Span& span) const {
  return std::max(0.0, span.seconds() - inside_until_s(span.end_s) + inside_until_s(span.begin_s));
}

}  // namespace clcompare
