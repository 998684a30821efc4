#include "clcompare/core/control_groups.hpp"

#include <doctest/doctest.h>

#include "clcompare/core/files.hpp"

using namespace clcompare;

namespace {

struct MadeUpGroups {
  void write(const std::string& name, const std::string& text) const {
    create_folders((folder.path() / name).parent_path());
    write_file_atomically(folder.path() / name, text);
  }
  ControlGroups of(const std::string& membership) const { return {folder.path(), membership}; }

  TemporaryFolder folder;
};

}  // namespace

TEST_CASE_FIXTURE(MadeUpGroups, "the lowest limit on the way down to a process's group binds it") {
  const auto groups = of("0::/pods/one/app\n");
  write("pods/one/app/cpu.max", "max 100000\n");
  write("pods/one/app/memory.max", "max\n");
  write("pods/other/cpu.max", "50000 100000\n");
  CHECK_FALSE(cpu_limit(groups).has_value());
  CHECK_FALSE(memory_limit_bytes(groups).has_value());

  write("pods/cpu.max", "800000 100000\n");
  write("pods/one/cpu.max", "125000 50000\n");
  write("pods/memory.max", "4096\n");
  CHECK(cpu_limit(groups) == 2.5);
  CHECK(memory_limit_bytes(groups) == 4096);
}

TEST_CASE_FIXTURE(MadeUpGroups, "version 1 has a tree for each controller") {
  const auto groups = of("5:cpuset:/other\n4:memory:/slurm/job:7\n3:cpu,cpuacct:/docker/1f\n");
  write("cpu/cpu.cfs_quota_us", "-1\n");
  write("cpu/cpu.cfs_period_us", "100000\n");
  write("cpu/other/cpu.cfs_quota_us", "100000\n");
  write("cpu/other/cpu.cfs_period_us", "100000\n");
  CHECK_FALSE(cpu_limit(groups).has_value());

  // Inside Docker the container's group is the top of the tree, whatever its path is said to be.
  write("cpu/cpu.cfs_quota_us", "300000\n");
  CHECK(cpu_limit(groups) == 3.0);
  write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("memory/slurm/job:7/memory.limit_in_bytes", "8192\n");
  CHECK(memory_limit_bytes(groups) == 8192);
}

TEST_CASE_FIXTURE(MadeUpGroups, "a file that makes no sense sets no limit") {
  for (const char* text : {"", "100000", "100000 0", "0 100000", "some words"}) {
    write("cpu.max", text);
    CHECK_FALSE(cpu_limit(of("nonsense\n0::/\n")).has_value());
  }
}
