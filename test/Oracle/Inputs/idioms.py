"""Random kernels of one idiom each, for proofs that mixed kernels seldom need.

The constants are random and nothing is fitted: the driver finds the launches at
which an index just fits, and those at which it just does not.
"""

from kernels import DYNAMIC_SLOT

RANK = "(TY * BX + TX)"


class IdiomKernel:
    def __init__(self, rng, name):
        self.rng, self.name = rng, name
        self.sizes = [4 * rng.randint(40, 200), 256, 256]
        x, y = rng.choice([6, 8, 13, 16]), rng.choice([1, 2])
        self.launch = (x, y, rng.choice([4, 8]), rng.randint(1, 3), 2048, 1)
        self.array = rng.choice(
            [
                f"VAR({name}, 0, {self.sizes[0]})",
                *[f"VAR({name}, {DYNAMIC_SLOT}, dynamicBytes())"] * 2,
            ]
        )
        self.table = f"VAR({name}, 1, 256)"
        # In turn, so that every file has each of them.
        self.idiom = IDIOMS[int(name[1:]) % len(IDIOMS)]

    def small(self):
        return self.rng.randint(0, 7)

    def use(self, index):
        form = self.rng.choice(["USE(u32, {}, {});", "STORE(u32, {}, {}, sum++);"])
        return form.format(self.array, index)

    def repeated(self, *lines):
        """An entry test is made only where it saves tests in a loop."""
        return ["for (int r = 0; r < m; ++r) { TICK();", *lines, "}"]

    def guarded_or(self):
        k = self.rng.choice([4, 8])
        return [
            f"if (TX < {k + self.rng.randint(0, 1)})",
            "for (int i = 0; i < n; ++i) { TICK();",
            self.use(f"(i * {k} {self.rng.choice('+|')} TX) + {self.small()}"),
            "}",
        ]

    def groups(self):
        k = self.rng.choice([3, 4, 5, 7])
        limit = self.rng.choice([f"BX / {k} * {k}", "n", self.rng.randint(9, 60)])
        first = self.rng.choice([f"TX / {k} * {k}", f"TX - TX % {k}"])
        return self.repeated(
            f"if (TX < {limit})", self.use(f"{first} + {self.small()}")
        )

    def lanes(self):
        k = self.rng.choice([4, 8, 32])
        limit = self.rng.choice([1, k // 2, self.rng.randint(1, k - 1)])
        return self.repeated(
            f"if ({RANK} % {k} < {limit})",
            self.use(f"{RANK} + {self.small()}"),
        )

    def merged_arms(self):
        k = self.rng.randint(3, 9)

        def arm(place, start):
            step = self.rng.choice([self.small(), "n"])
            return f"{{ a = {start}; b = {step}; sum += ATOMIC({self.table}, {place}, 1u); }}"

        return self.repeated(
            "int a, b;",
            f"if (TX < {k}) {arm(0, 3 * self.small())}",
            f"else {arm('r & 7', self.small() - k)}",
            self.use("(int)TX + a + b"),
        )

    def text(self):
        lines = [
            f"STATIC({self.name}, {slot}, {size});"
            for slot, size in enumerate(self.sizes)
        ]
        return "\n".join(
            [
                *lines,
                f"DYNAMIC({self.name}, {DYNAMIC_SLOT});",
                f"KERNEL void {self.name}(u32 *out, char *global, int n, int m) {{",
                "u32 sum = 1;",
                *self.idiom(self),
                f"USE(u32, {self.array}, 0);",
                f"out[{RANK}] = sum;",
                "}",
            ]
        )


IDIOMS = [
    IdiomKernel.guarded_or,
    IdiomKernel.groups,
    IdiomKernel.lanes,
    IdiomKernel.merged_arms,
]
