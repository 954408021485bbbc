"""Runs clang-tidy on the given files, with their usual headers precompiled.

Most of a run goes on those headers, so the files of a folder are tried as one.
If that fails, by a finding or by a clash of names, each half is tried alone.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("build", type=Path)
parser.add_argument("scratch", type=Path)
parser.add_argument("--cuda", help="the files are CUDA, and need these flags")
parser.add_argument("files", nargs="+", type=Path)
args = parser.parse_args()

FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Wno-unused-parameter"]
FLAGS += ["-Wno-missing-field-initializers", '-DSMEMGUARD_VERSION=""']
FLAGS += ['-DSMEMGUARD_LLVM_LIBRARIES=""', "-Iinclude", "-Ilib/Runtime"]
if args.cuda:
    FLAGS += ["--cuda-host-only", *shlex.split(args.cuda)]
else:
    llvm = subprocess.check_output(["llvm-config", "--includedir"], text=True).strip()
    FLAGS += ["-isystem", llvm, "-Ilib"]
    FLAGS += [f"-I{args.build}/tools/smemguard"]


def precompile(name, headers):
    source = args.scratch / f"{name}.{'cu' if args.cuda else 'cpp'}"
    source.write_text("".join(f"#include <{header}.h>\n" for header in headers))
    emit = ["-S", "-Xclang", "-emit-pch", "-fpch-instantiate-templates"]
    subprocess.run(
        ["clang++", *FLAGS, *emit, source, "-o", f"{source}.pch"], check=True
    )
    return ["-include-pch", f"{source}.pch"]


args.scratch.mkdir(exist_ok=True)
if args.cuda:
    CUDA = precompile("cuda", [])
else:
    LLVM = precompile(
        "llvm",
        [
            "llvm/IR/IRBuilder",
            "llvm/IR/IntrinsicInst",
            "llvm/IR/Module",
            "llvm/IR/PassManager",
            "llvm/Analysis/ScalarEvolutionExpressions",
        ],
    )
    CLANG = precompile(
        "clang", ["clang/AST/ASTContext", "clang/AST/Attr", "clang/AST/ExprCXX"]
    )


def flags_for(file):
    if args.cuda:
        return CUDA
    if "device" in file.parts:
        device = ["--target=nvptx64-nvidia-cuda", "-march=sm_75", "-nogpulib"]
        return [*device, "-ffreestanding", "-Wno-unknown-cuda-version"]
    if "Runtime" in file.parts or file.parts[0] == "test":
        return []
    return CLANG if "Frontend" in file.parts else LLVM


def run(source, like):
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", source, "--"]
    command += [*FLAGS, f"-iquote{like.parent}", *flags_for(like)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def passes(files):
    if len(files) == 1:
        done = run(files[0], files[0])
        if done.returncode:
            print(done.stdout, done.stderr)
        return done.returncode == 0
    with tempfile.NamedTemporaryFile(dir=args.scratch, suffix=".cpp") as joined:
        Path(joined.name).write_bytes(b"".join(map(Path.read_bytes, files)))
        if run(joined.name, files[0]).returncode == 0:
            return True
    half = len(files) // 2
    return passes(files[:half]) & passes(files[half:])


batches = {}
for file in args.files:
    is_program = args.cuda or file.parts[0] == "test"
    batches.setdefault(file if is_program else file.parent, []).append(file)
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    sys.exit(not all(list(pool.map(passes, batches.values()))))
