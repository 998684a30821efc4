"""Bad arguments get the cause and the nearest valid choice, with little memory too."""

import resource
import unittest

from harness import BRIEFLY, SANITIZED, CommandTest, only_case


class BadUsage(CommandTest):
    limits = None

    def assert_refused(self, arguments, *expected, exit_code=2):
        process = self.run_clcompare(*arguments, exit_code=exit_code, preexec_fn=self.limits)
        self.assertEqual(process.stdout, "")
        for pattern in expected:
            self.assertRegex(process.stderr, pattern)

    def test_sizes(self):
        for size, advice in (("0", r"\b1\b"), ("-5", r"\b[15]\b"), ("1,000,000", "1000000|1M|1e6"),
                             ("1e30", "largest|at most|limit"), ("abc", "4096|16M")):
            with self.subTest(size):
                self.assert_refused(["vector-add", "--size", size], size, advice)

    def test_size_past_a_workloads_limit(self):
        self.assert_refused(["matmul", "--size", "1M"], "matmul", r"\b\d{5}\b")

    def test_size_beyond_memory_names_one_that_fits(self):
        self.write_scale_job()
        job = self.folder / "scale.toml"
        job.write_text(job.read_text().replace('count = "n"', 'count = "1000000*n"'))
        result = self.measure(job, "--size", "1M", *BRIEFLY, preexec_fn=self.limits)
        for device in ("cpu0", "native"):
            case = only_case(result, device=device)
            self.assertEqual(case["status"], "skipped")
            self.assertRegex(case["reason"], r"memory|allocat")
            self.assertRegex(case["reason"], r"n = \d")

    def test_unknown_device(self):
        self.assert_refused(["--device", "nativ3"], "nativ3", "native", "cpu0", exit_code=3)

    def test_unknown_workload(self):
        self.assert_refused(["vector-ad"], '"vector-ad"', 'mean "vector-add"')

    def test_unknown_option(self):
        self.assert_refused(["--devise", "all"], "devise", "--device")


@unittest.skipIf(SANITIZED, "the address sanitizer reserves terabytes of address space")
class BadUsageWithin2GiB(BadUsage):
    @staticmethod
    def limits():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    def test_size_beyond_the_cap_is_skipped_and_a_small_one_runs(self):
        result = self.measure("vector-add", "--size", "1000,256Mi", *BRIEFLY,
                              preexec_fn=self.limits)
        for device in ("cpu0", "native"):
            self.assertEqual(only_case(result, device=device, size=1000)["status"], "ok")
            case = only_case(result, device=device, size=256 << 20)
            self.assertEqual(case["status"], "skipped")
            self.assertIn("memory", case["reason"])
