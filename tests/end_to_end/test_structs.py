"""Structs in buffers and by value, held against the OpenCL compiler and against NumPy."""

import random

import numpy as np

from harness import BRIEFLY, only_case
from job_runs import JobTest

SCALARS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"]

TYPES = """
typedef struct { short turn; float3 axis; } Joint;
typedef struct { char tag; Joint joints[2]; double mass; int ids[3]; } Body;
typedef struct { uchar step; float3 shift; double gain; } Change;
"""

KERNEL = TYPES + """
__kernel void move(__global const Body* before, __global Body* after, Change change) {
  const int i = get_global_id(0);
  after[i].tag = before[i].tag + change.step;
  after[i].mass = before[i].mass * change.gain;
  for (int j = 0; j < 2; ++j) {
    after[i].joints[j].turn = -before[i].joints[j].turn;
    after[i].joints[j].axis = before[i].joints[j].axis + change.shift;
  }
  for (int j = 0; j < IDS; ++j) after[i].ids[j] = before[i].ids[2 - j];
}
"""

JOB = """
source = "move.cl"
[defines]
IDS = 3
[structs.Joint]
fields = ["short turn", "float3 axis"]
[structs.Body]
fields = ["char tag", "Joint joints[2]", "double mass", "int ids[3]"]
[structs.Change]
fields = ["uchar step", "float3 shift", "double gain"]
[buffers.before]
type = "Body"
count = 5
access = "in"
fill = { file = "before.npy" }
[buffers.after]
type = "Body"
count = 5
access = "out"
[[launch]]
kernel = "move"
args = ["before", "after", "Change(2, 0.5, 1.5, 2.5, 3)"]
global = [5]
"""

FUNCTION = """
struct Joint { short turn; alignas(16) float axis[4]; };
struct Body { char tag; Joint joints[2]; double mass; int ids[3]; };
struct Change { unsigned char step; alignas(16) float shift[4]; double gain; };
void move(const Body* before, Body* after, Change change) {
  for (int i = 0; i < 5; ++i) {
    after[i].tag = before[i].tag + change.step;
    after[i].mass = before[i].mass * change.gain;
    for (int j = 0; j < 2; ++j) {
      after[i].joints[j].turn = -before[i].joints[j].turn;
      for (int k = 0; k < 3; ++k)
        after[i].joints[j].axis[k] = before[i].joints[j].axis[k] + change.shift[k];
    }
    for (int j = 0; j < 3; ++j) after[i].ids[j] = before[i].ids[2 - j];
  }
}
"""

NATIVE = """
[native]
source = "move.cpp"
function = "move"
args = ["before", "after", "Change(2, 0.5, 1.5, 2.5, 3)"]
"""


def random_structs(seed, count):
    """The declarations of each struct's fields, by its name. A struct may hold earlier ones."""
    chance = random.Random(seed)
    structs = {}
    for number in range(count):
        small = [name for name, fields in structs.items() if "S" not in "".join(fields)]
        fields = []
        for place in range(chance.randint(1, 6)):
            kind = chance.choice(SCALARS) + chance.choice(["", "", "", "2", "3", "4", "8", "16"])
            if small and chance.random() < 0.2:
                kind = chance.choice(small)
            fields.append(f"{kind} f{place}" + chance.choice(["", "", "", "[1]", "[3]", "[2][3]"]))
        structs[f"S{number}"] = fields
    return structs


class Layout(JobTest):
    def test_random_structs_lie_as_the_compiler_lays_them_out(self):
        structs = random_structs(seed=14, count=100)
        tables = "".join(f"[structs.{name}]\nfields = {fields}\n[buffers.{name}]\ntype = '{name}'\n"
                         "count = 1\naccess = 'inout'\nfill = { constant = 0 }\n"
                         for name, fields in structs.items())
        types = "".join(f"typedef struct {{ {'; '.join(fields)}; }} {name};\n"
                        for name, fields in structs.items())

        def run(parameters, arguments, answers):
            body = "".join(f"answers[{i}] = {answer};\n" for i, answer in enumerate(answers))
            self.write("ask.cl", types + "#define AT(type, field) (ulong)&((type*)0)->field\n"
                       f"__kernel void ask(__global int* answers{parameters}) {{\n{body}}}\n")
            return self.run_job(self.write("ask.toml", (
                f"source = 'ask.cl'\n{tables}[buffers.answers]\ntype = 'int'\n"
                f"count = {len(answers)}\naccess = 'out'\n[[launch]]\nkernel = 'ask'\n"
                f"args = {['answers', *arguments]}\nglobal = [1]\n")))[1]

        # A saved output tells where clcompare has put each field. The check of a struct that a
        # kernel takes must find nothing wrong with these two.
        saved = run(", __global S98* a, __global S99* b", ["S98", "S99"], ["0"])
        ours = {f"sizeof({name})": saved[name].dtype.itemsize for name in structs}
        for name in structs:
            ours.update({f"AT({name}, {field})": offset
                         for field, (_, offset) in saved[name].dtype.fields.items()})
        self.assertGreater(len(ours), 600)
        self.assertEqual(ours, dict(zip(ours, run("", [], list(ours))["answers"])))


