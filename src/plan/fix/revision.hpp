#pragma once

#include <map>
#include <string>
#include <vector>

#include "clcompare/job/job.hpp"
#include "clcompare/plan/patch.hpp"
#include "clcompare/result/inspection.hpp"

namespace clcompare {

/// What a change does to a kernel's launches and build, beyond its rewrite's LaunchChange.
struct LaunchEdit {
  std::vector<std::int64_t> local;  ///< empty leaves the work-group as it is
  bool pads = false;                ///< a range that it might not divide is rounded up
  std::string added_option;
  std::string dropped_option;
};

/// One thing to try. A change of the launch alone is a rewrite with no edits.
struct ProposedChange {
  std::string kernel;
  Rewrite rewrite;
  LaunchEdit launch;
  std::string identity;  ///< stays the same while other changes move its lines
  double promise = 0;    ///< the highest is tried first
};

bool changes_range(const Rewrite& rewrite);
bool changes_launch(const ProposedChange& change);

struct EditedFile {
  std::string name;  ///< that the compiler gives it; empty for the job file
  EditedText text;
};

/// A job as it would be with some changes to its files.
struct Revision {
  Job job;
  std::map<std::filesystem::path, EditedFile> files;  ///< by their canonical paths
  std::vector<ProposedChange> changes;

  // What its trials have shown so far.
  std::map<std::int64_t, std::vector<Inspection>> simulations;  ///< by size
  std::optional<double> rough_s;
  double longest_launch_s = 0;
};

/// Where a file lies that the compiler of a program knows by that name.
std::filesystem::path path_in(const Program& program, const std::string& name);

/// The original job with these files. Throws an InputError.
Revision revision_with(const Job& original, std::map<std::filesystem::path, EditedFile> files);

/// `program` is that of the change's kernel. Empty if the job's files cannot take the change.
std::optional<Revision> revised(const Revision& base, const Program& program,
                                const ProposedChange& change);

/// For a job with the same source files: what the revision would make of that launch in a program.
/// Empty if it cannot take the changes.
std::optional<Revision> revised_alike(const Job& other, const Revision& revision);

/// The first lines that went and came in its files.
std::vector<std::string> changed_lines_of(const Revision& revision);

}  // namespace clcompare
