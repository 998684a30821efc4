"""Each rewrite proposes what its cases say, and leaves their outputs as they were."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import rewrite_cases
from harness import ROOT, VENDORS
from rewrite_cases import all_cases, propose

LOOP = """__kernel void test(__global float* x) {
  for (int i = 0; i < 4; i++) x[i] = twice(x[i]);
}
"""
TWICE = """float twice(float x) {
  float sum = 0;
  for (int i = 0; i < 2; i++) sum += x;
  return sum;
}
"""


def unrolled(text):
    return text.replace("  for", "  #pragma unroll\n  for")


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="rewrites é ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text, encoding="utf-8"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path


class Cases(InFolder):
    maxDiff = None

    def run_all(self, *wrapper):
        done = subprocess.run([*wrapper, sys.executable, "-B", rewrite_cases.__file__],
                              capture_output=True, text=True,
                              env={**os.environ, "OCL_ICD_VENDORS": str(VENDORS / "pocl.icd")})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_proposals_are_those_of_the_diffs(self):
        for case in all_cases():
            with self.subTest(case.name):
                self.assertEqual(case.diff(case.rewrites()),
                                 case.path.with_suffix(".diff").read_text())

    def test_each_installed_libclang_proposes_the_same(self):
        for library in sorted(Path("/usr/lib").glob("llvm-*/lib/libclang-*.so.1"))[1:]:
            if not any(library.parent.glob("clang/*/include/opencl-c-base.h")):
                continue
            for case in all_cases()[::3]:
                with self.subTest(case.name, library=library.name):
                    rewrites = case.rewrites(environment={"CLCOMPARE_LIBCLANG": str(library)})
                    self.assertEqual(case.diff(rewrites),
                                     case.path.with_suffix(".diff").read_text())

    def test_each_rewrite_has_a_case_that_runs(self):
        kinds = {path.stem for path in (ROOT / "src/rewrite/rewrites").glob("*.cpp")}
        self.assertEqual(kinds, {case.kind for case in all_cases() if "arguments" in case.keys
                                 and case.path.with_suffix(".diff").read_text()})

    def test_outputs_stay_the_same(self):
        self.run_all()

    @unittest.skipUnless(shutil.which("oclgrind"), "Oclgrind is not installed")
    def test_no_overrun_or_race_is_added(self):
        log = self.folder / "log"
        self.run_all("oclgrind", "--data-races", "--log", log)
        self.assertEqual(log.read_text()[:2000], "")


class Reading(InFolder):
    def unroll(self, files, **request):
        answer = propose(files, **request)
        return next(one for one in answer["rewrites"] if one["kind"] == "unroll")["files"]

    def test_files_as_users_save_them(self):
        source = '// d\xe9j\xe0 vu\n#include "sub/twice.h"\n' + LOOP
        self.write("sub/twice.h", "\ufeff// é\r\n" + TWICE.replace("\n", "\r\n"))
        path = self.write("main.cl", source.replace("\n", "\r\n"), "latin-1")
        files = self.unroll([path])
        self.assertEqual(files["sub/twice.h"], "// é\n" + unrolled(TWICE))
        self.assertEqual(files["main.cl"].split("vu")[1], unrolled(source).split("vu")[1])

    def test_a_list_of_sources(self):
        files = self.unroll([self.write("twice.cl", TWICE), self.write("main.cl", LOOP)])
        self.assertEqual(files, {"twice.cl": unrolled(TWICE), "main.cl": unrolled(LOOP)})

    def test_edited_files_replace_the_saved_ones(self):
        self.write("twice.h", TWICE)
        source = '#include "twice.h"\n' + LOOP
        path = self.write("main.cl", source)
        self.assertEqual(self.unroll([path], edited_files={"twice.h": unrolled(TWICE)}),
                         {"main.cl": unrolled(source)})
        self.assertEqual(self.unroll([path], edited_files={"main.cl": unrolled(source)}),
                         {"twice.h": unrolled(TWICE)})

    def test_an_error_matters_only_where_the_kernel_goes(self):
        source = TWICE + LOOP + "__kernel void other(__global int* x) {\n  *x = vendors(1);\n}\n"
        path = self.write("main.cl", source)
        self.assertIn("main.cl", self.unroll([path]))
        self.assertRegex(propose([path], "other")["failure"], "cannot read main.cl:10: .*vendors")

    def test_missing_libclang_is_named(self):
        answer = propose([self.write("main.cl", TWICE + LOOP)],
                         environment={"CLCOMPARE_LIBCLANG": str(self.folder / "none.so")})
        self.assertTrue(answer["is_skipped"])
        self.assertIn("apt install libclang-dev", answer["failure"])

    def test_dependence_on_groups(self):
        path = self.write("main.cl", """
            #define PASTE(a, b) a##b
            int lane(void) { return PASTE(get_lo, cal_id)(0); }
            __kernel void plain(__global int* x) { x[get_global_id(0)] = 1; /* not local */ }
            __kernel void hidden(__global int* x) { x[lane()] = 1; }
            __kernel void shares(__global int* x, __local int* y) { *x = *y; }
            __kernel __attribute__((reqd_work_group_size(8, 1, 1))) void sized(__global int* x) {}
            """)
        for kernel in ("plain", "hidden", "shares", "sized"):
            depends = propose([path], kernel)["depends_on_groups"]
            self.assertEqual(depends, kernel != "plain", kernel)

    def test_what_relaxed_maths_would_break(self):
        for statement, is_steered, is_non_finite in (
                ("*x = *x * 2; /* no INFINITY */", False, False),
                ("*x = fmin(*x, INFINITY);", False, True),
                ("if (*x != *x) *x = 0;", False, True),
                ("for (float e = *x;;) if ((e = e * e) < 1e-9f) break;", True, False),
                ("int last = *x * 9; for (int k = 0; k < last; k++) x[k] = 0;", True, False)):
            path = self.write("main.cl", f"__kernel void test(__global float* x) {{{statement}}}")
            answer = propose([path])
            self.assertEqual((answer["is_steered_by_rounding"], answer["names_non_finite_values"]),
                             (is_steered, is_non_finite), statement)

    def test_a_device_may_choose_code_that_depends_on_groups(self):
        for value, depends in (("get_local_id(0)", True), ("1", False)):
            path = self.write("main.cl", f"""
                #ifdef __AMDGCN__
                #define LANE {value}
                #else
                #define LANE 0
                #endif
                __kernel void test(__global int* x) {{ x[LANE] = 1; }}
                """)
            self.assertEqual(propose([path])["depends_on_groups"], depends)
