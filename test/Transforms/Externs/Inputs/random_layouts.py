"""Lowers random modules, and checks the layout that each kernel then sees.

Each use of a variable is a call of @touch with the variable's number, so the
check reads addresses off the lowered code and trusts none of its metadata.
"""

import argparse
import itertools
import random
import re
import subprocess

SIZE = "llvm.nvvm.read.ptx.sreg.dynamic_smem_size"


def generate(rng):
    """Returns a module and its variables, as (size, alignment)."""
    variables = [
        (rng.choice([0, 2, 3, 4, 33, 100, 4096]), 1 << rng.randrange(9))
        for _ in range(rng.randint(1, 8))
    ]
    helpers = [f"h{n}" for n in range(rng.randint(1, 8))]
    taken = [f"ptr @{name}" for name in helpers if rng.random() < 0.15]
    lines = [
        'target triple = "nvptx64-nvidia-cuda"',
        "declare void @touch(i32, ptr addrspace(3))",
        "declare void @sees(i32)",
        f"@table = global [{len(taken)} x ptr] [{', '.join(taken)}]",
    ]
    for n, (size, align) in enumerate(variables):
        lines.append(
            f"@v{n} = external addrspace(3) global [{size} x i8], align {align}"
        )
    for name in helpers + [f"k{n}" for n in range(rng.randint(1, 5))]:
        kind = rng.choice(["internal", "internal", "linkonce_odr", ""])
        lines.append(
            f"define {'ptx_kernel' if name[0] == 'k' else kind} void @{name}(ptr %f) {{"
        )
        for n in range(len(variables)):
            if rng.random() < 0.2:
                lines.append(f"call void @touch(i32 {n}, ptr addrspace(3) @v{n})")
        lines += [f"call void @{h}(ptr %f)" for h in helpers if rng.random() < 0.2]
        if rng.random() < 0.1:
            lines.append("call void %f(ptr %f)")
        if rng.random() < 0.1:
            lines += [f"%size = call i32 @{SIZE}()", "call void @sees(i32 %size)"]
        lines.append("ret void\n}")
    return "\n".join(lines), variables


def observe(module, kernel):
    """What the kernel may run: {(variable, symbol, offset)}, what it takes off
    the dynamic size, and whether it calls indirectly."""
    bodies = dict(
        re.findall(r"^define [^@]*@([\w.]+)\((.*?)^}", module, re.MULTILINE | re.DOTALL)
    )
    taken = re.findall(r"ptr @(\w+)", re.search(r"^@table .*", module, re.MULTILINE)[0])
    places, reductions, indirect, work = set(), set(), False, [kernel]
    for name in work:
        body = bodies[name]
        for n, value in re.findall(
            r"@touch\(i32 (\d+), ptr addrspace\(3\) (\S+)\)", body
        ):
            place = re.search(
                rf"{value} = getelementptr i8, .* (@\w+), i32 (\d+)", body
            )
            places.add((int(n), *((place[1], int(place[2])) if place else (value, 0))))
        for value in re.findall(r"@sees\(i32 (\S+)\)", body):
            less = re.search(rf"{value} = sub i32 %size, (\d+)", body)
            reductions.add(int(less[1]) if less else 0)
        callees = re.findall(r"call void @(h[\w.]+)", body)
        if "call void %f" in body:
            indirect = True
            callees += taken
        work += set(callees) - set(work)
    return places, reductions, indirect


def check(before, after, variables, kernel):
    places, reductions, indirect = observe(after, kernel)
    reached = {n for n, _, _ in observe(before, kernel)[0]}
    assert sorted(n for n, _, _ in places) == sorted(reached), "one place each"
    assert len({symbol for _, symbol, _ in places}) <= 1, "one symbol"
    need = re.search(
        rf"^@__smemguard_need_{kernel} .*i32 (\d+), i32 (\d)", after, re.MULTILINE
    )
    total, has_rest = (int(need[1]), need[2] == "1") if need else (0, True)

    spans = []
    for n, symbol, offset in places:
        size, align = variables[n]
        given = int(re.search(rf"^{symbol} = .* align (\d+)", after, re.MULTILINE)[1])
        assert offset % align == 0 and given % align == 0, "aligned"
        if size:
            spans.append((offset, offset + size))
        else:
            assert has_rest and offset == total, "the rest follows"
    assert all(has_rest and less == total for less in reductions), "the size is kept"
    for (_, end), (start, _) in itertools.pairwise(sorted(spans) + [(total, total)]):
        assert end <= start, "no overlap"
    if not indirect:
        most = sum(sum(variables[n]) for n in reached) + 16 if spans else 0
        assert total <= most, "it pays only for what it reaches"
    return bool(spans)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, required=True)
    parser.add_argument("opt", nargs="+")
    args = parser.parse_args()
    placed = cloned = 0
    for seed in range(args.seeds):
        before, variables = generate(random.Random(seed))
        after = subprocess.check_output(
            [*args.opt, "-passes=smemguard-lower-extern", "-S"], input=before, text=True
        )
        cloned += ".smemguard." in after
        for kernel in re.findall(r"ptx_kernel void @(\w+)", before):
            try:
                placed += check(before, after, variables, kernel)
            except AssertionError:
                print(f"seed {seed}, kernel {kernel}:\n{before}\n{after}")
                raise
    print(f"{placed} kernels placed, {cloned} modules with clones")
    assert placed and cloned


main()
