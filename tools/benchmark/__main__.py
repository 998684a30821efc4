"""Runs clcompare and its installed peers in turn, and prints their ratios as Markdown."""

import argparse
import sys
from pathlib import Path

from benchmark import baselines, explaining, growth, kernels, roofs, suite, tracing
from benchmark.check import Check
from benchmark.programs import Missing, Programs

BUILD = Path(__file__).resolve().parents[2] / "build"
SECTIONS = {
    "gpu-roofs": roofs.gpu_roofs,
    "gpu-memory": kernels.gpu_memory,
    "gpu-compute": kernels.gpu_compute,
    "gpu-transfers": kernels.gpu_transfers,
    "cpu-roofs": roofs.cpu_roofs,
    "cpu-compute": kernels.cpu_compute,
    "gpu-launches": baselines.gpu_launches,
    "gpu-trace": tracing.gpu_trace,
    "cpu-trace": tracing.cpu_trace,
    "native": baselines.native_strength,
    "waits": suite.waits,
    "explain": explaining.explain,
    "fairness": suite.fairness,
    "growth": growth.growth,
    "repeatability": suite.repeatability,
}
EPILOG = "Exits with 1 if a target is missed. docs/performance.md gives the method."


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/bench", description=__doc__, epilog=EPILOG)
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        help=f"{', '.join(SECTIONS)} (default: all but repeatability)")
    parser.add_argument("--clcompare", default=str(BUILD / "clcompare"), metavar="PROGRAM")
    parser.add_argument("--launch-loop", default=str(BUILD / "launch_loop"), metavar="PROGRAM",
                        help="built by `cmake --build build --target launch_loop`")
    parser.add_argument("--clpeak", default="clpeak", metavar="PROGRAM")
    parser.add_argument("--clblast", default="libclblast.so.1", metavar="LIBRARY")
    parser.add_argument("--default-run", type=Path, action="append", default=[], metavar="JSON",
                        help="a saved default run on this machine, to spare making one: "
                             "fairness reads one, and repeatability five")
    arguments = parser.parse_args()
    for section in arguments.sections:
        if section not in SECTIONS:
            parser.error(f"unknown section {section!r}: choose from {', '.join(SECTIONS)}")
    for path in arguments.default_run:
        if not path.is_file():
            parser.error(f"--default-run: no such file: {path}")
    return arguments


def print_row(*cells: str) -> None:
    plain = (" ".join(cell.split()).replace("|", "\\|") for cell in cells)
    print(f"| {' | '.join(plain)} |", flush=True)


def report(section: str, check: Check) -> bool:
    """Measures both sides and prints the row. False if the target is missed."""
    try:
        ours, other = check.ours(), check.other()
    except Missing as missing:
        print_row(section, check.title, "", "", "", str(check.target), f"not measured: {missing}")
        return True
    met = check.target.low <= ours / other <= check.target.high
    print_row(section, check.title, check.unit.format(ours), check.unit.format(other),
              f"{ours / other:.3f}", str(check.target), "met" if met else "**missed**")
    return met


def main() -> int:
    arguments = parse_arguments()
    programs = Programs(arguments.clcompare, arguments.clpeak, arguments.clblast,
                        arguments.launch_loop, arguments.default_run)
    try:
        programs.clcompare("--version")
    except Missing as missing:
        print(f"bench: {missing}. Build it, or name it with --clcompare.", file=sys.stderr)
        return 2

    print_row("section", "ours / other", "ours", "other", "ratio", "target", "result")
    print_row("---", "---", "--:", "--:", "--:", "---", "---")
    all_met = True
    for section in arguments.sections or [name for name in SECTIONS if name != "repeatability"]:
        try:
            for check in SECTIONS[section](programs):
                all_met &= report(section, check)
        except Missing as missing:
            print_row(section, "", "", "", "", "", f"not measured: {missing}")
    print("", *sorted(f"- {line}" for line in programs.measured_on), sep="\n")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
