"""Oclgrind finds no overrun and no data race in any built-in kernel."""

from built_ins import PROBES, WORKLOADS, CandidateTest
from harness import SCALE_JOB, SCALE_KERNEL

# Small, since Oclgrind interprets each instruction, and divided by no tile or vector.
SIZES = {"vector-add": 4099, "mlp": 67, "serial-loop": 65_537, "xor-lookup": 47, "dot": 65_537,
         "transpose": 67}
SIDE = 19


class OclgrindTest(CandidateTest):
    def setUp(self):
        super().setUp()
        (self.vendors / "pocl.icd").unlink()
        self.add_oclgrind()
        # Oclgrind empties the log for each context. each_candidate makes only one.
        self.log = self.folder / "oclgrind.log"
        self.environment |= {"OCLGRIND_LOG": str(self.log), "OCLGRIND_DATA_RACES": "1",
                             "OCLGRIND_MAX_ERRORS": "5", "OCLGRIND_LOCAL_MEM_SIZE": "65536"}
        # Oclgrind 21.10 itself deletes an image as if it were a buffer, which is smaller.
        self.environment["ASAN_OPTIONS"] = (self.environment.get("ASAN_OPTIONS", "")
                                            + ":new_delete_type_mismatch=0")

    def assert_clean(self, name, size, *overrides):
        with self.subTest(name, size=size, overrides=overrides):
            self.log.unlink(missing_ok=True)
            self.assert_each_candidate_verified(name, size, *overrides)
            self.assertEqual(self.log.read_text(), "")

    def test_every_workload_is_clean(self):
        for name in WORKLOADS:
            self.assert_clean(name, SIZES.get(name, SIDE))
        self.assert_clean("stencil", 20)  # Its vectors need a multiple of 4.
        self.assert_clean("transpose", 80, "streams_from_bytes=1")

    def test_every_probe_is_clean(self):
        for name, job in PROBES.items():
            if name != "probes/half":  # Oclgrind has no halves.
                self.assert_clean(name, job["size"]["default"])
        for streams in (1, 2):
            self.assert_clean("probes/memory", 16384, f"streams={streams}")

    def log_of(self, kernel):
        self.run_each_candidate(self.write_scale_job(kernel, SCALE_JOB), 7)
        return self.log.read_text()

    def test_a_race_or_a_read_past_a_buffer_fills_the_log(self):
        self.assertEqual(self.log_of(SCALE_KERNEL), "")
        self.assertIn("data race", self.log_of(SCALE_KERNEL.replace("x[i];", "x[i];\ny[0] = i;")))
        self.assertIn("Invalid read", self.log_of(SCALE_KERNEL.replace("x[i];", "x[i + 1];")))
