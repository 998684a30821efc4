"""The roofs and curves that the probes give. Nothing here asserts a speed."""

from harness import CommandTest


class RoofsTest(CommandTest):
    def assert_curve(self, points, across, *values):
        places = [point[across] for point in points]
        self.assertGreaterEqual(len(places), 2)
        self.assertEqual(places, sorted(set(places)))
        for key in (across, *values):
            self.assertGreater(min(point[key] for point in points), 0, key)

    def assert_complete(self, roofs):
        self.assertEqual(roofs.get("notes", []), [])
        for key in ("memory_bytes_per_s", "f32_flops_per_s", "f64_flops_per_s"):
            self.assertGreater(roofs[key], 0, key)
        self.assert_curve(roofs["working_sets"], "size_bytes", "bytes_per_s")
        self.assertEqual(roofs["working_sets"][-1]["bytes_per_s"], roofs["memory_bytes_per_s"])

    def test_pocl_and_native_get_every_roof_that_applies(self):
        result = self.measure("vector-add", "--size", 1000)
        roofs = {device["type"]: device["roofs"] for device in result["devices"]}
        self.assert_complete(roofs["native"])
        self.assertIsNone(roofs["native"].get("to_device_bytes_per_s"))

        pocl = roofs["cpu"]
        self.assert_complete(pocl)
        self.assertGreater(pocl["launch_s"], 0)
        self.assert_curve(pocl["transfers"], "size_bytes", "to_device_s", "readback_s")
        smallest, *_, largest = pocl["transfers"]
        for way in ("to_device", "readback"):
            self.assertEqual(pocl[f"{way}_latency_s"], smallest[f"{way}_s"])
            rate = largest["size_bytes"] / largest[f"{way}_s"]
            self.assertAlmostEqual(pocl[f"{way}_bytes_per_s"] / rate, 1, places=4)

        self.assertEqual({case["workload"] for case in result["cases"]}, {"vector-add"})

    def test_the_roofs_command_also_measures_across_the_ridge(self):
        (pocl,) = self.measure("roofs", "--device", "cpu")["devices"]
        roofs = pocl["roofs"]
        self.assert_curve(roofs["intensities"], "flops_per_byte", "flops_per_s")
        ridge = roofs["f32_flops_per_s"] / roofs["memory_bytes_per_s"]
        self.assertGreater(roofs["intensities"][-1]["flops_per_byte"], ridge)
