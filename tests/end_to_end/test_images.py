"""Images and samplers, held against NumPy."""

import numpy as np

from harness import BRIEFLY, only_case
from job_runs import JobTest

KERNELS = """
__kernel void sample(__read_only image1d_t line, sampler_t edge, sampler_t border, sampler_t tiled,
                     sampler_t between, __global float4* seen) {
  const float x = (float)get_global_id(0) - 1.5f;
  seen[get_global_id(0)] =
      (float4)(read_imagef(line, edge, x).x, read_imagef(line, border, x).x,
               read_imagef(line, tiled, x / 4).x, read_imagef(line, between, x + 0.5f).x);
}
__kernel void flatten(__read_only image3d_t volume, __write_only image2d_t plane) {
  const int x = get_global_id(0), y = get_global_id(1);
  int4 sum = 0;
  for (int z = 0; z < get_image_depth(volume); ++z) sum += read_imagei(volume, (int4)(x, y, z, 0));
  write_imagei(plane, (int2)(x, y), sum);
}
__kernel void first_pixel(__read_only image2d_t picture, __global float4* colour) {
  *colour = read_imagef(picture, (int2)(0, 0));
}
"""

JOB = """
source = "images.cl"
[buffers.line]
type = "float"
image = { size = [4] }
access = "in"
fill = { ramp = [10, 10] }
[buffers.seen]
type = "float4"
count = 8
access = "out"
[buffers.volume]
type = "short4"
image = { size = [5, 3, 2], format = "signed_int16" }
access = "in"
fill = { file = "volume.npy" }
[buffers.plane]
type = "int4"
image = { size = [5, 3] }
access = "out"
[buffers.picture]
type = "uchar4"
image = { size = [1, 1], format = "unorm_int8", order = "BGRA" }
access = "in"
fill = { ramp = [0, 51] }
[buffers.colour]
type = "float4"
count = 1
access = "out"
[[launch]]
kernel = "sample"
args = ["line", "sampler()", "sampler(clamp)", "sampler(repeat, normalized)", "sampler(linear)",
        "seen"]
global = [8]
[[launch]]
kernel = "flatten"
args = ["volume", "plane"]
global = [5, 3]
[[launch]]
kernel = "first_pixel"
args = ["picture", "colour"]
global = [1]
"""


class Images(JobTest):
    def setUp(self):
        super().setUp()
        self.volume = np.random.default_rng(1).integers(-999, 999, (2, 3, 5, 4), np.int16)
        np.save(self.folder / "volume.npy", self.volume)
        self.write("images.cl", KERNELS)

    def untimed(self, job, *arguments, exit_code=1):
        result = self.measure(self.write("images.toml", job), *BRIEFLY, *arguments,
                              exit_code=exit_code)
        case = only_case(result, device="cpu0")
        self.assertNotIn("kernel", case)
        return case["status"], case["reason"]

    def test_each_dimension_and_sampler_in_each_kind_of_transfer(self):
        line = np.float32([10, 20, 30, 40])
        edge = np.pad(line, (2, 3), "edge")
        seen = np.stack([edge[:-1], np.pad(line, 2), np.pad(line, 2, "wrap"),
                         (edge[:-1] + edge[1:]) / 2], axis=1)
        for transfer in ("pageable", "pinned", "mapped"):
            with self.subTest(transfer):
                case, saved = self.run_job(self.write("images.toml", JOB), "--transfer", transfer)
                np.testing.assert_array_equal(saved["seen"], seen)
                np.testing.assert_array_equal(saved["plane"], self.volume.sum(axis=0))
                np.testing.assert_allclose(saved["colour"], [[0.4, 0.2, 0, 0.6]], rtol=1e-6)
                self.assertEqual((case["to_device_bytes"], case["readback_bytes"]),
                                 (16 + self.volume.nbytes + 4, 128 + 240 + 16))

    def test_a_wrong_pixel_is_named_by_its_row_and_column(self):
        plane = self.volume.sum(axis=0, dtype=np.int32)
        plane[2, 4, 1] += 1
        np.save(self.folder / "plane.npy", plane)
        status, reason = self.untimed(JOB.replace("[5, 3] }", '[5, 3] }\nexpect = "plane.npy"'))
        self.assertEqual(status, "wrong")
        self.assertIn(f"plane[2][4].s1 is {plane[2, 4, 1] - 1}, not {plane[2, 4, 1]}", reason)

    def test_a_row_that_is_never_written(self):
        status, reason = self.untimed(JOB.replace("global = [5, 3]", "global = [5, 2]"))
        self.assertEqual(status, "wrong")
        self.assertIn('20 of the 60 values of buffer "plane" were never written, the first at '
                      "plane[2][0]", reason)

    def test_an_input_that_is_written(self):
        status, reason = self.untimed(
            JOB.replace('[5, 3] }\naccess = "out"', '[5, 3] }\naccess = "in"\nfill.constant = 0'))
        self.assertEqual(status, "launch-failed")
        self.assertIn('writes the image "plane", whose access is "in"', reason)

    def test_a_format_that_the_device_lacks(self):
        # OpenCL has no such format, so no device does.
        job = JOB + ("[buffers.odd]\ntype = 'int'\naccess = 'scratch'\n"
                     "image = { size = [2, 2], order = 'luminance' }\n")
        status, reason = self.untimed(job, exit_code=None)
        self.assertEqual(status, "unsupported")
        self.assertIn("no 2D images in the format signed_int32 with the order luminance", reason)

    def test_an_image_that_is_too_wide_for_the_device(self):
        status, reason = self.untimed(JOB.replace("[1, 1]", "[1000000, 1]").replace("51", "0"),
                                      exit_code=None)
        self.assertEqual(status, "skipped")
        self.assertIn('image "picture" has 1000000x1 pixels', reason)

    def test_arguments_of_another_kind(self):
        for right, wrong, message in (
                ('["volume", "plane"]', '["plane", "plane"]',
                 'is an image3d_t, but args gives the 2D image "plane"'),
                ('"sampler()"', '"int(0)"', '"edge", is a sampler')):
            status, reason = self.untimed(JOB.replace(right, wrong))
            self.assertEqual(status, "launch-failed")
            self.assertIn(message, reason)
