"""Every built-in workload is right on PoCL and natively, by its own reference and by NumPy."""

import itertools
import json
import math
import shutil

import numpy as np

from built_ins import WORKLOADS, CandidateTest, candidate_counts, precisions
from harness import BRIEFLY

# Each is past its workload's largest tile or group, so there are whole ones and a ragged one.
PRIME_SIZES = {"vector-add": 4099, "mlp": 257, "serial-loop": 200_003, "xor-lookup": 97,
               "dot": 200_003}
PRIME_SIDE = 131


def mlp(n, x, w1, b1, w2, b2, w3, b3):
    values = x.reshape(n, 4)
    for weights, biases in ((w1, b1), (w2, b2), (w3, b3)):
        values = np.maximum(values @ weights.reshape(-1, len(biases)) + biases, 0)
    return values


def julia(n):
    axis = 1.3 * (n / 2 - np.arange(n)) / (n / 2)
    z = axis[np.newaxis, :] + 1j * axis[:, np.newaxis]
    inside = np.ones((n, n), bool)
    for _ in range(200):
        z[inside] = z[inside] ** 2 + (-0.8 + 0.156j)
        inside &= abs(z) ** 2 <= 1000
    return np.where(inside[..., np.newaxis], [255, 0, 0, 255], [0, 0, 0, 255])


def xor_lookup(n, w, c):
    assert 1 <= w[0] and w[-1] <= 4096 and all(np.diff(w) > 0) and math.isclose(c @ c, 1)
    coefficient = dict(zip(w.tolist(), c))
    total = 0
    for keys in itertools.combinations_with_replacement(w.tolist(), 4):
        term = 1
        for first, second, third in itertools.combinations(keys, 3):
            term *= coefficient.get(first ^ second ^ third, 0)
            if not term:
                break
        else:
            orderings = len(set(itertools.permutations(keys)))
            total += orderings * math.prod(coefficient[key] for key in keys) * term
    return -np.log2(total)


def stencil(n, grid):
    grid = grid.reshape(n, n).copy()
    for _ in range(16):
        grid[1:-1, 1:-1] = (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]) / 4
    return grid


# Each workload's output buffer, and its value from n and the inputs.
DEFINITIONS = {
    "vector-add": ("c", lambda n, a, b: a + b),
    "add10-2d": ("out", lambda n, **inputs: inputs["in"] + 10),
    "mlp": ("y", mlp),
    "julia": ("image", julia),
    "serial-loop": ("sum", lambda n: n * 0.001),
    "xor-lookup": ("answer", xor_lookup),
    "matmul": ("c", lambda n, a, b: a.reshape(n, n) @ b.reshape(n, n)),
    "dot": ("result", lambda n, a, b: a @ b),
    "transpose": ("out", lambda n, **inputs: inputs["in"].reshape(n, n).T),
    "stencil": ("grid", stencil),
}


def awkward_sizes(name):
    return 1, PRIME_SIZES.get(name, PRIME_SIDE)


class WorkloadTest(CandidateTest):
    def test_every_candidate_is_verified_at_size_1_and_at_a_prime_size(self):
        for name in WORKLOADS:
            for size in awkward_sizes(name):
                with self.subTest(name, size=size):
                    self.assert_each_candidate_verified(name, size)

    def test_transpose_is_verified_with_streaming_stores(self):
        self.assert_each_candidate_verified("transpose", 2064)

    def test_the_kernels_for_cpus_are_verified_in_many_pieces_and_with_streaming_stores(self):
        for name, size in (("vector-add", 4194319), ("add10-2d", 2049), ("stencil", 1031),
                           ("stencil", 4112), ("dot", 200003), ("serial-loop", 1000003)):
            with self.subTest(name, size=size):
                result = self.measure(name, "--size", size, "--device", "cpu", "--no-tune",
                                      "--transfer", "pinned", *BRIEFLY)
                self.assertEqual([(case["status"], case["check"]) for case in result["cases"]],
                                 [("ok", "verified")])

    def test_a_run_verifies_every_variant_and_precision_on_pocl_and_native(self):
        for name, job in WORKLOADS.items():
            with self.subTest(name):
                sizes, variants = awkward_sizes(name), candidate_counts(job)
                result = self.measure(name, "--size", ",".join(map(str, sizes)), *BRIEFLY,
                                      "--variant", ",".join(variants), "--no-tune",
                                      "--precision", ",".join(precisions(job)))
                verified = {(case["device"], case["variant"], case["size"], case["precision"])
                            for case in result["cases"]
                            if (case["status"], case["check"]) == ("ok", "verified")}
                self.assertEqual(len(verified), len(result["cases"]))
                for device, names in (("cpu0", variants), ("native", ["tuned"])):
                    wanted = set(itertools.product([device], names, sizes, precisions(job)))
                    self.assertEqual(wanted - verified, set())

    def saved_outputs(self, job, size, *options):
        """For each device, its output buffers by name."""
        folder = self.folder / "saved"
        shutil.rmtree(folder, ignore_errors=True)
        self.run_clcompare(job, "--size", size, "--save-outputs", folder, *BRIEFLY, *options)
        return [{path.stem: np.load(path) for path in device.glob("*.npy")}
                for device in folder.iterdir()]

    def inputs_of(self, job, size):
        """Random data depends only on a buffer's name, so a job that does nothing hands it back."""
        buffers = {name: {"type": buffer["type"].replace("real", "double"), "access": "inout",
                          "count": buffer["count"], "fill": buffer["fill"]}
                   for name, buffer in job["buffers"].items() if "fill" in buffer}
        if not buffers:
            return {}
        parameters = [f"__global {buffer['type']}* {name}" for name, buffer in buffers.items()]
        self.write("echo.cl", f"__kernel void echo({', '.join(parameters)}) {{}}")
        echo = {"format": 1, "name": "echo", "source": "echo.cl", "size": {"default": size},
                "params": {**job.get("params", {}), **job.get("defines", {})}, "buffers": buffers,
                "launch": [{"kernel": "echo", "args": list(buffers), "global": [1]}]}
        self.write("echo.toml", "\n".join(f"{key} = {json.dumps(value, separators=(', ', ' = '))}"
                                          for key, value in echo.items()))
        (inputs,) = self.saved_outputs("echo.toml", size, "--device", "cpu")
        return inputs

    def test_saved_outputs_match_numpy(self):
        self.assertEqual(set(DEFINITIONS), set(WORKLOADS))
        size = 47
        for name, (output, definition) in DEFINITIONS.items():
            with self.subTest(name):
                expected = np.ravel(definition(size, **self.inputs_of(WORKLOADS[name], size)))
                devices = self.saved_outputs(name, size, "--precision", "f64", "--no-tune")
                self.assertEqual(len(devices), 2)
                for saved in devices:
                    np.testing.assert_allclose(saved[output].ravel(), expected, 1e-12, 1e-12)
