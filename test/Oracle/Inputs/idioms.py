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
        # From TX = k on, the `or` is less than the sum.
        return [
            f"if (TX >= {k - 1} && TX < {k + self.rng.choice([0, 1, 1])})",
            "for (int i = 1; i < n; ++i) { TICK();",
            self.use(f"(int)(i * {k} | TX) - {self.rng.choice([k, 2 * k - 1])}"),
            "}",
        ]

    def even_rows(self):
        k = self.rng.choice([2, 4])
        return self.repeated("if (TX % 2 == 0)", self.use(f"(TX * {k} | {k}) + r"))

    def wrapping(self):
        """If it starts past its end, the loop goes the long way round."""
        return [
            f"u8 end = ({self.datum()}) & 15, i = m & 15;",
            "do { TICK();",
            self.use(f"i + {self.small()}"),
            "} while (++i != end);",
        ]

    def groups(self):
        k = self.rng.choice([3, 4, 5, 7])
        limit = self.rng.choice([f"BX / {k} * {k}", "n", self.rng.randint(9, 60)])
        first = self.rng.choice([f"TX / {k} * {k}", f"TX - TX % {k}"])
        return self.repeated(
            f"if (TX < {limit})", self.use(f"{first} + {self.small()}")
        )

    def transposed(self):
        limit = f"n * m + {self.rng.choice([0, 0, 0, 1, -1])}"
        index = self.rng.choice(["i % m * n + i / m", "i / m"])
        return [
            f"if (m > 0) for (int i = TX; i < {limit}; i += BX) {{ TICK();",
            self.use(f"{index} + {self.small()}"),
            "}",
        ]

    def lanes(self):
        k = self.rng.choice([4, 8, 32])
        limit = self.rng.choice([1, k // 2, self.rng.randint(1, k - 1)])
        test = self.rng.choice([f"% {k} < {limit}"] * 2 + [f"/ {k} == 1"])
        return self.repeated(
            f"if ({RANK} {test})",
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

    def flagged(self):
        test = f"TX {self.rng.choice(['<', '>='])} {self.rng.randint(3, 9)}"
        return self.repeated(
            f"bool flag = n > {self.small()};",
            f"if ({test}) flag = {self.rng.randint(0, 1)}, sum += ATOMIC({self.table}, 0, 1u);",
            "BARRIER();",
            f"if ({self.rng.choice(['', '!'])}flag)",
            self.use("TX + r"),
        )

    def warps(self):
        k = self.rng.choice([2, 3, 4])
        return [
            f"for (int i = {self.rng.randint(0, 2)}; i < BX / {k}; ++i) {{ TICK();",
            self.use(f"i + {self.small()}"),
            "}",
        ]

    def vectors(self):
        """The counter may or may not stay a multiple of k."""
        k = self.rng.choice([2, 4, 8])
        start = f"{k} * TX + {self.rng.choice([0, 0, 0, k // 2, -k])}"
        step = f"{self.rng.choice([k, k, k // 2])} * BX"
        up = f"int i = {start}; i {self.rng.choice(['<', '<='])} n; i += {step}"
        down = f"int i = 64 - ({start}); i > n; i -= {step}"
        head, index = self.rng.choice([(up, "i")] * 2 + [(down, "i - 12")])
        return [f"for ({head}) {{ TICK();", self.use(f"{index} + {self.small()}"), "}"]

    def carved(self):
        kind = self.rng.choice(["u32", "u64", "v4"])
        a, b, c = (self.rng.choice([0, 1, 2, 4, 16]) for _ in range(3))
        start = f"n * {a} + TY * m * {b} + r * {c} * 4 + {self.rng.choice([0, 0, 4])}"
        return self.repeated(
            f"Ptr p = AT(u8, {self.array}, {start});", f"USE({kind}, p, TX);"
        )

    def triangle(self):
        """The inner loop may start at its end, or past it, and only break out."""
        rng = self.rng
        first, guard, outer = rng.choice(
            [
                (0, "n > 0", "i < n"),
                (0, "n > 0", "i <= n"),
                (0, "n > 0", "i < m + 2"),
                (8, "n > 0", "i < n"),
            ]
        )
        index = rng.choice(["j * n + i", "i * n + j", "j"])
        return [
            f"int i = {first};",
            f"if ({guard}) do {{ TICK();",
            "int j = i; do { TICK();",
            self.use(f"{index} + {self.small()}"),
            f"for (int k = i; k < j; ++k) {{ TICK(); {self.use('k')} }}",
            f"if (ATOMIC({self.table}, 0, 1u) % 8 == 7) break;",
            "} while (++j != n);",
            f"}} while (++{outer});",
        ]

    def clamped(self):
        """Neighbours are clamped first, and many guards bound the limits later."""
        rng = self.rng
        guards = ["x >= low", "x <= high", "x > r", f"x < {rng.randint(5, 9)} - r"]
        guards += ["TY < 2", "n != 3", "m != 5"]
        rng.shuffle(guards)
        return [
            "int x = TX, low = 4 - n, high = m;",
            "int below = MAX(x - 1, low), above = MIN(x + 1, high);",
            "out[0] = below + above;",
            *self.repeated(
                f"if ({' & '.join(f'({g})' for g in guards)}) {{",
                self.use(rng.choice(["below", "below + m"])),
                self.use(rng.choice(["above - 1", "above - 2", "above - 2"])),
                "}",
            ),
        ]

    def ring(self):
        """A counter or a jump that is a little off leaves the ring."""
        rng = self.rng
        count, step = rng.choice([2, 3, 4, 7]), rng.choice([4, 6, 8, -4])
        first, reset, slip = rng.randrange(count), 0, 0
        match rng.randrange(8):
            case 0:
                first = count
            case 1:
                reset = -1
            case 2 | 3:
                slip = rng.choice([1, -1, count, step])
        start = f"(int)TX + m - 1 + {first * step + max(0, -step * (count - 1))}"
        at, move, use = rng.choice(
            [
                (f"int at = {start};", "at += {};", self.use("at")),
                (
                    f"Ptr at = AT(u32, {self.array}, {start});",
                    "at = AT(u32, at, {});",
                    "USE(u32, at, 0);",
                ),
            ]
        )
        back = f"stage = {reset}; {move.format(slip - step * (count - 1))}"
        on = move.format(step)
        turn = rng.choice(
            [
                f"if (++stage == {count}) {{ {back} }} else {{ {on} }}",
                f"if (stage != {count - 1}) {{ ++stage; {on} }} else {{ {back} }}",
            ]
        )
        return [
            f"int stage = {first}; {at}",
            "for (int r = 0; r < 4 * n; ++r) { TICK();",
            *rng.choice(
                [[use, turn], [turn, use], [turn, use], [use, turn, "BARRIER();", use]]
            ),
            "}",
        ]

    def sorted_list(self):
        """A count stops at a limit, and a loop goes down from there."""
        rng = self.rng
        kind, limit = rng.choice(["int", "int", "u32"]), rng.choice(["n", "n", "5"])
        below = f"count {rng.choice(['<', '<', '<='])} {limit}"
        full = rng.choice(["count - 1", "count - 1", f"{limit} - 1", "count"])
        return [
            f"{kind} count = {rng.choice([0, 0, 0, 'm', 7])};",
            "for (int r = 0; r < 6 * m + 6; ++r) { TICK();",
            f"{kind} at = {below} ? count++ : {full};",
            f"for (; at && ATOMIC({self.table}, 0, 1u) % 4; --at) {{ TICK();",
            self.use(f"TX * {limit} + at - 1"),
            "}",
            self.use(f"TX * {limit} + at"),
            "}",
        ]

    def interleaved(self):
        """The guard keeps the partner in a block whose size is a power of two."""
        rng = self.rng
        picks = ["TX % (2 * s) == 0"] * 2 + ["(TX & s) == 0", "(TX & (s - 1)) == 0"]
        return [
            f"for (u32 s = {rng.choice([1, 1, 3])}; s < BX; s *= 2) {{ TICK();",
            f"if ({rng.choice(picks)})",
            self.use(f"TX + s + {self.small()}"),
            "BARRIER(); }",
        ]

    def swizzle(self):
        """The bound of the `xor` has low bits that it may or may not have."""
        unit = self.rng.choice([4, 16, 16])
        low = self.rng.choice([unit, unit, 4])
        offset = f"TX * 64 + ((TX % 4 * {unit}) ^ (TY % 2 * {low} + r % 2 * 32))"
        return self.repeated(f"USE(u32, AT(u8, {self.array}, {offset}), 0);")

    def broadcast(self):
        """A guard says nothing of the lane that the value comes from."""
        value = self.rng.choice([f"{RANK} / 32", "BX - TX", f"{RANK} + n"])
        guard = self.rng.choice(["1", "1", f"{value} < 4"])
        return [
            f"int first = FROM_LANE_0({value});",
            *self.repeated(f"if ({guard})", self.use(f"first * 2 + {self.small()}")),
        ]

    def far_indices(self):
        """Their sum may wrap round 32 bits into the array, in bytes or elements."""
        rng = self.rng
        terms = ["n", "n", "(u32)n", "(long)n * 2", "TX", "TX * m", "(short)n", "i"]
        pointer = self.array
        for _ in range(rng.randint(1, 3)):
            kind = rng.choice(["u32", "u32", "u64", "v4"])
            pointer = f"AT({kind}, {pointer}, {rng.choice(terms)})"
        kind, first = rng.choice(["int", "long"]), rng.choice(["n", "(u32)n", "m"])
        return [
            f"{kind} i = {first};",
            "do { TICK();",
            rng.choice(["", self.use("TX + n"), self.use("TX + m")]),
            f"USE(u32, {pointer}, {rng.choice(['i', 'n', self.datum()])});",
            f"i += {rng.choice([1, -1, 'sum & 1', 'n'])};",
            f"}} while (ATOMIC({self.table}, 0, 1u) % 4);",
        ]

    def far_counter(self):
        """Only the first value of a tested counter can be far from the array."""
        first = self.rng.choice(["(u32)n", "(u32)n", "n * (1L << 16)"])
        index = self.rng.choice(["i", "i", "(u32)n"])
        return [
            f"long i = {first};",
            "do { TICK();",
            f"USE(u32, AT(u32, {self.array}, TX + 1), {index});",
            "i += sum & 1;",
            f"}} while (ATOMIC({self.table}, 0, 1u) % 4);",
        ]

    def lookups(self):
        """A store to global memory may change a key that is read later."""
        lines = []
        for i in range(self.rng.randint(3, 12)):
            key = f"LOAD(int, GLOBAL(global), TX + {i})"
            lines.append(self.use(f"{key} + {self.small()}"))
            if self.rng.random() < 0.3:
                lines.append(f"STORE(int, GLOBAL(global), TX + {i} + m, n);")
        return lines

    def datum(self):
        """Known to the thread, but not at the kernel's entry."""
        read = f"(int)LOAD(u8, {self.table}, (TX + {self.small()}) % 64) % 4"
        return self.rng.choice([f"{read} + n", f"{read} * m", f"n - {read}"])

    def loading_arms(self):
        """A test comes between an arm's load and its access."""
        lines = []
        for _ in range(self.rng.randint(1, 3)):
            test = self.rng.choice([f"TX < {self.small()}", "TX & 1", "n > 4"])
            read = f"LOAD(u8, {self.table}, (TX + {self.small()}) % 64)"
            index = self.rng.choice([f"{RANK} + n", f"{read} % 4 * m + TX", "TX * m"])
            lines.append(f"if ({test}) STORE(u32, {self.array}, {index}, {read});")
        return [*lines, "BARRIER();", self.use(f"{RANK} + {self.small()}")]

    def data_loop(self, i):
        rng = self.rng
        kind, step = rng.choice(["int", "int", "u32", "long"]), rng.choice([1, 1, 2, 3])
        head = rng.choice(
            [
                f"{kind} {i} = 0; {i} < count; {i} += {step}",
                f"{kind} {i} = first; {i} < count; {i} += {step}",
                f"{kind} {i} = first; {i} <= count; ++{i}",
                f"{kind} {i} = first; {i} != count; ++{i}",
                f"int {i} = -first; {i} <= first; {i} += {step}",
                f"int {i} = count; {i} >= first; {i} -= {step}",
                f"{kind} {i} = count; {i} != first; --{i}",
            ]
        )
        index = rng.choice(
            [
                f"row * 8 + {i}",
                f"{i} * {rng.choice([3, 'm', 'BX', 'first'])} + row",
                f"row * 2 + count - {i}",
                f"row + {i} / 2",
                f"(u32)row * 2 + 4 - (u32){i}",
                "at++",
                "row",
            ]
        )
        body = [
            self.use(f"{index} + {self.small()}"),
            f"last = AT(u32, {self.array}, {i} & 31);",
        ]
        if rng.random() < 0.3:
            body.append(self.use(f"{i} + {self.small()}"))
        if rng.random() < 0.3:
            body.append(f"if (sum & 1) {self.use('sum % 7 * m')}")
        for _ in range(rng.choice([0, 0, 1, 2])):
            switch = rng.choice(["row & 1", "TX < 3", "n > 4", "count != m"])
            other = rng.choice(["sum += 3;", self.use(f"{i} * 5 + row")])
            body = [f"if ({switch}) {{", *body, "} else {", other, "}"]
        return [f"for ({head}) {{ TICK();", *body, "}"]

    def data_loops(self):
        """Later code uses what a loop leaves, whichever copy of it ran."""
        lines = [
            f"int count = {self.datum()}, row = {self.datum()}, at = row;",
            f"int first = {self.rng.choice(['m', 'TX % 3', 'row % 3 + m - 1'])};",
            f"Ptr last = {self.array};",
            *self.data_loop("i"),
            *(self.data_loop("j") if self.rng.random() < 0.3 else []),
            "USE(u32, last, at & 3);",
        ]
        return self.repeated(*lines) if self.rng.random() < 0.3 else lines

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
    IdiomKernel.even_rows,
    IdiomKernel.wrapping,
    IdiomKernel.groups,
    IdiomKernel.transposed,
    IdiomKernel.lanes,
    IdiomKernel.merged_arms,
    IdiomKernel.flagged,
    IdiomKernel.warps,
    IdiomKernel.vectors,
    IdiomKernel.carved,
    IdiomKernel.lookups,
    IdiomKernel.swizzle,
    IdiomKernel.interleaved,
    *[IdiomKernel.sorted_list] * 2,
    IdiomKernel.broadcast,
    *[IdiomKernel.far_counter] * 2,
    *[IdiomKernel.ring] * 3,
    *[IdiomKernel.far_indices] * 3,
    *[IdiomKernel.clamped] * 2,
    *[IdiomKernel.triangle] * 3,
    *[IdiomKernel.loading_arms] * 2,
    *[IdiomKernel.data_loops] * 5,
]
