#pragma once

#include <vector>

namespace clcompare {

/// In seconds since the program was started.
struct Span {
  double begin_s = 0;
  double end_s = 0;
  double seconds() const { return end_s - begin_s; }
};

/// The moments that lie in any of some spans.
class SpanUnion {
 public:
  explicit SpanUnion(std::vector<Span> spans = {});

  /// How much of a span is not among them.
  double outside_s(const Span& span) const;

 private:
  double inside_until_s(double time_s) const;

  std::vector<Span> spans_;       ///< apart, and in order
  std::vector<double> before_s_;  ///< for each, the length of those before it
};

}  // namespace clcompare
