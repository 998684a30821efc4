"""A traced program keeps its work, its room on the disk and its data, and never hangs for us."""

import json
import os
import signal
import stat
import subprocess
import unittest

from harness import BINARY, BRIEFLY, words
from traced import TraceTest, codes, program

OWN_MOUNTS = ("unshare", "--map-root-user", "--mount")


class Started(TraceTest):
    def start(self, *arguments):
        """Gives clcompare, in a process group of its own, once the program has printed a line."""
        process = self.enterContext(subprocess.Popen(
            [BINARY, *arguments], cwd=self.folder, env=self.environment, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            start_new_session=True))
        self.addCleanup(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        process.stdout.readline()
        return process


class Signals(Started):
    def test_the_first_reaches_the_program_once_and_it_may_take_its_time(self):
        saver = (program("fragile"), "save")
        script = ("sh", "-c", '"$0" save; true', program("fragile"))
        for command, send, number in ((saver, os.killpg, signal.SIGINT),
                                      (saver, os.kill, signal.SIGINT),
                                      (script, os.killpg, signal.SIGTERM),
                                      (script, os.kill, signal.SIGTERM)):
            with self.subTest(command=command[0], send=send.__name__):
                process = self.start("trace", "--", *command)
                send(process.pid, number)
                self.assertIn("Another Ctrl-C kills it", process.stderr.readline())
                printed, report = process.communicate("\n")
                self.assertEqual((printed, process.returncode), ("saved\n", 130))
                self.assertIn("was interrupted after", words(report))

    def test_the_next_kills_and_the_report_says_so(self):
        process = self.start("trace", "--", "sh", "-c", '"$0" save; true', program("fragile"))
        process.send_signal(signal.SIGTERM)
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.stdout.read(), "")
        self.assertRegex(words(process.stderr.read()), "killing the program .* killed by clcompare")

    def test_stop_after_lets_it_save(self):
        process = self.start("trace", "--stop-after", "1", "--", program("fragile"), "save")
        self.assertIn("is killed unless it ends within 60 s", process.stderr.readline())
        printed, report = process.communicate("\n")
        self.assertEqual(printed, "saved\n")
        self.assertIn("was stopped by --stop-after after", words(report))


class Waiting(TraceTest):
    def test_callbacks_do_not_hang_a_capture(self):
        for name in ("chain", "lock"):
            with self.subTest(name):
                result, process = self.trace(program("fragile"), name,
                                             options=("--capture", name, "--stop-after", "60"),
                                             env={"POCL_MAX_PTHREAD_COUNT": "1"})
                self.assertEqual(process.stdout, "done\n")
                self.assert_replays(result["trace"]["kernels"][0]["job"])

    def test_a_header_that_is_in_no_file_is_captured(self):
        result, _ = self.trace(program("fragile"), "header", options=("--capture", "jobs"))
        self.assert_replays(result["trace"]["kernels"][0]["job"])


class Folders(Started):
    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "tmp"
        self.scratch.mkdir()
        self.environment["TMPDIR"] = str(self.scratch)
        self.lingering = ("sh", "-c", '"$0" once; cat', program("fragile"))

    def test_two_runs_at_once_get_private_folders_of_their_own(self):
        self.addCleanup(os.umask, os.umask(0))
        runs = [self.start("explain", *BRIEFLY, "--", *self.lingering) for _ in range(2)]
        for process in runs:
            process.stdin.close()
        self.assertEqual([process.wait() for process in runs], [0, 0])
        for name in ("capture", "capture-2"):
            self.assertTrue((self.folder / name / "look_up/job.toml").exists())
            for path in (self.folder / name, *(self.folder / name).rglob("*")):
                self.assertEqual(stat.S_IMODE(path.stat().st_mode),
                                 0o700 if path.is_dir() else 0o600)

    def test_a_named_folder_serves_one_run(self):
        self.start("trace", "--capture", "jobs", "--", *self.lingering)
        process = self.run_clcompare("trace", "--capture", "jobs", "--", "true", exit_code=2)
        self.assertIn("another run", process.stderr)

    def test_the_next_run_removes_what_a_killed_one_left_and_nothing_else(self):
        self.write("tmp/clcompare-source/notes.txt", "mine")
        self.start("explain", "--", *self.lingering)
        others = set(self.scratch.iterdir())
        killed = self.start("explain", "--", *self.lingering)
        os.killpg(killed.pid, signal.SIGKILL)
        killed.wait()
        # Each run has one folder for the trace, and one for its workers.
        left = set(self.scratch.iterdir()) - others
        self.assertEqual([stat.S_IMODE(one.stat().st_mode) for one in left], [0o700, 0o700])
        self.run_clcompare("devices")
        self.assertEqual(set(self.scratch.iterdir()), others)
        self.assertEqual(len(others), 3)
        self.assertEqual(list(self.folder.glob("*capture*")), [])


