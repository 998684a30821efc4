#include "clcompare/native/workload.hpp"
#include "native/element_check.hpp"

namespace clcompare::native {
namespace {

Reference reference(const Instance& /*instance*/, const Arrays& inputs) {
  const auto expected = [in = inputs.get<const std::uint32_t>("in")](std::int64_t i) {
    return Expected{.value = static_cast<double>(in[i])};
  };
  return {.judge =
              [=](const Arrays& outputs) {
                return check_elements<std::uint32_t>(outputs, "out", expected);
              },
          .tolerance = "exact, since values are only moved"};
}

}  // namespace

/// Native code has no link, and so no baseline.
Workload probe_link_workload() { return {.name = "probe-link", .reference = reference}; }

}  // namespace clcompare::native
