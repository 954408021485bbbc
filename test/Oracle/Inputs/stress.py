"""Runs odd modules through every pass, with LLVM's verifier on.

Each pass must also leave its own output as it is.
"""

import argparse
import random
import re
import sys
from pathlib import Path

from compare import device_ir, run
from kernels import Kernel, program

PASSES = [
    "smemguard-verify",
    "smemguard-lower-extern",
    "smemguard-bounds",
    "smemguard<bounds=strict>",
    "smemguard<recover;sized-extern=static>",
    "print<smemguard>,print<smemguard-accesses>",
]
SHORT_POINTERS = "e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
VARIABLES = ["static", "sized", "rest", "other"]
KERNEL = """
@static = internal addrspace(3) global [40 x i8] undef, align 16
@sized = external addrspace(3) global [100 x i8], align 16
@rest = external addrspace(3) global [0 x i8], align 16
@other = external addrspace(3) global [1 x i8], align 16

define ptx_kernel void @kernel(ptr %any, i32 %a, i64 %b, i8 %c) {{
  %p = getelementptr i8, ptr addrspacecast (ptr addrspace(3) @sized to ptr), i32 %a
  call void {name}(ptr %p, ptr %any, ptr addrspacecast (ptr addrspace(3) @rest to ptr), i32 %a, i64 %b, i8 %c)
  ret void
}}
"""


def stress_module(seed, _):
    """An llvm-stress function, with most of its stack slots moved to shared memory."""
    rng = random.Random(seed)

    def share(match):
        name = rng.choice([*VARIABLES, None])
        return f"= addrspacecast ptr addrspace(3) @{name} to ptr" if name else match[0]

    ir = run("llvm-stress", f"-seed={seed}", "-size=150")
    ir = re.sub(r"= alloca .*", share, ir)
    head = 'target triple = "nvptx64-nvidia-cuda"\n'
    if seed % 2:
        head += f'target datalayout = "{SHORT_POINTERS}"\n'
    return head + ir + KERNEL.format(name=re.search(r"@autogen\w+", ir)[0])


def short_pointer_module(seed, folder):
    """Random kernels, in which shared pointers have 32 bits."""
    source, ir = folder / "kernels.cpp", folder / "short.ll"
    kernels = [Kernel(random.Random(f"{seed} {n}"), f"k{n}") for n in range(5)]
    source.write_text(program(kernels))
    device_ir(source, ir, "-O2", "-fcuda-short-ptr")
    passes = (
        "-passes=function(sroa,instcombine<no-verify-fixpoint>,infer-address-spaces)"
    )
    return run("opt", passes, "-S", ir)


def main():
    sources = {"llvm-stress": stress_module, "short-pointers": short_pointer_module}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=sources)
    parser.add_argument("--plugin", required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument(
        "--seeds", type=int, nargs=2, required=True, metavar=("FIRST", "END")
    )
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    opt = ["opt", f"-load-pass-plugin={args.plugin}", "-S"]
    checked = 0
    for seed in range(*args.seeds):
        module = args.out / f"{seed}.ll"
        module.write_text(sources[args.source](seed, args.out))
        for passes in PASSES:
            once = run(*opt, "-verify-each", f"-passes={passes}", module)
            twice = run(*opt, f"-passes={passes},{passes}", module)
            if once != twice:
                sys.exit(f"{passes} is not idempotent on {module}")
            checked += "call void @__smemguard_report" in once
        run(*opt, "-passes=default<O2>", "-smemguard-bounds", module)
        module.unlink()
    print(f"{checked} outputs had checks")


main()
