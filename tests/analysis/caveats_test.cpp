#include "clcompare/analysis/caveats.hpp"

#include <doctest/doctest.h>

#include "analysis/made_up.hpp"

using namespace clcompare;
using namespace clcompare::made_up;

namespace {

/// A GPU against native code that keeps all of eight cores busy.
struct SoundBaseline {
  SoundBaseline() {
    result.machine.physical_cores = 8;
    native().cores_used = native().most_cores_used = 7.8;
    native().contention = 0.01;
  }
  Case& native() { return result.cases.at(1); }
  std::string said() const { return join(caveats(ResultIndex(result)), " "); }

  Result result = streaming_sweep({64 * mebi}, 1000);
};

}  // namespace

TEST_CASE_FIXTURE(SoundBaseline, "a sound baseline gets no warning") {
  CHECK(said().empty());
  result.machine.environment["OMP_NUM_THREADS"] = "8";
  native().cores_used = 1;  // All cores were tried, and one was fastest.
  CHECK(said().empty());
}

TEST_CASE_FIXTURE(SoundBaseline, "a limit on threads is named") {
  native().cores_used = native().most_cores_used = 1;
  for (const std::string name : {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT"}) {
    result.machine.environment = {{name, "1"}};
    CHECK(contains(said(), name + "=1 holds native code to 1 of the 8 cores"));
  }
}

TEST_CASE_FIXTURE(SoundBaseline, "a user's function with no threads is named") {
  native().source_hash = "a1";
  native().cores_used = native().most_cores_used = 1;
  CHECK(contains(said(), "runs on one thread, and the CPU has 8 cores"));
}

TEST_CASE_FIXTURE(SoundBaseline, "a library far below the roof is named") {
  native().build_options = "OpenBLAS 0.3.21 Prescott";
  CHECK(said().empty());
  native() = with_kernel_s(native(), native().kernel->median_s / 0.16);
  CHECK(contains(said(), "Prescott reaches only 16%"));
}

TEST_CASE_FIXTURE(SoundBaseline, "native code that OpenCL outruns on the same cores is named") {
  result.devices.push_back(opencl_cpu());
  result.cases.push_back(streaming_case(opencl_cpu(), 64 * mebi, 1000));
  CHECK(said().empty());
  native() = with_kernel_s(native(), 4 * native().kernel->median_s);
  CHECK(contains(said(), "4.0x faster through OpenCL"));
}

TEST_CASE_FIXTURE(SoundBaseline, "busy cores are blamed on the other programs") {
  native().source_hash = "a1";
  native().cores_used = native().most_cores_used = 1;
  native().contention = 0.85;
  CHECK(contains(said(), "Other programs took up to 85%"));
  CHECK_FALSE(contains(said(), "weak"));
}

TEST_CASE_FIXTURE(SoundBaseline, "a GPU that makes its kernels wait is named") {
  Case& on_gpu = result.cases.at(0);
  on_gpu = with_kernel_s(on_gpu, 1e-3);
  on_gpu.kernel_device = on_gpu.kernel;
  CHECK(said().empty());
  on_gpu = with_kernel_s(on_gpu, 3e-3);
  CHECK(contains(said(), "Runs waited up to 2.00 ms for gpu0"));
}

TEST_CASE_FIXTURE(SoundBaseline, "under a quota, a baseline that uses the quota is sound") {
  native().cores_used = native().most_cores_used = 2;
  CHECK(contains(said(), "at most 2 of the 8 cores"));
  result.machine.cpu_quota = 2.5;
  CHECK(said().empty());
}

TEST_CASE_FIXTURE(SoundBaseline, "a serial OpenBLAS is named even where its run is short") {
  native() = with_kernel_s(native(), 1e-4);
  native().flops = native().bytes = 1e6;
  native().build_options = "OpenBLAS 0.3.26 (Zen, no threads)";
  CHECK(contains(said(), "this build of OpenBLAS runs on one thread, and the CPU has 8 cores"));
}
