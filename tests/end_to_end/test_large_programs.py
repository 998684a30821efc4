"""A program that does much is still counted exactly, and one past a limit is refused."""

import json
import subprocess

from harness import ROOT, needs_simulator, words
from rewrite_cases import propose
from traced import TraceTest, by_name, program


class ShortCuts(TraceTest):
    def test_arguments_that_are_not_timed_are_counted_and_captured(self):
        result, process = self.trace(program("many"), "arguments", options=("--capture", "jobs"))
        self.assertEqual(process.stdout, "x" * 50)
        call = by_name(result["trace"]["calls"])["clSetKernelArg"]
        self.assertEqual((call["count"], call["errors"]), (100_003, 50))
        job = self.folder / "jobs/decay/job.toml"
        self.assertIn("int(12345)", job.read_text())
        self.assertIn("count = 512", job.read_text())
        self.assert_replays(job)

    def test_bytes_are_the_same_wherever_their_rows_end(self):
        result, _ = self.trace(program("many"), "rows")
        # The first has no hash, and so the second nothing to be compared with.
        self.assertEqual(result["trace"]["patterns"]["resent_uploads"]["count"], 3)

    @needs_simulator
    def test_a_kernel_among_many_has_the_counts_that_it_has_alone(self):
        called = "kernel void called(global float *x) { x[get_global_id(0)] *= 3; }\n"
        own = "kernel void own(global float *x) { called(x); x[get_global_id(0)] += 1; }\n"
        others = "".join(f"kernel void k{number}(global float *x) {{ local int y; x[0] = y; }}\n"
                         for number in range(20))
        self.write("job.toml", 'source = "many.cl"\n[buffers.x]\ntype = "float"\ncount = 64\n'
                               'access = "inout"\nfill = { random = [0, 1] }\n[[launch]]\n'
                               'kernel = "own"\nargs = ["x"]\nglobal = 64\n')

        def inspected(source):
            self.write("many.cl", source)
            return self.measure("inspect", "job.toml")["inspections"]

        alone = inspected(called + own)
        self.assertEqual(alone[0]["flops"], 128)
        self.assertEqual(inspected(called + own + others), alone)


class Limits(TraceTest):
    @needs_simulator
    def test_too_many_kernels_to_simulate(self):
        # PoCL would compile each kernel at its launch.
        (self.vendors / "pocl.icd").unlink()
        self.add_oclgrind()
        for command in (["inspect"], ["predict", "--from", ROOT / "results/h200-roofs.json"]):
            process = self.run_clcompare(*command, "--", program("many"), "kernels", 257,
                                         exit_code=2)
            self.assertIn("more than the 256 kernels", words(process.stderr))

    def test_a_replacement_that_is_too_large_starts_nothing(self):
        with open(self.folder / "new.cl", "wb") as source:
            source.truncate((64 << 20) + 1)
        process = self.run_clcompare("compare", "--replace", "decay=new.cl", "--", "touch", "ran",
                                     exit_code=2, stdin=subprocess.DEVNULL)
        self.assertIn("larger than the limit of 64 MiB", words(process.stderr))
        self.assertFalse((self.folder / "ran").exists())

    def test_calls_past_the_limit_of_stacks_have_no_line(self):
        self.environment["CLCOMPARE_TRACE_EVERY_SITE"] = "1"
        result, _ = self.trace(program("many"), "stacks")
        (kernel,) = result["trace"]["kernels"]
        self.assertEqual(sum(site["count"] for site in kernel["sites"]), 2 ** 14)
        placed = sum(site["count"] for site in kernel["sites"] if site["function"])
        self.assertTrue(8100 < placed <= 8192, placed)

    def test_a_difference_past_the_limit_of_readbacks_is_never_called_agreement(self):
        self.environment["POCL_DEVICES"] = "basic"
        for reads, check, exit_code in ((10, "differs", 1), (1_000_000, "unchecked", 0)):
            old, new = (f"{program('many')} reads {reads} {last}" for last in (0, 2 ** 30))
            self.run_clcompare("compare", "--time", 0, "--json", "result.json", "--run", old,
                               "--run", new, exit_code=exit_code)
            result = json.loads((self.folder / "result.json").read_text())
            self.assertEqual(result["traces"][-1]["check"], check)

    def test_a_long_kernel_is_rewritten_up_to_the_limit(self):
        def proposed(lines):
            return propose([self.write("long.cl", (
                "kernel void test(global float *v) {\n  float x = v[0];\n"
                + "  x = 0.5f * x + 1;\n" * lines + "  v[0] = pow(x, 2.0f);\n}\n"))])

        self.assertIn("in place of pow", str(proposed(4990)))
        self.assertIn("more than the 5000 lines", str(proposed(5000)))
