"""`trace` sees a program through whichever loader it has, or says that it cannot."""

import shutil

from harness import BINARY, VENDORS, words
from traced import PROGRAMS, TraceTest, by_name, codes, program

NAME = "libOpenCL.so.1"


def platform_queries(result):
    return by_name(result["trace"]["calls"])["clGetPlatformInfo"]["count"]


class LoaderTest(TraceTest):
    def opener(self, name, *link_options):
        self.untraced("cc", PROGRAMS / "opens_loaders.c", "-o", name, *link_options)
        return "./" + name

    def own_layer(self):
        self.untraced("cc", "-shared", "-fPIC", PROGRAMS / "own_layer.c", "-o", "own.so")
        return {"OPENCL_LAYERS": str(self.folder / "own.so")}

    def plain_loader(self):
        """It has all the names that programs link to, and answers two of them."""
        loader = self.write(f"cuda/{NAME}", "")
        names = self.untraced("nm", "-D", "--undefined-only", BINARY, program("behaviours"))
        versions = {}
        for name, version in (word.split("@") for word in names.split() if "@OPENCL" in word):
            versions.setdefault(version, set()).add(name)
        self.write("names.map", "".join(f"{version} {{ {'; '.join(names)}; }};"
                                        for version, names in versions.items()))
        self.write("rest.c", "".join(f"__attribute__((weak)) int {name}() {{ return -1; }}"
                                     for name in set().union(*versions.values())))
        self.untraced("cc", "-shared", "-fPIC", "-Wl,--version-script=names.map", "-o", loader,
                      f"-Wl,-soname,{NAME}", PROGRAMS / "plain_loader.c", "rest.c")
        return loader

    @staticmethod
    def drivers(*names):
        return {"OCL_ICD_FILENAMES": ":".join((VENDORS / name).read_text().strip()
                                              for name in names)}


class WithLayers(LoaderTest):
    def test_a_loader_that_is_opened_again_and_again(self):
        result, _ = self.trace(self.opener("opener"), *[NAME, "-"] * 6)
        self.assertEqual(platform_queries(result), 6)

    def test_a_second_loader(self):
        shutil.copy(self.untraced("cc", f"-print-file-name={NAME}").strip(),
                    self.folder / "second.so")
        result, process = self.trace(self.opener("opener"), NAME, "./second.so", "-", NAME,
                                     env=self.own_layer())
        self.assertEqual((platform_queries(result), len(set(process.stdout.splitlines()))), (3, 1))

    def test_the_entry_of_the_newest_loader(self):
        result, _ = self.trace(self.opener("opener"), self.plain_loader(), "+",
                               env=self.drivers("pocl.icd"))
        self.assertEqual(platform_queries(result), 1)

    def test_a_layer_of_the_users_own_and_a_child(self):
        script = ("import ctypes, os, sys;"
                  f"ctypes.CDLL('{NAME}').clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_int()));"
                  "os.execv(sys.argv[1], sys.argv[1:])")
        result, process = self.trace("/usr/bin/python3", "-c", script, program("rows"), "once",
                                     env=self.own_layer())
        self.assertEqual(process.stdout, "own layer\n")
        self.assertEqual(result["trace"]["kernels"][0]["launches"], 1)

    def test_a_driver_that_only_the_program_has(self):
        theirs = self.folder / "theirs"
        self.vendors.rename(theirs)
        self.write("vendors/rusticl.icd", (VENDORS / "rusticl.icd").read_text())
        result, _ = self.trace("env", f"OCL_ICD_VENDORS={theirs}", program("rows"), "once",
                               options=("--capture", "jobs"), env={"RUSTICL_ENABLE": "llvmpipe"})
        (kernel,) = result["trace"]["kernels"]
        self.assertEqual((kernel["device"], kernel["job"]), ("cpu1", "jobs/decay/job.toml"))


class WithoutLayers(LoaderTest):
    def assert_seen(self, *command, env):
        expected = self.untraced(*command, env=env)
        result, process = self.trace(*command, env=env)
        self.assertEqual((process.stdout, platform_queries(result)), (expected, 1))
        return expected

    def test_first_on_the_library_path(self):
        env = {"LD_LIBRARY_PATH": str(self.plain_loader().parent)}
        opener = self.opener("opener")
        names = {self.assert_seen(opener, NAME, env={**env, **self.drivers(*order)})
                 for order in (("mesa.icd", "pocl.icd"), ("pocl.icd", "mesa.icd"))}
        self.assertEqual(len(names), 2)

    def test_in_the_programs_own_folders(self):
        folder = self.plain_loader().parent
        for tags in ("--enable-new-dtags", "--disable-new-dtags"):
            with self.subTest(tags):
                opener = self.opener("opener", f"-Wl,{tags},-rpath,{folder}")
                name = self.assert_seen("sh", "-c", f"{opener} {NAME}",
                                        env=self.drivers("mesa.icd"))
                self.assertEqual(name, "Clover\n")


class Unseen(LoaderTest):
    def assert_blames_nobody(self, result, process, reason):
        self.assertTrue(result["trace"]["is_partial"])
        self.assertNotIn("host-bound", codes(result))
        self.assertIn(reason, words(process.stderr))
        self.assertNotIn("launched no kernel", words(process.stderr))

    def test_an_unknown_extension(self):
        result, process = self.trace(program("rows"), "unknown", env=self.own_layer())
        self.assertIn("sum 28", process.stdout)
        self.assert_blames_nobody(result, process, "clEnqueueSumEXT gave a device work")

    def test_a_loader_that_is_opened_by_its_path(self):
        script = ("import ctypes, sys, time; ctypes.CDLL(sys.argv[1]); time.sleep(1.5)")
        outcome = self.trace("/usr/bin/python3", "-c", script, self.plain_loader(), exit_code=3)
        self.assert_blames_nobody(*outcome, "loader of its own that takes no layers")

    def test_a_child_with_a_cleared_environment(self):
        outcome = self.trace("sh", "-c", '"$0" once; env -u CLCOMPARE_TRACE_LOGS "$0" computes',
                             program("rows"))
        self.assert_blames_nobody(*outcome, "cleared environment")
