"""What `cmake --install` and the Debian package hold, and that the program runs from there."""

import json
import re
import subprocess

from harness import BRIEFLY, BUILD, CommandTest

INSTALLED_FILES = (
    "bin/clcompare",
    "share/bash-completion/completions/clcompare",
    "share/clcompare/result.schema.json",
    "share/doc/clcompare/README.md",
    "share/doc/clcompare/docs/install.md",
    "share/man/man1/clcompare.1",
)


def output_of(*command):
    return subprocess.check_output([str(word) for word in command], text=True)


class Install(CommandTest):
    def assert_whole_and_working(self, prefix):
        for name in INSTALLED_FILES:
            self.assertTrue((prefix / name).is_file(), name)
        notices = (prefix / "share/doc/clcompare/third-party-notices.txt").read_text()
        self.assertRegex(notices, "(?s)Chart.js Contributors.*Permission is hereby granted")

        binary = prefix / "bin/clcompare"
        example = min((prefix / "share/clcompare/examples").rglob("*.toml"))
        self.run_clcompare("matmul", "--size", 33, *BRIEFLY, "--json", "built-in.json",
                           "--html", "page.html", executable=binary)
        self.run_clcompare(example, "--size", 64, *BRIEFLY, "--json", "example.json",
                           executable=binary)
        for name in ("built-in.json", "example.json"):
            result = json.loads((self.folder / name).read_text())
            self.assertEqual({case["status"] for case in result["cases"]}, {"ok"})
        self.run_clcompare("inspect", example, "--quick", executable=binary)
        traced = self.run_clcompare("trace", "--", "clinfo", "--list", executable=binary)
        self.assertIn("clGetPlatformIDs", traced.stderr)
        self.assertIn("Chart.js Contributors", (self.folder / "page.html").read_text())

    def test_cmake_install(self):
        prefix = self.folder / "a préfix"
        output_of("cmake", "--install", BUILD, "--prefix", prefix)
        self.assert_whole_and_working(prefix)

    def test_debian_package(self):
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.folder.glob("clcompare_*.deb")

        def names(field):
            return re.findall(r"(?:^|[,|] )([\w.+-]+)", output_of("dpkg-deb", "-f", package, field))

        self.assertLessEqual({"libc6", "libgomp1", "libopenblas0", "ocl-icd-libopencl1"},
                             set(names("Depends")))
        self.assertLessEqual({"pocl-opencl-icd", "oclgrind"}, set(names("Recommends")))
        self.assertNotRegex(" ".join(names("Depends")), "llvm|oclgrind")
        self.assertIn("c-compiler", names("Suggests"))
        output_of("dpkg-deb", "--extract", package, self.folder / "root")
        self.assert_whole_and_working(self.folder / "root/usr")