class Fields(JobTest):
    def setUp(self):
        super().setUp()
        # Packed, in another order than the kernel's, and in both byte orders.
        joint = [("axis", "<f4", 3), ("turn", ">i2")]
        self.before = np.zeros(5, [("ids", ">i4", 3), ("joints", joint, 2), ("tag", "i1"),
                                   ("mass", "<f8")])
        chance = np.random.default_rng(1)
        for values in (self.before["ids"], self.before["tag"], self.before["mass"],
                       self.before["joints"]["axis"], self.before["joints"]["turn"]):
            values[...] = chance.uniform(1, 100, values.shape)
        np.save(self.folder / "before.npy", self.before)
        self.write("move.cl", KERNEL)
        self.write("move.cpp", FUNCTION)

    def failed(self, job, device="cpu0"):
        result = self.measure(self.write("move.toml", job), *BRIEFLY, exit_code=1)
        case = only_case(result, device=device)
        self.assertNotIn("kernel", case)
        return case["status"], case["reason"]

    def test_outputs_match_numpy_and_a_native_function(self):
        case, saved = self.run_job(self.write("move.toml", JOB + NATIVE))
        self.assertEqual((case["check"], case["to_device_bytes"]), ("verified", 5 * 112))
        before, after = self.before, saved["after"]
        np.testing.assert_array_equal(after["tag"], before["tag"] + 2)
        np.testing.assert_array_equal(after["mass"], before["mass"] * 3)
        np.testing.assert_array_equal(after["ids"], before["ids"][:, ::-1])
        for j in range(2):
            joint = before["joints"][:, j]
            np.testing.assert_array_equal(after[f"joints[{j}].turn"], -joint["turn"])
            np.testing.assert_array_equal(after[f"joints[{j}].axis"][:, :3],
                                          joint["axis"] + np.float32([0.5, 1.5, 2.5]))

        expecting = JOB.replace('access = "out"', 'access = "out"\nexpect = "after.npy"')
        after["mass"] *= 1 + 1e-14
        np.save(self.folder / "after.npy", after)
        self.assertEqual(self.run_job(self.write("move.toml", expecting))[0]["check"], "verified")
        after["ids"][3, 1] += 1
        np.save(self.folder / "after.npy", after)
        status, reason = self.failed(expecting)
        self.assertEqual(status, "wrong")
        self.assertIn(f"after[3].ids[1] is {before['ids'][3, 1]}, not", reason)

    def test_a_field_that_is_never_written(self):
        status, reason = self.failed(JOB.replace("IDS = 3", "IDS = 2"))
        self.assertEqual(status, "wrong")
        self.assertIn("after[0].ids[2] was never written", reason)

    def test_a_native_struct_that_is_laid_out_otherwise(self):
        self.write("move.cpp", FUNCTION.replace("alignas(16) float shift", "float shift"))
        status, reason = self.failed(JOB + NATIVE, "native")
        self.assertEqual(status, "build-failed")
        self.assertIn("Change.shift starts at byte 16 in OpenCL", reason)

    def test_a_file_that_lacks_a_field_or_has_another_type(self):
        job = self.write("move.toml", JOB)
        for dtype, message in (
                ([("tag", "i1")], 'before.npy lacks the field "joints[0].turn" of Body'),
                ([("tag", "f4")], 'holds 1 of float32 in the field "tag", and Body has char tag'),
                ("f4", "holds plain numbers")):
            np.save(self.folder / "before.npy", np.zeros(5, dtype))
            self.assertIn(message, self.refusal(job, *BRIEFLY))


class Mismatch(JobTest):
    def test_the_field_or_both_sizes_are_named(self):
        # The job's struct is { int id; float mass; char tag; }.
        messages = {
            "int id; int mass; char tag;": 'its field "mass" is of int, and the job has float',
            "float mass; int id; char tag;": '"id" starts at byte 4, and in the job at byte 0',
            "int ID; float mass; char tag;": 'it has no field "int id"',
            "int id; float mass; char tag; int age;": "it has 16 bytes, and the job's has 12",
            "int id; float mass; char tag, flag;": "a field where the job's has only padding",
        }
        self.write("k.cl", "typedef struct { FIELDS } Own;\n"
                           "__kernel void k(__global Own* items) { items[0].tag = 1; }\n")
        job = self.write("k.toml", """
            source = "k.cl"
            structs.Item.fields = ["int id", "float mass", "char tag"]
            buffers.items = { type = "Item", count = 4, access = "inout", fill = { constant = 0 } }
            launch = [{ kernel = "k", args = ["items"], global = [1] }]
            """ + "".join(f"[[variant]]\nname = 'v{i}'\ndefines.FIELDS = '{fields}'\n"
                          for i, fields in enumerate(messages)))
        result = self.measure(job, "--variant", "v0,v1,v2,v3,v4", *BRIEFLY, exit_code=1)
        for i, message in enumerate(messages.values()):
            with self.subTest(message):
                case = only_case(result, variant=f"v{i}")
                self.assertEqual(case["status"], "launch-failed")
                self.assertIn('k.toml:5: [structs.Item] does not match the type Own of "items"',
                              case["reason"])
                self.assertIn(message, case["reason"])