@unittest.skipIf(subprocess.run([*OWN_MOUNTS, "true"]).returncode, "needs a user namespace")
class SmallDisk(TraceTest):
    def trace_on(self, mebibytes, script, *options):
        """The script runs on a disk of that size, which holds TMPDIR too."""
        (self.folder / "disk").mkdir()
        process = subprocess.run(
            [*OWN_MOUNTS, "sh", "-ec",
             f'mount -t tmpfs -o size={mebibytes}m none disk; cd disk; TMPDIR=$PWD exec "$@"', "sh",
             BINARY, "trace", "--json", "../result.json", *options, "--", "sh", "-ec", script,
             program("behaviours")],
            cwd=self.folder, env=self.environment, capture_output=True, text=True)
        self.assertEqual(process.returncode, 0, process.stderr)
        return json.loads((self.folder / "result.json").read_text())

    def test_a_capture_leaves_it_to_the_program(self):
        result = self.trace_on(8, '"$0" add 300; head -c 7M /dev/zero > out', "--capture", "jobs")
        self.assertIn("Set TMPDIR", result["trace"]["kernels"][0]["capture_problem"])

    def test_the_log_leaves_it_to_the_program(self):
        result = self.trace_on(4, '"$0" add 20000; head -c 3500K /dev/zero > out')
        self.assertIn("room in TMPDIR", result["warnings"][0])

    def test_captures_give_way_as_it_fills(self):
        script = """
            "$0" add
            test -n "$(find . -name '*.before')"
            head -c 40M /dev/zero > out
            for _ in $(seq 600); do test -z "$(find . -name '*.before')" && break; sleep 0.1; done
            head -c 23M /dev/zero >> out
            rm out"""
        result = self.trace_on(64, script, "--capture", "../jobs")
        self.assertIn("made room", result["trace"]["kernels"][0]["capture_problem"])


class Privacy(TraceTest):
    def test_an_index_from_the_programs_data_is_only_in_its_job(self):
        result, _ = self.trace(program("fragile"), "overrun", "65543", verb="explain",
                               options=BRIEFLY, exit_code=None)
        self.assertIn("out-of-bounds", codes(result))
        self.assertNotRegex(json.dumps(result), r"(?<![\d.])65543\b")
        self.assertIn("65543", self.run_clcompare("inspect", "capture/look_up/job.toml",
                                                  "--quick", exit_code=1).stdout)

    def test_a_compilers_log_is_only_on_the_terminal(self):
        self.write("step.h", "#define STEP SECRET\n")
        self.write("kernel.cl", """
            #include "step.h"
            kernel void add(global int *x, global int *y, int step) { y[0] = STEP; }""")
        result, process = self.trace(
            "sh", "-c", '"$0" file "-I. -DSECRET=7654321"; echo "#define STEP SECRET()" > step.h',
            program("behaviours"), options=("--capture", "jobs"))
        self.assertEqual(result["trace"]["kernels"][0]["capture_problem"],
                         "the copy of its source does not build")
        self.assertIn("is not a function", process.stderr)
        self.assertFalse((self.folder / "jobs").exists())
