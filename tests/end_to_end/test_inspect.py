"""`inspect`, and what it adds to `explain`, `predict` and `diff`."""

import json
import shutil
import tomllib

from harness import BINARY, BRIEFLY, ROOT, SANITIZED, only_case, words
from small_jobs import FIRST_LINE, SmallJobTest

STRIDED = "y[i] = x[i * 32];"
TILE = ("__local float tile[64];", "tile[lane] = x[i];")
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


def named(result):
    return [(finding["code"], finding["lines"]) for finding in result["findings"]]


class Causes(SmallJobTest):
    def test_each_cause_is_named_with_its_line(self):
        for name in ("tracer-transport", "room-reverb", "four-voice-synth", "codon-usage",
                     "attention-logits", "dust-complexity", "minhash-sketch"):
            with self.subTest(name):
                folder = ROOT / "tests/slow_kernels/unseen" / name
                answer = tomllib.loads((folder / "answer.toml").read_text())
                (code, lines), *_ = named(self.measure("inspect", folder / "slow.toml", "--quick"))
                self.assertEqual(code, answer["cause"])
                self.assertTrue(set(lines) & set(answer["lines"]), lines)

    def test_a_bad_ratio_that_costs_nothing_is_no_finding(self):
        loop = "for (int k = 0; k < n; ++k) v = v * v + 1;"
        result = self.inspect("float v = x[i * 32];", loop, "y[i] = v;", n=2**16)
        self.assertEqual(named(result), [])
        self.assertEqual(named(self.inspect(STRIDED, n=2**20)), [("uncoalesced", [FIRST_LINE])])

    def test_atomics_on_an_address_each_and_half_empty_warps_are_not_misnamed(self):
        for line in ("atomic_inc((__global int*)y + i);",
                     "if (i & 1) y[i] = x[i] + 1; else { x += n; y[i] *= x[i]; }"):
            codes = {code for code, _ in named(self.inspect(line, n=2**16))}
            self.assertFalse(codes & {"atomic-contention", "uncoalesced"})

    def test_doubles_and_small_groups_are_named_with_no_device(self):
        loop = "for (int k = 0; k < n; ++k) v = v * 0.3{} + 1;"
        for suffix, local, code in (("", 64, "fp64-penalty"), ("f", 1, "small-work-group")):
            result = self.inspect("float v = x[i];", loop.format(suffix), "y[i] = v;", local=local)
            self.assertEqual([finding["code"] for finding in result["findings"]], [code])


class Faults(SmallJobTest):
    def test_overruns_are_named_with_their_line(self):
        for body, example in (
                (["y[i] = x[i + 1];"], "Work-item 65535 reads element 65536 of `x`"),
                (["y[i - 1] = x[i];"], "Work-item 0 writes element -1 of `y`"),
                (["__local float tile[63];", "tile[lane] = 1;", BARRIER + "y[i] = tile[0];"],
                 "writes element 63 of `tile`"),
                (["float own[4] = {0};", "own[i % 5] = 1;", "y[i] = own[n % 3];"], "of `own`"),
                (["for (int k = 0; k <= n; ++k) y[i] += x[k];"], "reads element 65536 of `x`")):
            with self.subTest(body):
                result = self.inspect(*body, n=2**16, x_count="n", exit_code=1)
                line = FIRST_LINE + (len(body) > 1)
                self.assertEqual(named(result)[0], ("out-of-bounds", [line]))
                self.assertIn(example, result["findings"][0]["evidence"])

    def test_races_are_named_with_their_lines(self):
        for body, lines, words_of in (
                ([*TILE, "y[i] = tile[63 - lane];"], [1, 2], "no barrier between"),
                (["y[0] += x[i];"], [0], "element 0 of `y`"),
                (["if (lane == 0) y[0] += x[i];"], [0], "different work-groups")):
            with self.subTest(body):
                result = self.inspect(*body, exit_code=1)
                self.assertEqual(named(result)[0], ("data-race", [FIRST_LINE + k for k in lines]))
                self.assertIn(words_of, result["findings"][0]["evidence"])

    def test_an_overrun_that_an_optimiser_would_delete_is_found(self):
        result = self.inspect("float own[4];", "for (int k = 0; k <= 4; ++k) own[k] = x[k];",
                              "y[i] = own[3];", exit_code=1)
        self.assertEqual(named(result)[0], ("out-of-bounds", [FIRST_LINE + 1]))

    def test_a_copy_by_the_whole_group_is_counted_and_checked(self):
        def copy(count):
            return (TILE[0], f"event_t e = async_work_group_copy(tile, x + i - lane, {count}, 0);",
                    "wait_group_events(1, &e);", "y[i] = tile[63 - lane];")
        self.assertEqual(self.counts(*copy(64))["bytes"], 2 * 4 * 1024)
        self.assertEqual(named(self.inspect(*copy(65), exit_code=1))[0],
                         ("out-of-bounds", [FIRST_LINE + 1]))

    def test_a_barrier_that_some_work_items_miss_is_named(self):
        result = self.inspect("if (i > 1000) return;", *TILE, BARRIER, "y[i] = tile[0];",
                              exit_code=1)
        self.assertEqual(named(result)[0], ("split-barrier", [FIRST_LINE + 3]))

    def test_what_is_no_race_is_not_called_one(self):
        for body in ([*TILE, BARRIER, "y[i] = tile[63 - lane];"], ["if (x[i] > 0.5f) y[0] = 1;"],
                     ["((__global char*)y)[i] = i;"], ["atomic_inc((__global int*)y);"]):
            with self.subTest(body):
                self.assertEqual(self.counts(*body)["faults"], [])

    def test_a_run_that_fails_points_to_inspect_and_explain_names_the_line(self):
        job = self.write_job("y[i + 1] = x[i];")
        process = self.run_clcompare(job.name, *BRIEFLY, exit_code=1)
        self.assertIn("clcompare inspect small.toml --size 1024", process.stderr)
        self.assertEqual(named(self.measure("explain", job, *BRIEFLY, exit_code=1)),
                         [("out-of-bounds", [FIRST_LINE])])


