"""tools/run on a machine that lacks packages. Stand-ins record the calls to apt and CMake."""

import os
import shutil
import subprocess

from harness import ROOT, CommandTest

NOBODY = 65534

STAND_INS = {
    "dpkg-query": 'for last; do :; done; case " $MISSING " in *" $last "*) exit 1; esac; '
                  "echo installed",
    "apt-cache": 'case " $UNKNOWN " in *" $2 "*) ;; *) echo "  Candidate: 1.0"; esac',
    "getconf": 'echo "glibc ${GLIBC:-2.36}"',
    "sudo": 'echo sudo >>"$CALLS"; exec "$@"',
    "apt-get": 'echo "apt-get $*" >>"$CALLS"; echo chatter; cat >/dev/null; exit "${APT_EXIT:-0}"',
    "cmake": 'echo "cmake $1" >>"$CALLS"; echo chatter; cat >/dev/null; exit "${CMAKE_EXIT:-0}"',
}


class RunScript(CommandTest):
    def setUp(self):
        super().setUp()
        self.checkout = self.folder / "my chéckout"
        shutil.copytree(ROOT / "tools", self.checkout / "tools")
        for name, script in STAND_INS.items():
            self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
        self.write(self.checkout / "build/clcompare",
                   '#!/bin/sh\npwd; printf "%s\\n" "$@"; cat; exit 3\n').chmod(0o755)
        self.calls = self.write("calls", "")
        self.calls.chmod(0o666)
        self.folder.chmod(0o755)

    def run_script(self, *arguments, script=None, **env):
        user = {"user": NOBODY} if os.geteuid() == 0 else {}
        return subprocess.run(
            [script or self.checkout / "tools/run", *arguments], cwd=self.folder, input="input\n",
            env={"PATH": f"{self.folder}/bin:/usr/bin:/bin", "CALLS": str(self.calls), **env},
            capture_output=True, text=True, timeout=60, **user)

    def test_program_gets_the_callers_folder_arguments_and_streams(self):
        link = self.folder / "link"
        link.symlink_to(self.checkout / "tools/run")
        process = self.run_script("my job.toml", "--json", "-", script=link, MISSING="cmake")
        self.assertEqual(process.stdout.splitlines(),
                         [str(self.folder.resolve()), "my job.toml", "--json", "-", "input"])
        self.assertEqual(process.returncode, 3)

    def test_only_missing_packages_are_named_and_installed_through_sudo(self):
        process = self.run_script(MISSING="libfmt-dev pocl-opencl-icd")
        self.assertIn("installing libfmt-dev pocl-opencl-icd\n", process.stderr)
        self.assertRegex(self.calls.read_text(),
                         r"sudo\napt-get install( -\S+)* libfmt-dev pocl-opencl-icd\n")

    def test_optional_package_is_installed_only_where_the_system_has_it(self):
        self.run_script(MISSING="liboclgrind-dev", UNKNOWN="liboclgrind-dev")
        self.assertNotIn("apt-get", self.calls.read_text())
        process = self.run_script(MISSING="cmake libjs-chart.js liboclgrind-dev",
                                  UNKNOWN="liboclgrind-dev")
        self.assertRegex(self.calls.read_text(), r"install( -\S+)* cmake libjs-chart.js\n")
        self.assertEqual(process.returncode, 3)

    def test_old_system_gets_one_line_and_nothing_is_installed(self):
        process = self.run_script(MISSING="cmake", GLIBC="2.35")
        self.assertRegex(process.stderr, r"\Arun: this system is too old.*Debian 12.*\n\Z")
        self.assertEqual((process.returncode, self.calls.read_text()), (2, ""))

    def test_machine_that_has_everything_needs_no_sudo(self):
        self.run_script()
        self.assertEqual(self.calls.read_text(), "cmake -S\ncmake --build\n")

    def test_failed_install_or_build_runs_no_stale_program(self):
        for env in ({"MISSING": "cmake", "APT_EXIT": "100"}, {"CMAKE_EXIT": "1"}):
            with self.subTest(**env):
                process = self.run_script(**env)
                self.assertEqual(process.stdout, "")
                self.assertNotEqual(process.returncode, 0)
