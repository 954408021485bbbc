#!/usr/bin/env python3
"""Measures how the passes' time grows with ten times the kernels or accesses."""

import argparse
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from building import cmake_setting

ROOT = Path(__file__).resolve().parent.parent.parent

# One access of each kind that the passes treat differently: proved, decided at
# entry, in a loop, under a guard, and dependent on data.
STATEMENTS = [
    "sum += fixed[(t + {i}) % 1024];",
    "sum += dynamic[t * n + {i}];",
    "for (int j = t; j < n; j += blockDim.x) dynamic[j + {i}] = sum;",
    "if (t < n - {i}) fixed[t + {i}] = sum;",
    "sum += fixed[data[t + {i}]]; __syncthreads();",
]


def kernel(name: int, accesses: int) -> str:
    body = (STATEMENTS[i % len(STATEMENTS)].format(i=i) for i in range(accesses))
    return f"""
__global__ void kernel{name}(int *data, int n) {{
  __shared__ int fixed[1024];
  extern __shared__ int dynamic[];
  int t = threadIdx.x, sum = data[t];
  {" ".join(body)}
  data[t] = sum;
}}"""


SHAPES: dict[str, Callable[[int], str]] = {
    "kernels": lambda count: "".join(kernel(name, 10) for name in range(count)),
    "accesses in one kernel": lambda count: kernel(0, count),
}


def pass_seconds(build: Path, source: str) -> float:
    """CPU time in the plugin's passes and analyses, by Clang's own timers."""
    command = [cmake_setting(build, "SMEMGUARD_CLANGXX"), "-O3", "-ftime-report", "-w"]
    command += ["--cuda-device-only", "--cuda-gpu-arch=sm_90", "-nocudainc"]
    command += ["-nocudalib", "-include", str(ROOT / "test/Inputs/cuda.h")]
    command += [
        f"-fpass-plugin={build}/lib/SmemGuard.so",
        "-mllvm",
        "-smemguard-bounds",
    ]
    command += ["-emit-llvm", "-c", "-o", "/dev/null", "-xcuda", "-"]
    report = subprocess.run(
        command, input=source, text=True, stderr=subprocess.PIPE, check=True
    ).stderr
    # The last two columns are CPU time and wall time.
    lines = [line for line in report.splitlines() if "smemguard::" in line]
    return sum(float(re.findall(r"([\d.]+) \(", line)[-2]) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-dir", type=Path, default=ROOT / "build")
    parser.add_argument("--size", type=int, default=100, help="the smaller count")
    parser.add_argument("--repeats", type=int, default=3, help="the least time counts")
    args = parser.parse_args()
    for name, source in SHAPES.items():
        small, large = (
            min(pass_seconds(args.build_dir, source(n)) for _ in range(args.repeats))
            for n in (args.size, 10 * args.size)
        )
        print(
            f"{name}: {args.size} take {small:.4f} s, {10 * args.size} take "
            f"{large:.4f} s: {large / small:.1f} times"
        )


if __name__ == "__main__":
    main()
