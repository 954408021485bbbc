"""Times the built workloads on the card, and tries their injected bugs."""

import os
import re
import shutil
import subprocess
import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from variants import BUGS, VARIANTS, Figures, Results

LAUNCHES = 15
# A launch that takes longer than this is timed alone.
SLOW_MS = 5
# A program that runs for longer than this has hung.
TIME_LIMIT = ["timeout", "60"]


def card() -> str:
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader", "--id=0"]
    return subprocess.check_output(query, text=True).strip()


class Program:
    """A running workload, which times launches when it is asked to."""

    def __init__(self, command: list[str], options: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            TIME_LIMIT + command,
            env=os.environ | {"SMEMGUARD_OPTIONS": options},
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.messages = ""

    def answer(self) -> str:
        """The next line that is the workload's own; empty once it has ended."""
        assert self.process.stdout
        for line in self.process.stdout:
            if line == "ready\n" or line.strip().replace(".", "").isdigit():
                return str(line)
            self.messages += line
        return ""

    def time(self, launches: int) -> float:
        assert self.process.stdin
        try:
            os.write(self.process.stdin.fileno(), b"%d\n" % launches)
        except BrokenPipeError:
            return 0
        return float(self.answer() or 0)

    def finish(self) -> bool:
        """Lets it check its result; says whether all went well."""
        self.messages += self.process.communicate()[0]
        said = re.search(r"smemguard:(?! summary: 0 )|not checked", self.messages)
        return self.process.returncode == 0 and not said


def time_workload(args: Namespace, folder: Path, figures: Figures) -> list[str]:
    programs = {}
    for name, variant in VARIANTS.items():
        if name not in figures:
            continue
        command = [args.sanitizer, *variant.tool.split()] if variant.tool else []
        command.append(str(folder / variant.program))
        if args.small:
            command.append("--small")
        programs[name] = Program(command, variant.options)
    for program in programs.values():
        program.answer()
    quick = [name for name in programs if not VARIANTS[name].tool]
    times: dict[str, list[float]] = {name: [] for name in programs}
    launches = {}
    for name in quick:
        slow = programs[name].time(1) > SLOW_MS
        launches[name] = 1 if slow else LAUNCHES
        programs[name].time(4 * launches[name])  # Brings the clocks up.
    # Taking turns, in alternate orders, cancels drift.
    for _ in range(args.rounds):
        for name in quick:
            times[name].append(programs[name].time(launches[name]))
        quick.reverse()
    for name, program in programs.items():
        times[name] = times[name] or [program.time(1)]

    with ThreadPoolExecutor() as pool:
        passed = list(pool.map(Program.finish, programs.values()))
    failures = []
    for (name, program), ok in zip(programs.items(), passed):
        if ok:
            figures[name]["ms"] = median(times[name])
        else:
            failures.append(f"{folder.name} under {name}:\n{program.messages}")
    return failures


def catches_bug(folder: Path, name: str) -> bool:
    variant, bug = VARIANTS[name], BUGS[name]
    built = folder / bug.program
    if not built.exists():
        built = folder / variant.program
    program = Program([str(built), bug.argument], variant.options)
    program.finish()
    reported = f"smemguard: {bug.check}:" in program.messages
    return reported and program.process.returncode != 0


def run_all(args: Namespace, results: Results) -> list[str]:
    """Adds what it measures to the results, and returns the failures."""
    if not shutil.which("nvidia-smi"):
        sys.exit(
            f"there is no card here; run {args.folder}/bench.py where there is one"
        )
    libraries = [str(args.folder), os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, libraries))
    if not shutil.which(args.sanitizer):
        print(f"skipping the variants that need {args.sanitizer}, which was not found")
        for figures in results.values():
            for name in [name for name in figures if VARIANTS[name].tool]:
                del figures[name]

    failures = []
    for name, figures in results.items():
        failures += time_workload(args, args.folder / name, figures)
    trials = [(w, v) for w in results for v in BUGS if v in results[w] and args.bugs]
    with ThreadPoolExecutor(4) as pool:
        verdicts = pool.map(lambda t: catches_bug(args.folder / t[0], t[1]), trials)
        for (name, variant), caught in zip(trials, verdicts):
            results[name][variant]["caught"] = caught
            if not caught:
                failures.append(
                    f"{name} under {variant}: "
                    f"the injected {BUGS[variant].name} was not reported"
                )
    return failures
