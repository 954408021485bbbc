"""Holds what `ptxas -v` says of a checked build to what it says of the stock one.

usage: resources.py STOCK-LOG CHECKED-LOG

Each kernel must fit as many warps, and may spill only a little more. Each
recursive function must fit three quarters as many frames. No wgmma may be
serialised. Prints the number of functions that it compared.
"""

import re
import sys
from pathlib import Path

# What a thread that is about to report may have to put aside.
SPILL_ALLOWANCE = 16


def read(path):
    log = Path(path).read_text()
    found = {}
    for name, frame, spilled, rest in re.findall(
        r"properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes spill.*\n(?=(.*))",
        log,
    ):
        registers = re.search(r"Used (\d+) registers", rest)
        found.setdefault(name.split("_$_")[0], []).append(
            (int(frame), int(spilled), registers and int(registers[1]))
        )
    return found, "serialized" in log


def warps(registers):
    return min(16, 512 // (-(-registers // 8) * 8))


(stock, was_serial), (checked, is_serial) = map(read, sys.argv[1:])
assert not was_serial, "the stock build is serialised already"
assert not is_serial, "wgmma is serialised"
for name, [(frame, spilled, registers), *_] in stock.items():
    for our_frame, our_spilled, ours in checked[name]:
        if registers:
            assert warps(ours) >= warps(registers), (name, registers, ours)
            assert our_spilled <= spilled + SPILL_ALLOWANCE, (name, our_spilled)
        else:
            assert 3 * our_frame <= 4 * frame, (name, frame, our_frame)
print(len(stock), "compared")
