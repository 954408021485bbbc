"""Copies bitcode, with its producer changed from LLVM 22 to LLVM 23."""

import string
import sys

CHAR6 = string.ascii_lowercase + string.ascii_uppercase + string.digits + "._"


def encode(text):
    return "".join(f"{CHAR6.index(c):06b}"[::-1] for c in text)


bits = "".join(f"{byte:08b}"[::-1] for byte in sys.stdin.buffer.read())
bits = bits.replace(encode("LLVM22"), encode("LLVM23"), 1)
sys.stdout.buffer.write(
    bytes(int(bits[i : i + 8][::-1], 2) for i in range(0, len(bits), 8))
)
