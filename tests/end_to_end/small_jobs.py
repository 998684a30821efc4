"""Jobs of one small kernel, for the tests of what the simulator sees in it."""

from harness import CommandTest

JOB = """
name = "small"
source = "small.cl"
[size]
default = {n}
[buffers.x]
type = "float"
count = "{x_count}"
access = "in"
fill = {{ random = [0, 1] }}
[buffers.y]
type = "float"
count = "n"
access = "inout"
fill = {{ constant = 0 }}
[[launch]]
kernel = "small"
args = ["x", "y", "int(n)"]
global = ["n"]
local = [{local}]
"""

OPENING = """__kernel void small(__global const float* x, __global float* y, int n) {
  const int i = get_global_id(0), lane = get_local_id(0);
"""
FIRST_LINE = 3  # of a body


def named(result):
    return [(finding["code"], finding["lines"]) for finding in result["findings"]]


def total(inspection, count):
    return sum(line["counts"].get(count, 0) for line in inspection["lines"])


class SmallJobTest(CommandTest):
    def write_job(self, *body, n=1024, x_count="32*n", local=64, more=""):
        self.write("small.cl", OPENING + "".join(f"  {line}\n" for line in body) + "}\n")
        return self.write("small.toml", JOB.format(n=n, x_count=x_count, local=local) + more)

    def inspect(self, *body, exit_code=0, **job):
        return self.measure("inspect", self.write_job(*body, **job), "--quick", exit_code=exit_code)

    def counts(self, *body, **job):
        (inspection,) = self.inspect(*body, **job)["inspections"]
        return inspection
