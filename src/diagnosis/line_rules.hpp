#pragma once

#include <functional>

#include "clcompare/analysis/kernel_cost.hpp"
#include "diagnosis/cause.hpp"

// The causes that lie in a kernel's source lines. Each says what its fix would do to the counts,
// and the model of the device says what that would gain.

namespace clcompare {

struct InspectedKernel {
  const Device& device;
  const Inspection& inspection;
};

struct Explanation {
  std::string message;
  std::string evidence;
  std::string advice;
};

/// What one file of causes/ knows.
struct LineRule {
  FindingCode code;
  const char* fault;  ///< as in Finding
  void (*fix_counts)(const InspectedKernel& kernel, InspectedLine& line);
  Explanation (*explain)(const InspectedKernel& kernel, const InspectedLine& line);
  bool holds_on_cpu = false;
  bool yields_to_experiments = false;  ///< where a device has run the kernel, a Rule decides
  bool lies_in_lines = true;

  /// How much a line is to blame, if that is not what fixing it would save.
  double (*blame)(const InspectedLine& line) = nullptr;

  /// The build options that would make the fix, if any can.
  std::optional<OtherBuild> (*experiment)(const Inspection& inspection) = nullptr;
};

/// The use of an array on a line for which `harm` is greatest. The line must have one.
ArrayUse worst_use(const InspectedLine& line, std::function<double(const ArrayUse&)> harm);

/// The lanes that a warp has on average: fewer than all where groups do not fill their last one.
double lanes_present(const Sample& sample);

/// Counts a line as if `share` of its warps did the same work.
void pack_lanes(InspectedLine& line, double share);

/// A count that was scaled up from a sample: "12", "1.5", "3.2 million".
std::string format_count(double count);

/// The overruns and races of a kernel, which outweigh every other cause.
std::vector<Finding> faults_in(const Inspection& inspection);

/// For the kernels of a case that was timed.
std::vector<Finding> causes_in_lines(const Examined& subject);
void experiment_on_lines(const Examined& subject, Experimenter& experimenter);

/// For the kernels of one run that no device has timed.
std::vector<Finding> causes_in_lines(const Device& device,
                                     const std::vector<const Inspection*>& kernels);

}  // namespace clcompare
