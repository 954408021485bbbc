"""Writes seeded kernels whose threads may or may not keep to their own bytes, or checks what the plugin said of them."""

import itertools
import random
import re
import sys

TYPES = {"char": 1, "short": 2, "int": 4}


def access(rng, width, row):
    """A store at fixed + per_thread * threadIdx.x + terms, in elements. It is mostly of the kernel's column."""
    name = rng.choice([name for name, size in TYPES.items() if width % size == 0])
    slot = width // TYPES[name]

    def nearly(value):
        return value + rng.choice([0] * 12 + [-1, 1])

    def rows():
        return (
            ("block", nearly(slot))
            if row is None
            else ("fixed", nearly(slot * row * rng.choice([1, 1, 2, 3])))
        )

    terms = [(*rows(), rng.choice([1, 3]))]
    if rng.random() < 0.5:
        terms.append(("fixed", 1, (1 << rng.randrange(slot.bit_length() + 1)) - 1))
    fixed = rng.choice(
        [0, rng.randrange(slot + 1), rng.randrange(slot + 1), slot * (row or 0)]
    )
    return name, fixed, nearly(slot), terms, rows() if rng.random() < 0.3 else None


def kernel(seed):
    rng = random.Random(seed)
    width, row = rng.choice([1, 2, 3, 3, 4, 8, 12]), rng.choice([None, 16, 32, 48, 64])
    return [access(rng, width, row) for _ in range(rng.randint(1, 3))]


def source(seed):
    def scaled(by, scale):
        return f"{scale} * threads" if by == "block" else f"{scale}"

    lines = [f'extern "C" __global__ void k{seed}(const int *data) {{']
    for number, (name, fixed, per_thread, terms, step) in enumerate(kernel(seed)):
        index = f"{fixed} + {per_thread} * t" + "".join(
            f" + {scaled(by, scale)} * (data[{4 * number + n}] & {mask})"
            for n, (by, scale, mask) in enumerate(terms)
        )
        start = (
            f"for (int i = {index}; i < data[20]; i += {scaled(*step)})"
            if step
            else f"if (int i = {index}; true)"
        )
        lines.append(f"  {start} (({name} *)bytes)[i] = t;")
    return "\n".join([*lines, "  __syncthreads();", "  result = bytes[t];", "}"])


def threads_meet(seed, threads):
    owners = {}
    for name, fixed, per_thread, terms, step in kernel(seed):
        choices = [
            [scale * (threads if by == "block" else 1) * n for n in range(mask + 1)]
            for by, scale, mask in terms + ([(*step, 3)] if step else [])
        ]
        size = TYPES[name]
        for offset in {sum(each) for each in itertools.product(*choices)}:
            for thread, byte in itertools.product(range(threads), range(size)):
                if (
                    owners.setdefault(
                        (fixed + per_thread * thread + offset) * size + byte, thread
                    )
                    != thread
                ):
                    return True
    return False


seeds = range(int(sys.argv[2]))
if sys.argv[1] == "write":
    print(
        "#define t __nvvm_read_ptx_sreg_tid_x()\n#define threads __nvvm_read_ptx_sreg_ntid_x()"
    )
    print(
        "extern __shared__ __attribute__((aligned(16))) char bytes[];\n__device__ int result;"
    )
    print("\n".join(map(source, seeds)))
else:
    proved = {
        int(seed): int(most)
        for seed, most in re.findall(
            r"^k(\d+): threads keep apart up to (\d+)", sys.stdin.read(), re.MULTILINE
        )
    }
    for seed, most in proved.items():
        for threads in {32, min(most, 200)}:
            if threads_meet(seed, threads):
                sys.exit(f"{threads} threads meet in\n{source(seed)}")
    print(f"{len(proved)} of {len(seeds)} kernels proved, all rightly")
