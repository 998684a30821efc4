"""Programs that we did not write give the same results under `trace`, and their kernels replay."""

from traced import TraceTest, by_name

OPENCV = """
import cv2, hashlib, numpy
photo = numpy.random.default_rng(1).integers(0, 256, (128, 128), dtype=numpy.uint8)
edges = cv2.Laplacian(cv2.UMat(photo), -1)
print(hashlib.sha1(edges.get()).hexdigest())
"""

PYOPENCL = """
import numpy, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
x = pyopencl.array.to_device(queue, numpy.arange(4096, dtype=numpy.float32))
print((x * x).get().sum())
"""


class Libraries(TraceTest):
    def check(self, *command, env=None):
        expected = self.untraced(*command, env=env)
        result, process = self.trace(*command, options=("--capture", "jobs"), env=env)
        self.assertTrue(expected)
        self.assertEqual(process.stdout, expected)
        self.assertEqual(result["trace"]["kernels"][0]["capture_problem"], "")
        self.assert_replays(result["trace"]["kernels"][0]["job"])
        return by_name(result["trace"]["calls"])

    def check_with_its_cache(self, *command, env=None):
        """The untraced run fills the library's cache, and the traced one is to use it."""
        (self.folder / "cache").mkdir()
        calls = self.check(*command, env=env)
        if not any((self.folder / "cache").rglob("*bin*")):
            self.skipTest("this version of the library leaves caching to PoCL")
        self.assertIn("clCreateProgramWithBinary", calls)
        self.assertNotIn("clCreateProgramWithSource", calls)

    def test_ffmpeg(self):
        self.check(*"ffmpeg -v error -nostdin -init_hw_device opencl -f lavfi -i testsrc=s=64x64 "
                    "-frames 3 -vf format=rgba,hwupload,avgblur_opencl,hwdownload,format=rgba "
                    "-f md5 -".split())

    def test_opencv(self):
        self.check_with_its_cache("/usr/bin/python3", "-c", OPENCV,
                                  env={"OPENCV_OPENCL_DEVICE": ":CPU:"})

    def test_pyopencl(self):
        self.check_with_its_cache("/usr/bin/python3", "-c", PYOPENCL)
