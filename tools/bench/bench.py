#!/usr/bin/env python3
"""Measures what the checks cost, against the stock build and other checkers.

With no step named it builds and then runs. `build` needs Clang and a CUDA
toolkit; `run` needs a card, and can be given the folder on another machine:
    FOLDER/bench.py run --folder FOLDER
"""

import argparse
import json
import shutil
import sys
from pathlib import Path

import building
import charting
import running
import tabulating
from variants import SMALL_ONLY, VARIANTS

HERE = Path(__file__).resolve().parent


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("step", nargs="?", choices=["build", "run"])
    add(
        "--build-dir",
        type=Path,
        default=HERE.parent.parent / "build",
        help="SmemGuard's",
    )
    add("--folder", type=Path, help="for the programs (default: BUILD_DIR/bench)")
    add("--output", type=Path, help="for results.json and chart.svg (default: FOLDER)")
    add("-w", "--workloads", nargs="+", metavar="NAME", help="default: all")
    add("-v", "--variants", nargs="+", choices=VARIANTS, help="default: all")
    add("--small", action="store_true", help="small grids; adds racecheck, initcheck")
    add("--no-coverage", action="store_true", help="save a compile: no share proved")
    add("--no-bugs", action="store_false", dest="bugs", help="inject none")
    add("--arch", default="sm_90")
    add("--cuda", type=Path, default="/usr/local/cuda", help="the toolkit")
    add("--cutlass", type=Path, help="its include folder (default: the test suite's)")
    add("--nvcc", help="one with -fdevice-sanitize (default: the toolkit's)")
    add("--sanitizer", default="compute-sanitizer", help="its path")
    add("--rounds", type=int, default=7, help="turns that each build gets")
    add("-j", "--jobs", type=int, default=1, help="compiles at a time")
    args = parser.parse_args()
    args.folder = (args.folder or args.build_dir / "bench").resolve()
    args.output = args.output or args.folder
    wanted = args.variants or set(VARIANTS) - (set() if args.small else SMALL_ONLY)
    args.variants = [v for v in VARIANTS if v == "stock" or v in wanted]

    if args.step == "run":
        known = {path.parent.name for path in args.folder.glob("*/stock")}
    else:
        known = {path.stem for path in HERE.glob("workloads/*.cu")}
    if not known:
        parser.error(f"nothing has been built in {args.folder}")
    if unknown := set(args.workloads or []) - known:
        parser.error(
            f"no workload {min(unknown)}; there are {', '.join(sorted(known))}"
        )
    args.workloads = args.workloads or sorted(known)
    return args


def main() -> int:
    args = parse_arguments()
    if args.step != "run":
        args.workloads = building.build_all(args)
        for script in HERE.glob("*.py"):
            shutil.copy(script, args.folder)
    results = {
        name: building.load(args.folder / name, args.variants)
        for name in args.workloads
    }
    failures: list[str] = []
    if args.step != "build":
        failures = running.run_all(args, results)
        args.output.mkdir(parents=True, exist_ok=True)
        stored = {"version": 1, "card": running.card(), "workloads": results}
        (args.output / "results.json").write_text(json.dumps(stored, indent=1))
        (args.output / "chart.svg").write_text(charting.draw(results, running.card()))
        print(running.card())
    print(tabulating.table(results))
    for failure in failures:
        print("FAILED:", failure, file=sys.stderr)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
