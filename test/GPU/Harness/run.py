#!/usr/bin/env python3
"""Runs the GPU tests that were built into this folder."""

import argparse
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUNDLE = Path(__file__).resolve().parent
OUT = BUNDLE / "out"


def name_of(script):
    return str(script.relative_to(OUT).with_suffix(""))


def run(script, timeout):
    """Returns whether the test passed, and its commands and their output."""
    commands = script.read_text(encoding="utf-8").replace("/@BUNDLE@", str(BUNDLE))
    env = dict(os.environ)
    for variable, folder in ("PATH", "bin"), ("LD_LIBRARY_PATH", "lib"):
        env[variable] = ":".join(
            filter(None, [str(BUNDLE / folder), env.get(variable)])
        )
    with subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", f"PS4='+ $SECONDS s: '; set -x; {commands}"],
        cwd=script.parent,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,
    ) as shell:
        try:
            output = shell.communicate(timeout=timeout)[0]
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            return False, f"{shell.communicate()[0]}timed out after {timeout} s"
    return not shell.returncode, f"{output}exit status {shell.returncode}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run the tests whose names hold these")
    parser.add_argument("-j", "--jobs", type=int, default=1, help="tests at a time")
    parser.add_argument("-v", "--verbose", action="store_true", help="show every log")
    parser.add_argument("--timeout", type=float, default=60, help="seconds a test")
    args = parser.parse_args()

    scripts = [
        script
        for script in sorted(OUT.rglob("*.run"))
        if any(name in name_of(script) for name in args.names or [""])
    ]
    if not scripts:
        sys.exit(f"no such tests in {BUNDLE}")
    failed = []
    with ThreadPoolExecutor(args.jobs) as pool:
        results = pool.map(lambda script: run(script, args.timeout), scripts)
        for script, (passed, log) in zip(scripts, results):
            print("PASS:" if passed else "FAIL:", name_of(script), flush=True)
            if args.verbose or not passed:
                print(log, flush=True)
            if not passed:
                failed.append(name_of(script))
    for name in failed:
        print("failed:", name)
    print(f"{len(scripts) - len(failed)} passed, {len(failed)} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
