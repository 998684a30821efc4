#pragma once

#include <optional>
#include <vector>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// Adds the counts of one launch to a kernel's inspection, as `weight` launches.
void merge(Inspection& whole, const Inspection& launch, double weight);

/// Adds a launch's search, the faults that are new, and the source's text.
void merge_faults(Inspection& whole, const Inspection& part);

/// Whether faults were looked for in all of a kernel's work, at its own size.
bool is_searched_whole(const Inspection& inspection);

Counts total_counts(const Inspection& inspection);

/// Whether the counts stand for the whole of the kernel's work.
bool is_whole(const Inspection& inspection);

/// If they do not, a sentence that says why.
std::optional<std::string> describe_doubt(const Inspection& inspection);

/// Whether a buffer's contents send the lanes to unrelated places.
bool is_scattered(const ArrayUse& use);

struct CountedWork {
  double flops = 0;
  double bytes = 0;
};

/// Of all the kernels of one run. Empty unless each is whole.
std::optional<CountedWork> counted_work(const std::vector<Inspection>& inspections);

/// A kernel's share of a case's kernel time. Empty if the device did not time the launches.
std::optional<double> share_of_time(const Case& measured, const std::string& kernel);

/// Whether a case failed in a way that an overrun or a race could explain.
bool may_have_fault(const Case& measured);

}  // namespace clcompare
