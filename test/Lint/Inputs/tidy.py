"""Runs clang-tidy on the given files, with their usual headers precompiled."""

import argparse
import os
import shlex
import subprocess
import sys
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
    if file.match("Runtime/device/*"):
        device = ["--target=nvptx64-nvidia-cuda", "-march=sm_75", "-nogpulib"]
        return [*device, "-ffreestanding", "-Wno-unknown-cuda-version"]
    if "Runtime" in file.parts or file.parts[0] == "test":
        return []
    return CLANG if "Frontend" in file.parts else LLVM


def passes(file):
    command = ["clang-tidy", "--quiet", file, "--", *FLAGS, *flags_for(file)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout, done.stderr)
    return done.returncode == 0


with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    sys.exit(not all(list(pool.map(passes, args.files))))
