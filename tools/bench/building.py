"""Builds the workloads, and measures the compiler while it does."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from variants import VARIANTS, Figures

SOURCES = Path(__file__).resolve().parent / "workloads"
# What is built beside a timed program.
COMPANIONS = {"checked.bc": "smemguard", "injected": "smemguard", "racy": "races"}


def cmake_setting(build_dir: Path, name: str) -> str:
    cache = build_dir / "CMakeCache.txt"
    if not cache.exists():
        sys.exit(f"{build_dir} holds no build of SmemGuard; see --build-dir")
    match = re.search(rf"^{name}:\w+=(.*)$", cache.read_text(), re.MULTILINE)
    return match[1] if match else ""


def timed(command: list[str]) -> tuple[str, dict[str, float]]:
    """Runs a compiler; gives its messages, and what it and its children used."""
    child = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    assert child.stderr
    messages = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{messages}failed: {' '.join(command)}")
    seconds = usage.ru_utime + usage.ru_stime
    return messages, {"compile_seconds": seconds, "compile_kb": usage.ru_maxrss}


def resources(ptxas_messages: str) -> dict[str, float]:
    """The most registers and spilled bytes of the workload's kernels."""
    kernels = re.findall(
        r"entry function '(?!\w*fillInput).*?(\d+) bytes spill stores.*?(\d+) registers",
        ptxas_messages,
        re.DOTALL,
    )
    return {
        "spilled_bytes": max(int(spilled) for spilled, _ in kernels),
        "registers": max(int(registers) for _, registers in kernels),
    }


