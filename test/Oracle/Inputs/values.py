"""Random integer expressions, each with its range under the nominal launch."""

from typing import NamedTuple


class Int(NamedTuple):
    text: str
    lo: int
    hi: int


class Pointer(NamedTuple):
    """From `before` bytes before it to `after` bytes after it is in bounds."""

    text: str
    before: int
    after: int
    align: int
    shared: bool = True


def constant(n):
    return Int(f"({n})" if n < 0 else str(n), n, n)


def add(a, b):
    return Int(f"({a.text} + {b.text})", a.lo + b.lo, a.hi + b.hi)


def subtract(a, b):
    return Int(f"({a.text} - {b.text})", a.lo - b.hi, a.hi - b.lo)


def multiply(a, b):
    corners = [x * y for x in (a.lo, a.hi) for y in (b.lo, b.hi)]
    return Int(f"({a.text} * {b.text})", min(corners), max(corners))


def either(a, b, text):
    """A pointer that is one of two."""
    return Pointer(text, *map(min, a[1:], b[1:]))


def condition(rng, ints):
    a, b = rng.choice(ints), rng.choice(ints)
    return rng.choice(
        [
            f"{a.text} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {rng.randint(a.lo, a.hi)}",
            f"{a.text} < {b.text}",
            f"{a.text} & {rng.choice([1, 2, 4])}",
        ]
    )


def expression(rng, ints, depth=2):
    """Never negative under the nominal launch, so any C type suits it."""
    # The newest values, such as loop counters, are the most interesting.
    if not depth or rng.random() < 0.3:
        return rng.choice(ints + ints[-2:] * 3)
    a, b = expression(rng, ints, depth - 1), expression(rng, ints, depth - 1)
    k = rng.choice([2, 3, 4, 8, 16])
    shift = rng.randint(1, 3)
    bits = (1 << max(a.hi, b.hi).bit_length()) - 1
    cast = rng.choice(["int", "u32", "u32", "long", "u64", "u16", "u8"])
    forms = [
        add(a, b),
        add(a, b),
        add(a, constant(k)),
        add(multiply(a, constant(k)), b),
        multiply(a, constant(k)),
        multiply(a, b),
        subtract(constant(a.hi), a),
        subtract(add(a, constant(max(0, b.hi - a.lo))), b),
        Int(f"({a.text} / {k})", a.lo // k, a.hi // k),
        Int(f"({a.text} % {k})", 0, min(a.hi, k - 1)),
        Int(f"({a.text} & {k - 1})", 0, min(a.hi, k - 1)),
        Int(f"({a.text} >> {shift})", a.lo >> shift, a.hi >> shift),
        Int(f"((u32){a.text} << {shift})", a.lo << shift, a.hi << shift),
        Int(f"({a.text} ^ {b.text})", 0, bits),
        Int(f"({a.text} | {b.text})", 0, bits),
        Int(f"((u32){a.text} % BX)", 0, a.hi),
        Int(f"MIN({a.text}, {b.text})", min(a.lo, b.lo), min(a.hi, b.hi)),
        Int(
            f"(({condition(rng, ints)}) ? {a.text} : {b.text})",
            min(a.lo, b.lo),
            max(a.hi, b.hi),
        ),
        Int(f"(({cast}){a.text})", a.lo if a.hi < 256 else 0, a.hi),
    ]
    return rng.choice([form for form in forms if form.hi < 1 << 20])


def loop(rng, ints, i):
    """Returns the text that opens a loop over `i`, and the range of `i`."""
    kind = rng.choice(["int", "int", "u32", "u32", "long", "u64", "u16"])
    start = rng.choice(
        [constant(0), constant(0), constant(1), ints[0], expression(rng, ints, 1)]
    )
    end = rng.choice(
        [constant(rng.choice([2, 3, 4, 8, 16, 33])), rng.choice(ints), rng.choice(ints)]
    )
    step = rng.choice(["1", "1", "1", "2", "3", "BX", "BX * BY", "m"])
    a, b = start.text, end.text
    up = (start.lo, max(start.lo, end.hi - 1))
    head, (lo, hi) = rng.choice(
        [
            (f"{kind} {i} = {a}; {i} < {b}; {i} += {step}", up),
            (f"{kind} {i} = {a}; {i} < {b}; {i} += {step}", up),
            (f"{kind} {i} = {a}; {i} < {b}; ++{i}", up),
            (
                f"{kind} {i} = {a}; {i} <= {b}; {i} += {step}",
                (start.lo, max(start.lo, end.hi)),
            ),
            (f"{kind} {i} = 0; {i} != {b}; ++{i}", (0, max(0, end.hi - 1))),
            (f"{kind} {i} = 0; {i} != {b} * 2; {i} += 2", (0, max(0, 2 * end.hi - 2))),
            (f"int {i} = {b}; {i} >= 0; {i} -= {step}", (0, end.hi)),
            (f"{kind} {i} = {b}; {i}-- > 0;", (0, max(0, end.hi - 1))),
            (f"{kind} {i} = {b} / 2; {i} > 0; {i} >>= 1", (1, max(1, end.hi // 2))),
            (
                f"{kind} {i} = 1; {i} < {b}; {i} *= 2",
                (1, 1 << max(0, (end.hi - 1).bit_length() - 1)),
            ),
            (
                f"{kind} {i} = {a}, first = 1; first || {i} < {b}; first = 0, ++{i}",
                (start.lo, max(start.hi, end.hi - 1)),
            ),
        ]
    )
    return f"for ({head})", Int(i, lo, hi)
