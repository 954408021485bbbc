"""Usage: layouts.py SCRATCH PLUGIN"""

import random
import re
import subprocess
import sys
from pathlib import Path

scratch, plugin = sys.argv[1:]
LINKAGES = ["internal", "internal", "linkonce_odr", ""]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stderr


def module(rng):
    """Each kernel has an array that puts it over the limit, so that both tools speak."""
    lines = ['target triple = "nvptx64-nvidia-cuda"']

    def variable(name, size):
        lines.append(
            f"@{name} = {rng.choice(LINKAGES)} addrspace(3) global [{size} x i8] undef, "
            f"align {2 ** rng.randrange(8)}"
        )
        return name

    common = [variable(f"c{i}", rng.randint(1, 200)) for i in range(4)]
    if rng.random() < 0.5:
        align = rng.choice([4, 16, 128])
        lines.append(f"@dyn = external addrspace(3) global [0 x i8], align {align}")
        common.append("dyn")
    functions = []
    for name in ["f0", "f1", "f2", "k0", "k1"]:
        kernel = name[0] == "k"
        used = [variable(f"{name}v{i}", rng.randint(1, 200)) for i in range(2)]
        used += rng.sample(common, 2)
        used += [variable(f"{name}big", 49152)] if kernel else []
        body = [f"store volatile ptr addrspace(3) @{v}, ptr %p" for v in used]
        callees = [f for f in ["f0", "f1", "f2"] if f < name and rng.random() < 0.6]
        body += [f"call void @{f}(ptr %p)" for f in callees]
        head = "ptx_kernel" if kernel else rng.choice(LINKAGES)
        functions.append(
            "\n".join([f"define {head} void @{name}(ptr %p) {{", *body, "ret void }"])
        )
    rng.shuffle(functions)
    return "\n".join(lines + functions)


for seed in range(30):
    Path(f"{scratch}.ll").write_text(module(random.Random(seed)))
    ours = run(
        "opt",
        f"-load-pass-plugin={plugin}",
        "-passes=smemguard-verify",
        "-disable-output",
        f"{scratch}.ll",
    )
    run("llc", "-mcpu=sm_90a", f"{scratch}.ll", "-o", f"{scratch}.ptx")
    theirs = run("ptxas", "-v", "-arch=sm_90a", f"{scratch}.ptx", "-o", f"{scratch}.o")
    got = dict(re.findall(r"'(k\d)' uses (\d+) bytes", ours))
    want = dict(re.findall(r"(?s)entry function '(k\d)'.*?(\d+) bytes smem", theirs))
    assert len(want) == 2 and got == want, f"seed {seed}: {got}, ptxas {want}"
