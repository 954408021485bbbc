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
    """Returns the test's output if it fails, and None if it passes."""
    commands = script.read_text(encoding="utf-8").replace("/@BUNDLE@", str(BUNDLE))
    env = dict(os.environ)
    for variable, folder in ("PATH", "bin"), ("LD_LIBRARY_PATH", "lib"):
        env[variable] = ":".join(
            filter(None, [str(BUNDLE / folder), env.get(variable)])
        )
    with subprocess.Popen(
        ["bash", "-xo", "pipefail", "-c", commands],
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
            return f"{shell.communicate()[0]}timed out after {timeout} s"
    return f"{output}exit status {shell.returncode}" if shell.returncode else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run the tests whose names hold these")
    parser.add_argument("-j", "--jobs", type=int, default=4, help="tests at a time")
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
        for script, failure in zip(scripts, results):
            print("FAIL:" if failure else "PASS:", name_of(script), flush=True)
            if failure:
                print(failure, flush=True)
                failed.append(name_of(script))
    for name in failed:
        print("failed:", name)
    print(f"{len(scripts) - len(failed)} passed, {len(failed)} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
