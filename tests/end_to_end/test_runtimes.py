"""The built-in suite on Debian's other runtimes. tools/runtimes adds the two of conda-forge."""

from harness import BRIEFLY, BUILD, VENDORS, CommandTest, cases, only_case

LONG_LOOP_KERNEL = """
__kernel void scale(__global const float* x, __global float* y, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  int ones = 0;
  for (int step = 0; step < 100000; ++step) ones += x[step % n] >= 1.0f;
  y[i] = x[i] * (float)(ones / 50000);
}
"""


class Runtimes(CommandTest):
    def add_rusticl(self):
        for name in ("rusticl.icd", "mesa.icd"):
            self.write(f"vendors/{name}", (VENDORS / name).read_text())
        self.environment.update(RUSTICL_ENABLE="llvmpipe",
                                MESA_SHADER_CACHE_DIR=str(BUILD / "mesa-cache"))

    def device_of(self, result, platform):
        (device,) = [d for d in result["devices"] if platform in d["platform"].lower()]
        return device

    def test_whole_suite_on_all_of_them_at_once(self):
        self.add_rusticl()
        self.add_oclgrind()
        result = self.measure("--device", "all", "--size", 7, *BRIEFLY)
        workloads = {case["workload"] for case in result["cases"]}
        self.assertGreaterEqual(len(workloads), 10)
        for platform in ("portable", "rusticl", "oclgrind"):
            device = self.device_of(result, platform)
            for workload in workloads:
                with self.subTest(platform=platform, workload=workload):
                    case = only_case(result, device=device["id"], workload=workload)
                    if case["precision"] == "f64" and not device["has_fp64"]:
                        self.assertEqual(case["status"], "unsupported")
                    else:
                        self.assertEqual((case["status"], case["check"]), ("ok", "verified"),
                                         case["reason"])

    def test_each_transfer_mode_on_each(self):
        self.add_rusticl()
        self.add_oclgrind()
        modes = ("pinned", "pageable", "mapped", "overlapped")
        result = self.measure("vector-add", "--size", 4099, "--transfer", ",".join(modes), *BRIEFLY)
        for mode in modes:
            self.assertEqual([case["status"] for case in cases(result, transfer=mode)], ["ok"] * 3)

    def test_rusticl_builds_matmuls_gpu_kernel(self):
        self.add_rusticl()
        # The deadline ends a CPU candidate that takes llvmpipe half a minute to compile.
        result = self.measure("matmul", "--device", "rusticl", "--size", 2, "--no-roofs",
                              "--rounds", 1, "--timeout", 10)
        if not self.device_of(result, "rusticl")["driver"].startswith("22."):
            self.skipTest("Mesa 25's llvmpipe crashes on this kernel")
        statuses = {trial["status"] for trial in only_case(result)["trials"]
                    if trial["tuning"]["source"] == "local_tiles.cl"}
        self.assertEqual(statuses - {"timed-out"}, {"ok"})

    def test_rusticls_false_stamps_and_cut_off_loops_earn_it_nothing(self):
        self.add_rusticl()
        self.write_scale_job(LONG_LOOP_KERNEL)
        result = self.measure("scale.toml", "vector-add", "--size", 16, *BRIEFLY, exit_code=None)
        rusticl = self.device_of(result, "rusticl")
        if not rusticl["driver"].startswith("22."):
            self.skipTest("these are faults of Mesa 22")
        self.assertEqual(rusticl["timer"], "wall")
        sound = only_case(result, device=rusticl["id"], workload="vector-add")
        self.assertEqual((sound["status"], sound.get("kernel_device")), ("ok", None))

        cut_off = only_case(result, device=rusticl["id"], workload="scale")
        self.assertEqual((cut_off["status"], cut_off.get("kernel")), ("wrong", None))
        pocl = self.device_of(result, "portable")
        self.assertEqual(only_case(result, device=pocl["id"], workload="scale")["status"], "ok")
