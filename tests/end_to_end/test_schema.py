"""results/result.schema.json describes every key that the program writes."""

import json

import jsonschema

import made_up
from harness import ROOT, SCALE_KERNEL, CommandTest

SCHEMA = ROOT / "results/result.schema.json"


def closed(described):
    """The published schema lets unknown keys pass, as readers do. This one does not."""
    if described.get("type") == "object" and "properties" in described:
        described["additionalProperties"] = False
    return described


def check_schema(result):
    jsonschema.validate(result, json.loads(SCHEMA.read_text(), object_hook=closed))


class SchemaTest(CommandTest):
    def test_a_real_run(self):
        result = self.measure("vector-add", "--size", "1k..8k", "--quick")
        self.assertTrue(result["crossovers"] and result["devices"][0]["roofs"]["working_sets"])
        check_schema(result)
        result["cases"][0]["kernel"]["undescribed"] = 1
        self.assertRaises(jsonschema.ValidationError, check_schema, result)

    def test_the_parts_that_a_plain_run_leaves_empty(self):
        made = made_up.result()
        first = made["cases"][0]
        first.update(trials=[{}], launches=[{}])
        made.update(predictions=[{}], experiments=[
            {"subject": first, "tests": "too-small", "change": "", "outcome": first}])
        result = self.measure("report", self.write("made.json", json.dumps(made)))
        self.assertTrue(result["experiments"] and result["findings"] and result["predictions"])
        check_schema(result)

    def test_a_comparison(self):
        result = self.measure("compare", self.write_scale_job(), "scale.cl", "--quick")
        self.assertTrue(result["comparisons"])
        check_schema(result)

    def test_each_command_says_its_kind_and_its_job_as_typed(self):
        self.write_scale_job()
        typed = f"../{self.folder.name}/scale.toml"
        for kind, options in (("run", ["--quick", "--no-roofs"]),
                              ("compare", ["scale.cl", "--quick"]),
                              ("predict", ["--flops", 1e6, "--from", ROOT / "results/h200.json"])):
            result = self.measure(kind, typed, *options)
            self.assertEqual(result["kind"], kind)
            self.assertEqual(result["jobs"], [{"workload": "scale", "file": typed}])
            self.assertIn(typed, result["tool"]["command_line"])
            check_schema(result)

    def test_an_inspection(self):
        job = self.write_scale_job(SCALE_KERNEL.replace("i < n", "i <= n"))
        result = self.measure("inspect", job, exit_code=1)
        self.assertTrue(result["inspections"][0]["faults"])
        check_schema(result)

    def test_the_recorded_runs(self):
        for path in sorted(set(ROOT.glob("results/**/*.json")) - {SCHEMA}):
            with self.subTest(path=path.name):
                check_schema(json.loads(path.read_text()))
                check_schema(self.measure("report", path))
