"""`write SEED COUNT` prints random kernels. `retarget` makes their checked IR into IR for the CPU."""

import random
import re
import sys

# With calm data the keys are a permutation, the rows and flags are 0, and n is 128.
ONE_EACH = [
    "t",
    "t ^ 1",
    "t ^ 32",
    "127 - t",
    "(t + n) % 128",
    "2 * t",
    "a.keys[t]",
    "a.rows[t] % 4 * 128 + t",
    "t + 64 * (a.rows[0] % 2)",
]
SHARING = ["t / 2", "t % 32", "7", "a.rows[t]"]
GUARDS = [
    "a.flags[t]",
    "a.flags[t]",
    "a.flags[0]",
    "t >= n",
    "t + 128 * block >= 2 * n",
    "sum % 2 && a.flags[1]",
]


def phase(rng):
    """Accesses with no barrier between them. Those that calm data runs seldom race."""
    lines = []
    for array in rng.sample(["words", "halves"], rng.randint(1, 2)):
        usual = rng.choice(ONE_EACH)
        for _ in range(rng.randint(1, 3)):
            guard = rng.choice(GUARDS) if rng.random() < 0.35 else None
            index = (
                rng.choice(ONE_EACH + SHARING)
                if rng.random() < (0.6 if guard else 0.03)
                else usual
            )
            read, write = (
                f"sum += READ({array}[{index}]);",
                f"WRITE({array}[{index}], sum + t + {rng.randrange(999)});",
            )
            step = rng.choice([read, write, read + write])
            lines.append(f"if ({guard}) {{ {step} }}" if guard else step)
            if rng.random() < 0.1:
                lines.append(rng.choice(["", "if (!a.flags[2]) "]) + "SYNC_WARP;")
    return [*lines, rng.choice([""] * 7 + ["if (!a.flags[3]) "]) + "SYNC;"]


def scatter(rng):
    """Stores alone, which are read back."""
    array, rows = rng.choice(["words", "halves"]), range(rng.randint(1, 3))
    guards = ["", "", "if (t != 9) ", "if (!a.flags[4]) "]
    return [
        *(
            f"{rng.choice(guards)}WRITE({array}[a.keys[t] + {128 * row}], sum + t * n);"
            for row in rows
        ),
        "SYNC;",
        f"sum += READ({array}[t + {128 * rng.choice(rows)}]);",
        "SYNC;",
    ]


def kernel(rng, name):
    kinds = rng.choices([phase, scatter], [4, 1], k=rng.randint(1, 3))
    lines = [line for kind in kinds for line in kind(rng)]
    if rng.random() < 0.3:
        lines = ["for (int i = 0; i < n / 64; ++i) {", *lines, "}"]
    return "\n".join([f"KERNEL({name}) {{", "START;", *lines, "FINISH;", "}"])


def retarget(ir):
    called = set()

    def stub(text):
        called.add(name := "ptx_" + "_".join(re.findall(r"[a-z]\w*", text)[:4]))
        return "@" + name

    for pattern, replacement in [
        (
            r"^(target |@llvm\.(compiler\.)?used |@(words|halves) = |declare .*@(llvm\.nvvm|__smemguard_)).*",
            "",
        ),
        (
            r"@(words|halves)\b",
            lambda m: (
                f"inttoptr (i64 {0x100000 + 2048 * (m[1] == 'halves')} to ptr addrspace(3))"
            ),
        ),
        (r"^define [^@]*@__smemguard_(report|print|shadow\w*4post)\w*\((?s:.*?)^}", ""),
        (
            r"@__smemguard_(report|print|shadow\w*4post)\w*(?=\()",
            lambda m: stub("post" if "post" in m[1] else "report"),
        ),
        (r"^(@__smemguard_said = )internal ", r"\1"),
        (r"^(@__smemguard_unit_seen_\w+ = )internal (unnamed_addr )?", r"\1"),
        (r"\b(ptx_kernel|fastcc|coldcc|immarg|nsw) ", ""),
        (r'"target-(cpu|features)"="[^"]*"', "nounwind"),
        (r'"=b,0"', '"=r,0"'),
        (r'"mov\.u64 \$0, \$1;", "=l,i"', '"", "=r,0"'),
        (r'.*asm sideeffect "\{ stay:.*', ""),
        (r'asm sideeffect "([^"]+)", "[^"]*"', lambda m: stub(m[1])),
        (r"@llvm\.nvvm\.(?:read\.ptx\.sreg\.)?([\w.]+)", lambda m: stub(m[1])),
    ]:
        ir = re.sub(pattern, replacement, ir, flags=re.MULTILINE)
    return ir + "".join(f"declare void @{name}()\n" for name in sorted(called))


if sys.argv[1] == "write":
    names = [f"k{n}" for n in range(int(sys.argv[3]))]
    print('#include "Launch.h"')
    print(
        "\n".join(
            kernel(random.Random(f"{sys.argv[2]} {name}"), name) for name in names
        )
    )
else:
    print(retarget(sys.stdin.read()))
