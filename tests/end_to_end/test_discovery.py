"""Finding devices: every one once, however its driver is registered, and a reason for each gap."""

import re
import shutil
import subprocess

from harness import BINARY, BRIEFLY, BUILD, VENDORS, CommandTest, words

POCL = (VENDORS / "pocl.icd").read_text().strip()
FAULT_DRIVER = str(BUILD / "libfault_driver.so")


class Discovery(CommandTest):
    def listing(self, exit_code=0, **env):
        process = self.run_clcompare("devices", env=env, exit_code=exit_code)
        return process.stdout + process.stderr

    def ids(self, **env):
        return sorted(re.findall(r"^\s*((?:gpu|cpu|accelerator)\d+)\b", self.listing(**env), re.M))

    def test_devices_are_those_of_clinfo(self):
        self.write("vendors/rusticl.icd", (VENDORS / "rusticl.icd").read_text())
        self.environment.update(POCL_DEVICES="pthread basic", RUSTICL_ENABLE="llvmpipe")
        clinfo = subprocess.check_output(["clinfo", "-l"], env=self.environment, text=True)
        expected = [name.strip() for name in re.findall(r"Device #\d+: (.*)", clinfo)]
        self.assertGreaterEqual(len(expected), 2)
        self.write_scale_job()
        result = self.measure("scale.toml", *BRIEFLY)
        found = [device["name"] for device in result["devices"] if device["type"] != "native"]
        self.assertCountEqual(found, expected)
        self.assertEqual(len(self.ids()), len(expected))

    def test_two_devices_of_one_name_are_both_listed(self):
        self.assertEqual(self.ids(POCL_DEVICES="basic basic"), ["cpu0", "cpu1"])

    def test_each_form_of_the_vendors_variable(self):
        icd_file = self.write("elsewhere/faulty.icd", FAULT_DRIVER)
        for value in (icd_file.parent, f"{icd_file.parent}/", "elsewhere", icd_file, FAULT_DRIVER):
            with self.subTest(value):
                self.assertEqual(self.ids(OCL_ICD_VENDORS=str(value)), ["gpu0"])
        for value in ("pocl.icd", POCL):
            with self.subTest(value):
                self.assertEqual(self.ids(OCL_ICD_VENDORS=value), ["cpu0"])

    def test_drivers_below_the_programs_own_prefix_are_found_too(self):
        self.write("conda/etc/OpenCL/vendors/faulty.icd", FAULT_DRIVER)
        (self.folder / "conda/bin").mkdir()
        binary = shutil.copy(BINARY, self.folder / "conda/bin")
        listing = self.run_clcompare("devices", executable=binary, env={"OCL_ICD_VENDORS": ""})
        self.assertRegex(listing.stdout, "(?s)Fault injector.*Portable Computing Language")
        self.assertNotIn("Fault", self.run_clcompare("devices", executable=binary).stdout)

    def test_filenames_variable_adds_to_the_folder(self):
        self.assertEqual(self.ids(OCL_ICD_FILENAMES=FAULT_DRIVER), ["cpu0", "gpu0"])

    def test_driver_registered_in_several_ways_is_listed_once(self):
        self.write("vendors/again.icd", "libpocl.so.2\n")
        self.write("vendors/faulty.icd", FAULT_DRIVER)
        (self.folder / "link.so").symlink_to(FAULT_DRIVER)
        names = f"{POCL}::{self.folder / 'link.so'}:"
        self.assertEqual(self.ids(OCL_ICD_FILENAMES=names), ["cpu0", "gpu0"])

    def test_icd_file_as_a_windows_editor_saves_it(self):
        (self.vendors / "pocl.icd").write_text(f"\ufeff{POCL}\r\n", encoding="utf-8", newline="")
        self.assertEqual(self.ids(), ["cpu0"])

    def test_broken_icd_files_are_explained_and_stop_nothing(self):
        self.write("vendors/gone.icd", "/nowhere/libgone.so\n")
        self.write("vendors/maths.icd", "libm.so.6\n")
        self.write("vendors/empty.icd", "")
        (self.vendors / "dangling.icd").symlink_to("nowhere")
        listing = self.listing()
        self.assertRegex(listing, r"libgone\.so.*No such file")
        self.assertRegex(listing, r"(maths\.icd|libm\.so).*not an OpenCL driver")
        self.assertIn("empty.icd", listing)
        self.assertIn("dangling.icd", listing)
        self.assertEqual(self.ids(), ["cpu0"])

    def test_result_names_no_folder_of_a_broken_driver(self):
        self.write("vendors/gone.icd", f"{self.folder}/Ann Smith/libgone.so\n")
        (self.vendors / "dangling.icd").symlink_to("nowhere")
        self.write_scale_job()
        result = self.run_clcompare("scale.toml", *BRIEFLY, "--json", "-").stdout
        self.assertIn("libgone.so", result)
        self.assertNotRegex(result, f"{self.folder.name}|Smith")

    def test_empty_platform_is_explained(self):
        self.write("vendors/faulty.icd", FAULT_DRIVER)
        self.assertRegex(self.listing(FAULT_DISCOVERY="no-device"), "Fault injector.*no device")
        self.assertRegex(self.listing(FAULT_DISCOVERY="no-platform"), "fault.*no platform")

    def test_other_commands_name_an_empty_platform_only_if_a_device_is_missing(self):
        self.add_fault_driver()
        self.environment["FAULT_DISCOVERY"] = "no-device"
        run = ("vector-add", "--size", 100, *BRIEFLY, "--json", "-", "--device")
        for arguments, exit_code, is_named in (
                ((*run, "all"), 0, False), ((*run, "cpu"), 0, False), ((*run, "cpu,gpu"), 0, True),
                ((*run, "gpu"), 3, True), ((*run, "fault"), 3, True),
                (("explain", "--device", "fault", "--", "true"), 3, True)):
            with self.subTest(arguments):
                process = self.run_clcompare(*arguments, exit_code=exit_code)
                self.assertEqual("has no devices" in words(process.stdout + process.stderr),
                                 is_named)
        (self.vendors / "pocl.icd").unlink()
        self.assertIn("has no devices", words(self.run_clcompare(*run, "all", exit_code=3).stderr))

    def test_no_device_exits_3_and_says_what_to_install(self):
        (self.vendors / "pocl.icd").unlink()
        for vendors in (self.vendors, self.folder / "missing"):
            with self.subTest(vendors):
                process = self.run_clcompare("--device", "all", exit_code=3,
                                             env={"OCL_ICD_VENDORS": str(vendors)})
                self.assertIn("pocl-opencl-icd", process.stderr)
                self.assertEqual(process.stdout, "")

    def test_native_code_needs_no_driver(self):
        (self.vendors / "pocl.icd").unlink()
        result = self.measure("vector-add", "--device", "native", "--size", 1000, *BRIEFLY)
        self.assertEqual([case["status"] for case in result["cases"]], ["ok"])
