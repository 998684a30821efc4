#pragma once

#include "clcompare/result/site.hpp"

namespace clcompare {

/// "scan.c:88", or without a line "`main` of scan" or "libavfilter.so.8". Empty if none is known.
std::string describe_place(const CodePlace& place);

/// "clFinish at common.h:166 (called from heat.c:25)", or as much of that as is known.
std::string describe_site(const Site& site);

/// Puts lists of sites into one, the costliest first.
std::vector<Site> joined_sites(const std::vector<std::vector<Site>>& lists);

}  // namespace clcompare
