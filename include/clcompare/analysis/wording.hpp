#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clcompare/analysis/roofline.hpp"

namespace clcompare {

std::string format_factor(double factor);  ///< "2.1x", "34x", "13000x"

/// "97%". A share short of the whole never reads "100%", nor one above nothing "0%".
std::string format_share(double share);

/// "1 work-item", "3 work-items"
std::string counted(std::int64_t count, std::string_view noun);

// A job with no [size] has no n to speak of.
std::string at_size(const Case& measured);    ///< " at n = 4096", or nothing
std::string size_cell(const Case& measured);  ///< "4096", or "-"

/// "measured gain 2.1x" for a rerun, "estimated gain 3.0x" for a model's figure, or both.
std::string describe_gain(const Finding& finding);

/// "blur 1.20 ms (80%), sum 300 µs (20%)". Empty unless the case has several timed kernels.
std::string describe_launch_times(const Case& measured);

/// "GROUP=64 LANES=4"
std::string format_tuning(const Tuning& tuning);

/// What a change to a kernel rests on, so that nobody takes it for a fact. There must be some.
std::string describe_conditions(const std::vector<std::string>& conditions);

/// A device within a sentence: "the GPU", "plain CPU code", or its id where it has others of its
/// kind.
std::string describe_device(const Result& result, const Device& device);

/// With a capital, unless it starts with an id.
std::string as_opening(std::string words);

std::string describe_bound(Bound bound);  ///< "memory", "cache", "arithmetic"

/// Whether reports leave a variant's name out: "tuned" and "default".
bool goes_without_saying(const std::string& variant);

/// The workload, with whatever else about the case is not the default: "matmul naive f64".
std::string series_name(const CaseKey& key);

/// "1 core", "7.5 cores"
std::string format_cores(double cores);

}  // namespace clcompare
