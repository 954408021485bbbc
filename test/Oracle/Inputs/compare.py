"""Runs random kernels on the CPU, checked by the plugin and by a plain oracle.

A seed stands for one file of kernels. The files of a seed that fails are kept.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

from idioms import IdiomKernel
from kernels import Kernel, program
from parts import CarvedKernel

HERE = Path(__file__).resolve().parent
# As in machine.h.
WINDOW, SLOT_BYTES = 0x100000, 0x2000
# The driver reads "O2", "after" and "recover" in these names.
VARIANTS = {
    "O0": ["-passes=default<O0>", "-smemguard-bounds"],
    "alone": ["-passes=smemguard<bounds>"],
    "alone-recover": ["-passes=smemguard<recover>"],
    "O2": ["-passes=default<O2>", "-smemguard-bounds"],
    "O2-recover": ["-passes=default<O2>", "-smemguard-recover"],
    "after-O2": ["-passes=default<O2>,smemguard<bounds>"],
}
CXX = ["clang++", "-w", "-fno-strict-aliasing", f"-I{HERE}"]
SHARED = ["-shared", "-fPIC", "-nostdlib"]


def run(*command, **options):
    result = subprocess.run(
        command, capture_output=True, text=True, check=False, timeout=300, **options
    )
    if result.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}\n{result.stderr}")
    return result.stdout


def retarget(ir):
    """Makes NVPTX IR into IR for the CPU that calls the driver's stubs."""

    def address(match):
        start = WINDOW + int(match[1]) * SLOT_BYTES + SLOT_BYTES // 2
        return f"inttoptr (i64 {start} to ptr addrspace(3))"

    for pattern, replacement in [
        (r"^(target |@llvm\.(compiler\.)?used |@\w+_slot\d = ).*", ""),
        (r"@\w+_slot(\d)\b", address),
        (
            r"^define [^@]*(@__smemguard_(?:report\w*|print))\((?s:.*?)^}",
            r"declare void \1(ptr, i64, i32, i32, i32, i64)",
        ),
        (r'"=b,0"', '"=r,0"'),
        (r"\b(ptx_kernel|fastcc|coldcc) ", ""),
        (r'"target-(cpu|features)"="[^"]*"', "nounwind"),
        (r'asm sideeffect "[^"]*st\.shared[^"]*", "[^"]*"', "@store_if"),
        (r'"mov\.u64 \$0, \$1;", "=l,i"', '"", "=r,0"'),
        (r'.*asm sideeffect "\{ stay:.*', ""),
        (
            r'(?:tail )?call void asm sideeffect "\.local \.b32 (\w+);.*"r"\((i32 [^)]*)\).*',
            r"%\1 = alloca i32\nstore \2, ptr %\1",
        ),
        (
            r'(?:tail )?call i32 asm sideeffect "ld\.local\.b32 \$0, \[(\w+).*',
            r"load i32, ptr %\1",
        ),
        (r"@llvm\.(nvvm[\w.]+)", lambda match: "@" + match[1].replace(".", "_")),
        # The CPU's backend would give signed overflow a meaning of its own.
        (r" (immarg|nsw)\b", ""),
    ]:
        ir = re.sub(pattern, replacement, ir, flags=re.MULTILINE)
    return ir + "declare void @store_if(i32, i32, i32)\n"


def device_ir(source, output, *flags):
    run(
        *CXX, "-xcuda", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-nocudainc", "-nocudalib",
        "--cuda-feature=+ptx80", "-gline-tables-only", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm",
        *flags, source, "-o", output,
    )  # fmt: skip


def build(folder, seed, args):
    """Returns the oracle's library, and then the variants'."""
    kind = CarvedKernel if args.parts else IdiomKernel if args.idioms else Kernel
    kernels = [kind(random.Random(f"{seed} {n}"), f"k{n}") for n in range(args.kernels)]
    source = folder / "kernels.cpp"
    source.write_text(program(kernels))
    libraries = [folder / "oracle.so"]
    run(
        *CXX,
        *SHARED,
        "-fsanitize=signed-integer-overflow",
        "-fsanitize-minimal-runtime",
        source,
        "-o",
        libraries[0],
    )
    for level in "O0", "O2":
        device_ir(source, folder / f"plain-{level}.ll", f"-{level}")
    for name in args.variants:
        checked, library = folder / f"{name}.ll", folder / f"{name}.so"
        plain = folder / f"plain-{'O0' if name == 'O0' else 'O2'}.ll"
        run(
            "opt",
            f"-load-pass-plugin={args.plugin}",
            *VARIANTS[name],
            *(["-smemguard-parts"] if args.parts else []),
            "-S",
            plain,
            "-o",
            checked,
        )
        run(
            *CXX,
            *SHARED,
            "-xir",
            "-",
            "-o",
            library,
            input=retarget(checked.read_text()),
        )
        libraries.append(library)
    return libraries


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugin", required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument(
        "--seeds", type=int, nargs=2, default=[0, 1], metavar=("FIRST", "END")
    )
    parser.add_argument("--kernels", type=int, default=20, help="in each file")
    parser.add_argument(
        "--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS)
    )
    parser.add_argument("--parts", action="store_true", help="carve dynamic memory")
    parser.add_argument("--idioms", action="store_true", help="one idiom a kernel")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    driver = args.out.resolve() / "driver"
    run(
        *CXX,
        f"-I{HERE.parents[2]}/include",
        "-O1",
        "-rdynamic",
        HERE / "driver.cpp",
        "-o",
        driver,
    )
    failed = False
    for seed in range(*args.seeds):
        folder = driver.parent / str(seed)
        folder.mkdir(exist_ok=True)
        libraries = build(folder, seed, args)
        print(f"seed {seed}: {folder}/kernels.cpp", flush=True)
        if subprocess.call([driver, str(args.kernels), *libraries]):
            failed = True
        else:
            shutil.rmtree(folder)
    return failed


if __name__ == "__main__":
    sys.exit(main())
