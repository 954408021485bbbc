"""The features and substitutions that every suite shares."""

# ruff: noqa: F821  (lit supplies `config` and `lit_config`)
import os
import platform
import sys
from pathlib import Path
from shlex import quote

import lit.formats

config.name = "SmemGuard"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".cu", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")
config.environment["PATH"] = os.pathsep.join(
    [
        f"{config.build_dir}/bin",
        config.llvm_bin,
        f"{config.llvm_bin}/../libexec/llvm",  # Where conda-forge keeps FileCheck.
        os.environ["PATH"],
    ]
)

root = Path(config.test_source_root)
plugin = quote(f"{config.build_dir}/lib/SmemGuard.so")
cuda = Path(config.ptxas).resolve().parent.parent
toolkit = (
    f"--cuda-path={quote(str(cuda))} -Wno-unknown-cuda-version "
    f"-isystem {quote(str(cuda / 'include/cccl'))}"
)
bare = f"-nocudainc -nocudalib -Wno-unknown-cuda-version -include {quote(str(root / 'Inputs/cuda.h'))}"

config.available_features.add(f"{platform.machine()}-host")
if config.assertions:
    config.available_features.add("asserts")
if os.path.exists(config.ptxas):
    config.available_features.add("cuda")
    config.environment["PATH"] += os.pathsep + str(cuda / "bin")
    if os.path.isdir(config.cutlass_include):
        config.available_features.add("cutlass")
else:
    # With no toolkit to go by, Clang would take it to be CUDA 7.
    bare += " --cuda-path=/dev/null --start-no-unused-arguments"
    bare += " --cuda-feature=+ptx87 --end-no-unused-arguments"
    bare += " -Xclang -target-sdk-version=12.8"

# Longer names come first where one begins with another.
config.substitutions += [
    ("%opt", f"opt -load-pass-plugin={plugin}"),
    ("%clang", f"%stock -fpass-plugin={plugin}"),
    ("%stock", "clang++ --cuda-gpu-arch=sm_90"),
    ("%plugin", plugin),
    ("%bare", bare),
    ("%toolkit", toolkit),
    ("%cudart", f"-L{quote(str(cuda / 'lib64'))} -lcudart"),
    (
        "%cutlass",
        (
            f"-isystem {quote(config.cutlass_include)} "
            "-D__CUDACC_VER_MAJOR__=13 -D__CUDACC_VER_MINOR__=0"
        ),
    ),
    ("%cuda", quote(str(cuda))),
    ("%device", "--cuda-device-only"),
    ("%bounds", "-mllvm -smemguard-bounds"),
    ("%lit", quote(os.path.abspath(sys.argv[0]))),
    ("%python", quote(sys.executable)),
    ("%root", quote(str(root.parent))),
    ("%build", quote(config.build_dir)),
]