class Limits(SmallJobTest):
    def test_a_kernel_that_cannot_be_simulated_says_why(self):
        for line, reason in (('asm volatile("membar.gl;");', "inline assembly"),
                             ("y[i] = sub_group_reduce_add(x[i]);", "sub_group_reduce_add"),
                             ("float huge[1 << 28]; huge[i] = 1; y[i] = huge[n];", "1 GiB")):
            with self.subTest(line):
                if "huge" in line and SANITIZED:
                    continue  # The sanitizers allow no limit on memory.
                self.assertIn(reason, self.counts(line, exit_code=1)["problem"])

    def test_an_endless_loop_is_cut_short(self):
        job = self.write_job("while (x[i] < 2) y[i] += 1;")
        text = self.run_clcompare("inspect", job, "--quick")
        self.assertIn("too long to simulate, or never end", text.stdout.splitlines()[0])

    def test_without_the_simulator_all_else_works(self):
        self.holds_without_simulator = True
        alone = shutil.copy(BINARY, self.folder)
        job = self.write_job(STRIDED)
        process = self.run_clcompare("inspect", job, executable=alone, exit_code=3)
        self.assertIn("Oclgrind", process.stderr)
        result = self.measure("explain", job, *BRIEFLY, executable=alone)
        self.assertEqual(only_case(result)["status"], "ok")
        self.assertEqual(len([text for text in result["warnings"] if "Oclgrind" in text]), 1)

    def test_misuse_is_named(self):
        job = self.write_job(STRIDED)
        for arguments, cause in (((), "needs a job file"), ((job, "--kernel", "smal"), '"small"?'),
                                 ((job, "--from", ROOT / "results/two-cores.json"), "no GPU")):
            self.assertIn(cause, self.run_clcompare("inspect", *arguments, exit_code=2).stderr)