class Builder:
    def __init__(self, args: Namespace) -> None:
        self.args = args
        build = args.build_dir.resolve()
        self.tool = build / "bin/smemguard"
        self.plugins = sorted(build.glob("lib/SmemGuard*.so"))
        self.cutlass = args.cutlass or Path(
            cmake_setting(build, "SMEMGUARD_CUTLASS_INCLUDE")
        )
        common = ["-O3", "-std=c++17", "-isystem", str(self.cutlass)]
        clang = [cmake_setting(build, "SMEMGUARD_CLANGXX"), *common]
        clang += [f"--cuda-path={args.cuda}", f"--cuda-gpu-arch={args.arch}"]
        clang += ["-Wno-unknown-cuda-version", "-isystem", f"{args.cuda}/include/cccl"]
        clang += ["-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0"]
        ours = [
            *clang,
            f"-fpass-plugin={build}/lib/SmemGuard.so",
            "-mllvm",
            "-smemguard-bounds",
        ]
        link = ["-Xcuda-ptxas", "-v", "-s", f"-L{args.cuda}/lib64", "-lcudart"]
        # The driver drops sanitizers from device compiles, so go around it.
        local = [
            "-Xclang",
            "-fsanitize=local-bounds",
            "-Xclang",
            "-fsanitize-trap=local-bounds",
        ]
        self.commands = {
            "stock": clang + link,
            "smemguard": ours + link,
            "races": [*ours, "-mllvm", "-smemguard-races", *link],
            "racy": [*ours, "-mllvm", "-smemguard-races", "-DRACY", *link],
            "uninit": [*ours, "-mllvm", "-smemguard-uninit", *link],
            "driver-api": [*ours, "-DDRIVER_API", *link, "-ldl"],
            "local-bounds": clang + local + link,
            "injected": [*ours, "-DINJECT", *link],
            "checked.bc": [*ours, "--cuda-device-only", "-emit-llvm", "-c"],
        }
        nvcc = args.nvcc or f"{args.cuda}/bin/nvcc"
        self.commands["nvcc"] = [
            *(nvcc, *common, f"-arch={args.arch}"),
            *("--expt-relaxed-constexpr", "-Xptxas=-v", "-cudart=shared"),
        ]
        if "nvcc-memcheck" in args.variants:
            if "-fdevice-sanitize" in subprocess.check_output(
                [nvcc, "--help"], text=True
            ):
                self.commands["nvcc-memcheck"] = [
                    *self.commands["nvcc"],
                    "-fdevice-sanitize=memcheck",
                ]
            else:
                print(f"skipping nvcc-memcheck: {nvcc} has no -fdevice-sanitize")

    def products(self, workload: str) -> list[str]:
        wanted = {VARIANTS[variant].program for variant in self.args.variants}
        if "smemguard" in wanted:
            if not self.args.no_coverage:
                wanted.add("checked.bc")
            if (
                self.args.bugs
                and "-DINJECT" in (SOURCES / f"{workload}.cu").read_text()
            ):
                wanted.add("injected")
        if "races" in wanted and self.args.bugs:
            wanted.add("racy")
        # What is not made now would describe another build of the plugin.
        for product, beside in COMPANIONS.items():
            if beside in wanted and product not in wanted:
                for stale in self.args.folder.glob(f"{workload}/{product}*"):
                    stale.unlink()
        return [product for product in self.commands if product in wanted]

    def build(self, workload: str, product: str) -> None:
        """Makes the product and PRODUCT.json, unless they are up to date."""
        source = SOURCES / f"{workload}.cu"
        output = self.args.folder / workload / product
        record = Path(f"{output}.json")
        command = self.commands[product]
        if workload.startswith("wgmma"):
            # nvcc's -arch=sm_90a would also make PTX for plain sm_90.
            only = "-gencode=arch=compute_90a,code=sm_90a"
            command = [
                only if word == "-arch=sm_90" else word.replace("sm_90", "sm_90a")
                for word in command
            ]
        inputs = [source, *sorted(SOURCES.glob("*.h"))]
        if "-smemguard-bounds" in command:
            inputs += self.plugins
        digest = hashlib.sha256(repr(command).encode())
        for path in inputs:
            digest.update(path.read_bytes())
        if (
            record.exists()
            and json.loads(record.read_text())["inputs"] == digest.hexdigest()
        ):
            return

        print(f"building {workload}/{product}", flush=True)
        output.parent.mkdir(parents=True, exist_ok=True)
        record.unlink(missing_ok=True)
        messages, figures = timed(
            [command[0], str(source), *command[1:], "-o", str(output)]
        )
        figures = (
            self.coverage(output)
            if product == "checked.bc"
            else figures | resources(messages)
        )
        record.write_text(
            json.dumps({"inputs": digest.hexdigest(), "figures": figures})
        )

    def coverage(self, bitcode: Path) -> dict[str, float]:
        report = subprocess.check_output([self.tool, "report", "--json", bitcode])
        kernels = json.loads(report)["kernels"]
        return {
            verdict: sum(kernel["accesses"][verdict] for kernel in kernels)
            for verdict in ("proved", "checked", "unchecked")
        }


def build_all(args: Namespace) -> list[str]:
    """Returns the workloads that could be built."""
    builder = Builder(args)
    workloads = list(args.workloads)
    if "cutlass-gemm" in workloads and not (builder.cutlass / "cutlass").is_dir():
        print("skipping cutlass-gemm: CUTLASS was not found; see --cutlass")
        workloads.remove("cutlass-gemm")
    if "wgmma-gemm" in workloads and args.arch != "sm_90":
        print("skipping wgmma-gemm, which needs sm_90")
        workloads.remove("wgmma-gemm")
    args.folder.mkdir(parents=True, exist_ok=True)
    for runtime in args.cuda.glob("lib64/libcudart.so.[0-9][0-9]"):
        shutil.copy(runtime, args.folder)
    jobs = [(name, product) for name in workloads for product in builder.products(name)]
    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(lambda job: builder.build(*job), jobs))
    return workloads


def load(folder: Path, variants: list[str]) -> Figures:
    """What was measured when a workload was built, for the variants that were."""
    built = {
        path.stem: json.loads(path.read_text())["figures"]
        for path in folder.glob("*.json")
    }
    figures = {v: built.get(v, {}) for v in variants if VARIANTS[v].program in built}
    if "smemguard" in figures:
        figures["smemguard"] |= built.get("checked.bc", {})
    return figures
