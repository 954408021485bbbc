"""Random kernels that carve dynamic memory, in the language of dialect.h.

The oracle is told each part's extent, and the plugin has to find it.
"""

from kernels import DYNAMIC_SLOT

TYPES = {"u16": 2, "u32": 4, "u64": 8}


class CarvedKernel:
    def __init__(self, rng, name):
        self.rng, self.name = rng, name
        self.sizes = [0, 0, 0]
        self.launch = (32, 1, rng.randint(33, 40), rng.randint(33, 40), 2048, 0)
        types = sorted(rng.choices(list(TYPES), k=rng.randint(2, 4)), reverse=True)
        self.style = rng.choice(["chain", "offsets", "arena", "stated", "struct"])
        lengths = ["40", "33"] if self.style == "struct" else ["n", "m", "BX", "36"]
        self.parts = [(f"p{i}", t, rng.choice(lengths)) for i, t in enumerate(types)]

    def carve(self):
        """Declares each part. The last has no end but the variable's."""
        pool = f"VAR({self.name}, {DYNAMIC_SLOT}, dynamicBytes())"
        members = " ".join(f"{t} {p}[{length}];" for p, t, length in self.parts)
        yield {
            "arena": f"Arena arena{{{pool}}};",
            "struct": f"struct Layout {{ {members} u64 last[1]; }};",
        }.get(self.style, "")
        start, offset = pool, "0"
        for name, kind, length in self.parts:
            size = f"long({length}) * {TYPES[kind]}"
            if self.style == "struct":
                yield f"Ptr {name} = MEMBER(Layout, {pool}, {name});"
            elif self.style == "stated":
                yield f"Ptr {name} = STATED(AT(u8, {pool}, {offset}), {size});"
            else:
                place = {
                    "chain": start,
                    "offsets": f"AT(u8, {pool}, {offset})",
                    "arena": f"arena.take({size})",
                }[self.style]
                is_last = name == self.parts[-1][0]
                yield f"Ptr {name} = PART({place}, {0 if is_last else size});"
            start, offset = f"AT({kind}, {name}, {length})", f"{offset} + {size}"

    def visit(self, length, may_skip_first):
        """A head for a statement, and its index. Some go one element too far."""
        slip = self.rng.choice(["", "", "", " + 1"])
        shift = slip if may_skip_first else ""
        return self.rng.choice(
            [
                ("", f"TX{shift}"),
                (f"if ((int)TX < {length})", f"TX{shift}"),
                (f"for (int i = TX; i < {length}{slip}; i += BX)", "i"),
                (f"for (int i = TX; i < {length}; i += BX)", f"i{shift}"),
            ]
        )

    def text(self):
        lines = [
            f"DYNAMIC({self.name}, {DYNAMIC_SLOT});",
            f"KERNEL void {self.name}(u32 *out, char *global, int n, int m) {{",
            "u32 sum = 1;",
            "if (n < 1 || m < 1 || n > 999 || m > 999) return;",
            *self.carve(),
        ]
        heads = {}
        for action in "STORE({}, {}, {}, TX * 7 + 1);", "USE({}, {}, {});":
            for name, kind, length in self.parts:
                head, index = self.visit(length, action.startswith("USE"))
                # Written by some threads and read by all, it would pass for a halo.
                if heads.setdefault(name, head).startswith("if") and not head:
                    head = heads[name]
                lines.append(f"{head} {action.format(kind, name, index)}")
            lines.append("BARRIER();")
        return "\n".join([*lines, "out[TY * BX + TX] = sum;", "}"])