class Reports(SmallJobTest):
    def test_the_answer_comes_first_and_the_source_stays_text(self):
        job = self.write_job(STRIDED + " // \x1b[2J ``` <b>", n=2**20)
        text = self.run_clcompare("inspect", job, "--markdown", "post.md").stdout
        self.assertIn("See line 3 of small.cl", text.splitlines()[0])
        self.assertRegex(text, r"\d+% █+ +3 \|   y\[i\] = x\[i \* 32\];")
        self.assertIn("estimated gain", text)
        post = (self.folder / "post.md").read_text()
        self.assertNotIn("\x1b", text + post)
        self.assertIn("\n``````\nsmall.cl:3 | y[i]", post)
        self.assertIn("holds the source", post)

    def test_a_saved_file_gives_the_same_report_however_the_source_was_saved(self):
        job = self.write_job(STRIDED, n=2**20)
        text = self.run_clcompare("inspect", job, "--json", "saved.json").stdout
        self.assertEqual(self.run_clcompare("report", "saved.json").stdout, text)
        source = self.folder / "small.cl"
        source.write_bytes(b"\xef\xbb\xbf" + source.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.run_clcompare("inspect", job).stdout, text)

    def test_a_line_in_a_header_is_named_with_no_folder(self):
        self.write("a héader.h", "\nfloat at(__global const float* x, int i) { return x[i * 32]; }")
        job = self.write_job("y[i] = at(x, i);", n=2**20)
        source = self.folder / "small.cl"
        source.write_text(f'#include "{self.folder}/a héader.h"\n' + source.read_text())
        result = self.measure("inspect", job)
        self.assertEqual((result["findings"][0]["file"], named(result)[0][1]), ("a héader.h", [2]))
        self.assertNotIn(str(self.folder), json.dumps(result))

    def test_a_recorded_gpu_weighs_the_counts(self):
        result = self.measure("inspect", "transpose", "--variant", "naive",
                              "--from", ROOT / "results/h200.json")
        self.assertIn("H200", result["devices"][0]["name"])
        self.assertEqual(named(result), [("uncoalesced", [5])])


class OtherCommands(SmallJobTest):
    def test_explain_counts_the_work_and_keeps_only_the_lines_that_it_names(self):
        job = self.write_job("float v = x[i];", "for (int k = 0; k < 64; ++k) v = pow(v, x[k]);",
                             "y[i] = v;", n=2**13, x_count="n")
        result = self.measure("explain", job, *BRIEFLY)
        case = only_case(result)
        self.assertEqual((case["work_from"], case["flops"]), ("counted", 64 * 2**13))
        self.assertEqual(named(result)[0], ("expensive-maths", [FIRST_LINE + 1]))
        self.assertEqual([line["line"] for line in result["inspections"][0]["source"]],
                         [FIRST_LINE + 1])
        self.assertIn("-cl-fast-relaxed-math", [one["change"] for one in result["experiments"]])

    def test_explain_doubts_a_declared_figure_and_takes_roofs_from_a_result(self):
        job = self.write_job("y[i] += x[i];", n=2**20, x_count="n",
                             more='[work]\nflops = "9*n"\nbytes = "12*n"')
        recorded = self.measure(job, *BRIEFLY)
        recorded["devices"][0]["roofs"].update(f32_flops_per_s=123e9, memory_bytes_per_s=1e12)
        self.write("roofs.json", json.dumps(recorded))
        result = self.measure("explain", job, *BRIEFLY, "--from", "roofs.json")
        self.assertEqual(result["devices"][0]["roofs"]["f32_flops_per_s"], 123e9)
        self.assertEqual(only_case(result)["work_from"], "job")
        (doubt,) = [text for text in result["caveats"] if "declares" in text]
        self.assertIn("9.44e+06 flops", doubt)

    def test_predict_counts_the_work_at_the_size_that_it_is_asked_for(self):
        job = self.write_job("float v = x[i];", "for (int k = 0; k < n; ++k) v = v * v + 1;",
                             "y[i] = v;")
        n = 10**5 * 64
        result = self.measure("predict", job, "--size", n, "--link", "1GB/s",
                              "--device-flops", "1e12", "--host-flops", "1e11")
        self.assertAlmostEqual(result["predictions"][0]["kernel_s"] / (2e-12 * n * n), 1, 2)

    def test_diff_catches_what_only_a_gpu_would_feel(self):
        def verdict(line, exit_code):
            job = self.write_job("// a new line above it", line, n=2**20, x_count="32*n - 32")
            self.run_clcompare("inspect", job, "--json", "new.json", exit_code=None)
            diff = self.measure("diff", "old.json", "new.json", "--strict", exit_code=exit_code)
            return diff["changes"][0]["verdict"]

        job = self.write_job("y[i] = x[i];", n=2**20, x_count="32*n - 32")
        self.run_clcompare("inspect", job, "--json", "old.json")
        self.assertEqual(verdict("y[i] = x[i];", 0), "same")
        self.assertEqual(verdict("y[i] = x[i * 32];", 1), "broken")
        self.assertEqual(verdict("y[i] = x[i % 1024 * 1024 + i / 1024];", 1), "slower")
        text = self.run_clcompare("diff", "old.json", "new.json", exit_code=1).stdout
        self.assertIn("costliest line is now small.cl:4", words(text))
        mixed = self.run_clcompare("diff", "old.json", ROOT / "results/h200.json", exit_code=2)
        self.assertIn("two of one kind", mixed.stderr)
