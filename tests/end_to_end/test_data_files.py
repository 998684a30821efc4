"""Files that NumPy wrote go in, and NumPy reads what --save-outputs writes."""

import numpy as np
from pyopencl import cltypes

from harness import BRIEFLY
from job_runs import JobTest

TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8",
}


def buffer_table(name, element, count, file):
    return f"""
        [buffers.{name}]
        type = "{element}"
        count = {count}
        access = "inout"
        fill = {{ file = "{file}" }}
        """


class DataFilesTest(JobTest):
    def write_job(self, buffers):
        """A job whose kernel changes nothing, so that its outputs are the files' data."""
        self.write("idle.cl", "__kernel void idle() {}")
        return self.write("idle.toml", """
        source = "idle.cl"
        launch = { kernel = "idle", global = 1 }""" + buffers)

    def save(self, name, array, version=None):
        with open(self.folder / name, "wb") as file:
            np.lib.format.write_array(file, array, version)

    def test_every_type_version_and_byte_order(self):
        random = np.random.default_rng(1)
        arrays, tables = {}, ""
        for element, code in TYPES.items():
            for version, order, shape in [(1, "<", (24,)), (2, ">", (2, 12)), (3, "<", (2, 3, 4))]:
                name = f"{element}_{version}"
                if code[0] == "f":
                    values = random.normal(size=24).astype(code)
                else:
                    values = np.frombuffer(random.bytes(24 * int(code[1])), code)
                self.save(f"{name}.npy", values.astype(order + code).reshape(shape), (version, 0))
                arrays[name] = values
                tables += buffer_table(name, element, 24, f"{name}.npy")
        _, outputs = self.run_job(self.write_job(tables))
        for name, values in arrays.items():
            np.testing.assert_array_equal(outputs[name], values, name, strict=True)

    def test_vectors_odd_shapes_and_raw_files(self):
        grid = np.arange(12, dtype="f4").reshape(3, 4)
        self.save("grid.NPY", grid)
        self.save("triples.npy", grid.reshape(4, 3))
        self.save("lone.npy", np.array(7, "i8"))
        grid.tofile(self.folder / "grid.bin")
        _, outputs = self.run_job(self.write_job(
            buffer_table("quads", "float4", 3, "grid.NPY")
            + buffer_table("padded", "float3", 3, "grid.NPY")
            + buffer_table("packed", "float3", 4, "triples.npy")
            + buffer_table("lone", "long", 1, "lone.npy")
            + buffer_table("raw", "float", 12, "grid.bin")))
        np.testing.assert_array_equal(outputs["quads"], grid)
        np.testing.assert_array_equal(outputs["padded"], grid[:, :3])
        np.testing.assert_array_equal(outputs["packed"], grid.reshape(4, 3))
        np.testing.assert_array_equal(outputs["lone"], [7])
        np.testing.assert_array_equal(outputs["raw"], grid.ravel())

    def test_the_vector_types_of_pyopencl(self):
        numbers = np.arange(48, dtype="f4")
        body = np.dtype([("mass", "f4"), ("path", cltypes.float3, 2), ("size", cltypes.uchar2)])
        bodies = np.zeros(2, body)
        bodies["path"]["z"] = [[1, 2], [3, 4]]
        bodies["size"]["y"] = 5, 6
        self.save("bodies.npy", bodies)
        tables = buffer_table("bodies", "Body", 2, "bodies.npy")
        for name, count in (("float3", 12), ("float4", 12), ("float16", 3)):
            self.save(f"{name}.npy", numbers.view(getattr(cltypes, name)))
            tables += buffer_table(f"of_{name}", name, count, f"{name}.npy")
        _, outputs = self.run_job(self.write_job(tables + """
        [structs.Body]
        fields = ["float3 path[2]", "float mass", "uchar2 size"]"""))
        np.testing.assert_array_equal(outputs["of_float3"], numbers.reshape(12, 4)[:, :3])
        np.testing.assert_array_equal(outputs["of_float4"].ravel(), numbers)
        np.testing.assert_array_equal(outputs["of_float16"].ravel(), numbers)
        np.testing.assert_array_equal(outputs["bodies"]["path"][:, :, 2], [[1, 2], [3, 4]])
        np.testing.assert_array_equal(outputs["bodies"]["size"], [[0, 5], [0, 6]])

    def test_a_shape_must_not_contradict_its_image_vector_or_field(self):
        vectors = buffer_table("x", "float4", 24, "x.npy")
        image = vectors.replace("count = 24", "image.size = [8, 3]")
        for table, fitting, unfit in (
                (image, [(3, 8, 4), (96,), (3, 32), (24, 4), (1, 3, 8, 4)], [(8, 3, 4), (4, 3, 8)]),
                (vectors, [(8, 3, 4), (3, 32)], [(4, 24), (32, 3)])):
            job = self.write_job(table)
            for shape in fitting:
                self.save("x.npy", np.zeros(shape, "f4"))
                self.run_job(job)
            for shape in unfit:
                self.save("x.npy", np.zeros(shape, "f4"))
                self.assertIn(f"x.npy has the shape {shape}", self.refusal(job))
        self.save("x.npy", np.zeros(2, [("m", "f4", (3, 2))]))
        job = self.write_job(buffer_table("x", "Pose", 2, "x.npy") + """
        [structs.Pose]
        fields = ["float m[2][3]"]""")
        self.assertIn('(3, 2) in the field "m", and Pose needs (2, 3)', self.refusal(job))

    def test_an_unfit_file_is_refused_by_name(self):
        job = self.write_job(buffer_table("x", "float", 6, "x.npy"))
        unfit = {
            "float64": np.zeros(6),
            "holds 5 values": np.zeros(5, "f4"),
            "holds 0 values": np.zeros((0, 6), "f4"),
            "Fortran order": np.zeros((2, 3), "f4", order="F"),
            "complex": np.zeros(3, "c8"),
            "booleans": np.zeros(6, bool),
            "structured": np.zeros(3, [("é", "f4"), ("b", "f4")]),
            "OpenCL lacks": np.array([None] * 6),
        }
        for cause, array in unfit.items():
            self.save("x.npy", array)
            self.assertRegex(self.refusal(job), rf"idle.toml:8: x.npy .*{cause}")

        self.save("x.npy", np.zeros(6, "f4"))
        whole = (self.folder / "x.npy").read_bytes()
        damaged = {"cut short:": whole[:-1], "too long": whole + b"\0", "header": whole[:40],
                   "not a .npy": b""}
        for cause, contents in damaged.items():
            (self.folder / "x.npy").write_bytes(contents)
            self.assertIn(cause, self.refusal(job))

    def test_expect_verifies_and_catches_one_wrong_element(self):
        values = np.arange(100, dtype="f4")
        self.save("x.npy", values)
        values *= 2
        self.save("after.npy", values.astype(">f4"))
        self.write("twice.cl", "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }")
        job = self.write("twice.toml", """
        source = "twice.cl"
        launch = { kernel = "twice", args = ["x"], global = 100 }"""
                         + buffer_table("x", "float", 100, "x.npy") + 'expect = "after.npy"')
        self.assertEqual(self.run_job(job)[0]["check"], "verified")

        values[57] += 1
        self.save("after.npy", values)
        (case,) = self.measure(job, "--device", "cpu", *BRIEFLY, exit_code=1)["cases"]
        self.assertEqual(case["status"], "wrong")
        self.assertIn("x[57]", case["reason"])
