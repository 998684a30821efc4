#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clcompare {

/// A place in a traced program's own code. What is not known is empty, or 0.
struct CodePlace {
  std::int64_t line = 0;
  std::string file;  ///< relative to the working folder, or else only its name
  std::string function;
  std::string library;  ///< the name of the program's or library's file, where there is no line

  bool operator==(const CodePlace&) const = default;
};

/// Where the host's code makes some calls of one OpenCL function.
struct Site {
  CodePlace place;                 ///< its fields stand directly in the site's JSON object
  std::vector<CodePlace> callers;  ///< of the function of `place`, from the inside out
  std::string call;
  std::int64_t count = 0;  ///< estimated from a sample, where calls are frequent
  double seconds = 0;      ///< the same
};

/// The stretches of a program's own code that lie between the calls of two sites.
struct HostGap {
  Site from;  ///< with no call at the program's start
  Site to;    ///< the same at its end
  std::int64_t count = 0;
  double seconds = 0;  ///< in which it did not sleep, and no kernel ran
};

bool is_same_site(const Site& one, const Site& other);

/// Adds calls to the list's entry for a site.
void add_site(std::vector<Site>& sites, const Site& site, std::int64_t count, double seconds);

}  // namespace clcompare
