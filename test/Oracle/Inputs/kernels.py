"""Random kernels in the language of dialect.h.

Each index is fitted to its array under a nominal launch, most often so that it
just reaches one end, and now and then so that it goes one further.
"""

import itertools
import random

from values import Int, Pointer, add, condition, constant, either, expression, loop

WIDTHS = {"u8": 1, "u16": 2, "u32": 4, "u64": 8, "v2": 8, "v4": 16}
# In dialect.h.
ROUTES = ["byValue", "byMethod", "byTuple", "byNesting", "byTable", "byRecursion"]
DYNAMIC_SLOT = 3


class Kernel:
    def __init__(self, rng, name):
        self.rng, self.name = rng, name
        self.numbers = itertools.count()
        self.helpers = []
        self.in_recursion = False
        # Loops and guards alone, which is where the prover does the most.
        self.regular = rng.random() < 0.5
        # What `return` takes here. A kernel must not drop what it has loaded.
        self.leaving = "void(out[TY * BX + TX] = sum)"
        self.sizes = [rng.choice([64, 100, 128, 256, 260, 512, 1024]) for _ in range(3)]
        x, y = rng.choice([1, 4, 8, 13, 16, 32]), rng.choice([1, 1, 2, 4])
        n, m, dynamic = (
            rng.randint(1, 24),
            rng.randint(1, 4),
            rng.choice([128, 400, 1024]),
        )
        self.launch = (x, y, n, m, dynamic, 2)
        # Apart from `rng`, so that a seed's kernels keep their shape.
        self.detours = random.Random(str(self.launch))
        self.guards = random.Random(str(self.sizes))
        self.builtins = [
            Int("TX", 0, x - 1),
            Int("((int)TX)", 0, x - 1),
            Int("TY", 0, y - 1),
            Int("(TY * BX + TX)", 0, x * y - 1),
            Int("BLOCK", 2, 2),
            Int("BX", x, x),
            Int("n", n, n),
            Int("m", m, m),
        ]
        self.arrays = [
            Pointer(f"VAR({name}, {slot}, {size})", 0, size, 16)
            for slot, size in enumerate(self.sizes)
        ] + [
            Pointer(f"VAR({name}, {DYNAMIC_SLOT}, dynamicBytes())", 0, dynamic, 16)
        ] * 2
        self.body = self.block(
            self.builtins,
            self.arrays,
            rng.randint(1, 3 if self.regular else 6),
            depth=0,
        )

    def text(self):
        name = self.name
        lines = [
            f"STATIC({name}, {slot}, {size});" for slot, size in enumerate(self.sizes)
        ]
        lines += [f"DYNAMIC({name}, {DYNAMIC_SLOT});", *self.helpers]
        lines += [
            f"KERNEL void {name}(u32 *out, char *global, int n, int m) {{",
            "  u32 sum = 1;",
        ]
        return "\n".join([*lines, *self.body, "  out[TY * BX + TX] = sum;", "}"])

    def fresh(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def slip(self):
        return int(self.rng.random() < 0.03)

    def element(self, p):
        """A type that `p` is aligned for, as a rule, and has room for."""
        most = min(p.align << self.slip(), max(1, p.before + p.after))
        return self.rng.choice(
            [t for t in [*WIDTHS, "u32", "u32"] if WIDTHS[t] <= most]
        )

    def carry(self, p, pointers):
        """Now and then sends a pointer through objects and calls, beside another."""
        if self.detours.random() > 0.12:
            return p.text
        route, other = self.detours.choice(ROUTES), self.detours.choice(pointers)
        # A stated limit, which would spread to all users of the struct's methods.
        if self.in_recursion and route in ("byMethod", "byTable", "byNesting"):
            return p.text
        return f"{route}({p.text}, {other.text})"

    def disguise(self, i, count):
        """Now and then, the guard `i < count` as part of a larger test."""
        rng = self.guards
        other, sign = rng.choice(self.builtins).text, rng.choice(["int", "u32"])
        first = f"(u32)BLOCK * {rng.choice([64, 0x3FFFFFF8, 0x7FFFFFFC])}u"
        at = f"({sign})({first} + (u32){i})"
        tests = [
            f"{at} >= ({sign})({first}) && {at} < ({sign})({first} + {count})",
            f"((u32){i} | (u32){other}) < {count}",
            f"((int){i} | (int){other} - 1) >= 0 && (int){i} < {count}",
            f"(int){i} >= 0 && MAX((int){i}, (int){other}) < {count}",
        ]
        return f"if ({rng.choice(tests)}) " if rng.random() < 0.3 else ""

    def index(self, ints, p, width, extra=0):
        """Returns a guard, which may be empty, and an index such that it and
        `extra` more elements lie within `p`."""
        rng = self.rng
        first, last = -(p.before // width), p.after // width - 1 - extra
        count = max(1, last - first + 1) + self.slip()
        i, guard = expression(rng, ints), ""
        if i.hi - i.lo >= count:
            mask = (1 << count.bit_length() - 1) - 1
            how = rng.randrange(5)
            if how < 2:
                guard = (
                    f"if ({i.text} {rng.choice([f'< {count}', f'<= {count - 1}'])}) "
                )
                guard = self.disguise(i.text, count) or guard
                i = Int(i.text, 0, count - 1)
            elif how == 2:
                i = Int(f"({i.text} & {mask})", 0, mask)
            else:
                i = Int(
                    f"({i.text} % {count})"
                    if how == 3
                    else f"MIN({i.text}, {count - 1})",
                    0,
                    count - 1,
                )
        shift = rng.choice([first - i.lo - self.slip(), last - i.hi + self.slip()])
        if first <= i.lo and i.hi <= last and rng.random() < 0.4:
            return guard, i
        if first < 0:
            i = i._replace(text=f"(int){i.text}")
        return guard, add(i, constant(shift))

    def access(self, ints, pointers):
        """One access, or several at constant distances."""
        rng, p = self.rng, self.rng.choice(pointers + pointers[-1:] * 3)
        kind = self.element(p)
        distances = rng.choice([[0], [0], [0], [0, 1], [2, 0, 1], [0, 3, 3]])
        guard, i = self.index(ints, p, WIDTHS[kind], max(distances))
        if "dynamicBytes" in p.text and rng.random() < 0.15:
            guard = (
                f"if ({i.text} + {max(distances)} < dynamicBytes() / {WIDTHS[kind]}) "
            )
        lines, base = [guard + "{"], self.carry(p, pointers)
        for distance in distances:
            at = f"{base}, {i.text} + {distance}"
            forms = [f"USE({kind}, {at});", f"STORE({kind}, {at}, sum++);"] * 3
            if kind == "u32":
                forms.append(f"sum += ATOMIC({at}, 5u);")
            lines.append("  " + rng.choice(forms))
            if len(distances) > 1 and rng.random() < 0.15:
                lines.append(f"  if ({condition(rng, ints)}) return {self.leaving};")
        return [*lines, "}"]

    def region(self, ints, pointers, size):
        p = self.rng.choice(pointers)
        guard, i = self.index(ints, p, 1, size - 1)
        return guard, f"AT(u8, {p.text}, {i.text})"

    def bulk(self, ints, pointers):
        rng = self.rng
        size = rng.choice(
            [constant(rng.choice([0, 3, 8, 16, 24])), rng.choice(self.builtins)]
        )
        guard, to = self.region(ints, pointers, size.hi)
        if rng.random() < 0.5:
            return [f"{guard}FILL({to}, {size.text});"]
        other, source = self.region(ints, pointers, size.hi)
        return [f"{guard}{other}COPY({to}, {source}, {size.text});"]

    def inline_ptx(self, ints, pointers):
        p = self.rng.choice([p for p in pointers if p.shared and p.align >= 4])
        guard, i = self.index(ints, p, 4, 1)
        test = guard[3:] or f"({condition(self.rng, ints)})"
        return [f"STORE_IF({test}, AT(u32, {p.text}, {i.text}), sum);"]

    def derive(self, ints, pointers):
        """Returns statements that define a new pointer, and the pointer."""
        rng, name = self.rng, self.fresh("p")
        p, q = rng.choice(pointers), rng.choice(pointers)
        i = expression(rng, ints, 1)
        kind = self.element(p)
        width = WIDTHS[kind]
        if i.hi * width > p.after - 16:
            i = constant(rng.randint(0, max(0, p.after - 16) // width))
        moved = Pointer(
            name,
            p.before + i.lo * width,
            p.after - i.hi * width,
            min(width, p.align),
            p.shared,
        )
        same, mixed = p._replace(text=name), either(p, q, name)
        test, k, a = condition(rng, ints), self.fresh(f"{self.name}_f"), p.text
        forms = [
            ([], f"AT({kind}, {a}, {i.text})", moved),
            ([], f"AT({kind}, {self.carry(p, pointers)}, {i.text})", moved),
            ([], f"AT(u8, AT(u8, {a}, -5000), 5000)", same),
            ([], f"({test}) ? {a} : {q.text}", mixed),
            ([], f"FROM_BITS({a}, BITS({a}) + {i.text} * {width})", moved),
            (
                [],
                f"FROM_BITS({a}, BITS({a}) + 15 & ~15ul)",
                same._replace(after=p.after - 16 + p.align, align=16),
            ),
            (
                [
                    f"DEVICE NOINLINE static Ptr {k}(Ptr p, long i) {{ return AT({kind}, p, i); }}"
                ],
                f"{k}({a}, {i.text})",
                moved,
            ),
            (
                [
                    f"DEVICE NOINLINE Ptr {k}(bool c, Ptr p, Ptr q) {{ return c ? p : q; }}"
                ],
                f"{k}({test}, {a}, {q.text})",
                mixed,
            ),
            (
                [],
                f"({test}) ? {a} : GLOBAL(global)",
                either(p, Pointer("", 512, 512, 16, False), name),
            ),
        ]
        if p.shared:
            forms.append(
                ([], f"FROM_WINDOW({a}, WINDOW({a}) + (u32){i.text} * {width})", moved)
            )
        if p.shared and p.after > 128:
            swizzled = same._replace(before=0, after=p.after - 64)
            forms.append(
                (
                    [],
                    f"FROM_WINDOW({a}, WINDOW({a}) ^ (u32){i.text} % 4 << 4)",
                    swizzled,
                )
            )
        helper, value, result = rng.choice(forms)
        self.helpers += helper
        return [f"Ptr {name} = {value};"], result

    def repeat(self, ints, pointers, depth):
        rng = self.rng
        head, i = loop(rng, ints, self.fresh("i"))
        before, after = [], []
        p, q = rng.choice(pointers), rng.choice(pointers)
        a, b = self.fresh("p"), self.fresh("p")
        style = rng.randrange(6)
        if style == 0:
            before = [f"Ptr {a} = {p.text}, {b} = {q.text};"]
            after = [f"  Ptr old = {a}; {a} = {b}; {b} = old;"]
            pointers = [*pointers, either(p, q, a), either(p, q, b)]
        elif style == 1 and p.after > 4 * (i.hi - i.lo) + 16:
            before = [f"Ptr {a} = {p.text};"]
            after = [f"  {a} = AT(u32, {a}, 1);"]
            pointers = [
                *pointers,
                p._replace(
                    text=a, after=p.after - 4 * (i.hi - i.lo), align=min(4, p.align)
                ),
            ]
        ints = [*ints, i]
        body = self.block(ints, pointers, rng.randint(1, 3), depth + 1)
        if rng.random() < 0.3:
            leave = rng.choice(["break", "continue", f"return {self.leaving}"])
            (body if rng.random() < 0.5 else after).insert(
                0, f"  if ({condition(rng, ints)}) {leave};"
            )
        return [*before, head + " { TICK();", *body, *after, "}"]

    def call(self, ints, pointers, depth):
        """A helper, perhaps recursive, that is called with each of two arrays."""
        rng, name = self.rng, self.fresh(f"{self.name}_f")
        p, q, i = rng.choice(pointers), rng.choice(pointers), expression(rng, ints, 1)
        again = rng.choice([0, 0, 2])
        outer, self.leaving = self.leaving, "sum"
        was_in_recursion = self.in_recursion
        self.in_recursion |= bool(again)
        body = self.block(
            [*self.builtins, Int("i", i.lo, i.hi + again)],
            [*self.arrays, either(p, q, "p")],
            rng.randint(1, 2),
            depth + 1,
        )
        self.leaving, self.in_recursion = outer, was_in_recursion
        if again:
            body.insert(0, "  RECURS();")
            body.append(
                f"  if (left) sum = {name}(q, p, i + 1, left - 1, sum, global, n, m);"
            )
        kind = rng.choice(["NOINLINE static", "NOINLINE static", "NOINLINE", "inline"])
        self.helpers += [
            f"DEVICE {kind} u32 {name}(Ptr p, Ptr q, int i, int left, u32 sum, char *global, int n, int m) {{",
            *body,
            "  return sum;",
            "}",
        ]
        return [
            f"sum = {name}({a.text}, {b.text}, {i.text}, {again}, sum, global, n, m);"
            for a, b in [(p, q), (q, p)][: rng.randint(1, 2)]
        ]

    def capture(self, ints, pointers, depth):
        outer, self.leaving = self.leaving, ""
        body = self.block(ints, pointers, 1, depth + 1)
        self.leaving = outer
        return [f"[{self.rng.choice(['&', '=, &sum'])}] {{", *body, "}();"]

    def block(self, ints, pointers, count, depth):
        rng, lines = self.rng, []
        for left in range(count, 0, -1):
            simple = ["access"] * 8 + ["bulk", "bulk", "ptx"]
            if left > 1:
                simple += ["pointer"] * 7 + ["value", "value", "loaded", "barrier"]
            nested = ["loop"] * 7 + ["if"] * 3 + ["call", "call", "lambda"]
            if self.regular:
                simple = ["access"] * 5 + ["value"] * (left > 1)
                nested = ["loop"] * 8 + ["if"] * 2
            kind = rng.choice(
                simple + nested * (depth < 3 and rng.random() < 1 / (1 + depth))
            )
            if kind == "access":
                lines += self.access(ints, pointers)
            elif kind == "bulk":
                lines += self.bulk(ints, pointers)
            elif kind == "ptx":
                lines += self.inline_ptx(ints, pointers)
            elif kind == "pointer":
                text, p = self.derive(ints, pointers)
                lines, pointers = lines + text, [*pointers, p]
            elif kind == "value":
                name, i = self.fresh("w"), expression(rng, ints)
                lines.append(f"{rng.choice(['int', 'u32', 'long'])} {name} = {i.text};")
                ints = [*ints, i._replace(text=name)]
            elif kind == "loaded":
                name, p = self.fresh("w"), rng.choice(self.arrays)
                lines.append(
                    f"u32 {name} = LOAD(u8, {p.text}, TX % 64); sum += {name};"
                )
                ints = [*ints, Int(name, 0, 255)]
            elif kind == "barrier":
                lines += [] if depth else ["BARRIER();"]
            elif kind == "loop":
                lines += self.repeat(ints, pointers, depth)
            elif kind == "if":
                lines += [
                    f"if ({condition(rng, ints)}) {{",
                    *self.block(ints, pointers, 2, depth + 1),
                ]
                lines += [
                    "} else {",
                    *self.block(ints, pointers, rng.randint(0, 1), depth + 1),
                    "}",
                ]
            elif kind == "call":
                lines += self.call(ints, pointers, depth)
            else:
                lines += self.capture(ints, pointers, depth)
        return ["  " + line for line in lines]


def program(kernels):
    """One source file, for the device and for the oracle."""
    launches = ", ".join(f"{{{', '.join(map(str, k.launch))}}}" for k in kernels)
    sizes = ", ".join(str(size) for k in kernels for size in k.sizes)
    return "\n".join(
        [
            '#include "dialect.h"',
            *(kernel.text() for kernel in kernels),
            "#ifndef __CUDA__",
            f'extern "C" const Launch launches[] = {{{launches}}};',
            f'extern "C" const u32 sizes[] = {{{sizes}}};',
            "#endif\n",
        ]
    )
