#pragma once

#include "clcompare/result/trace.hpp"
#include "trace/events.hpp"

namespace clcompare {

/// Adds a call that is one of the sample, with the others that it stands for.
void add_site(std::vector<Site>& sites, const SiteSample& sample, double seconds);

/// Makes the sites' counts add up to the true number of calls, and keeps the costliest.
void finish_sites(std::vector<Site>& sites, std::int64_t calls);

/// The same for all lists of a trace.
void finish_sites(Trace& trace);

}  // namespace clcompare
