"""Usage: samples.py DIRECTORY COMPILER..."""

import re
import subprocess
import sys
from pathlib import Path

RUN_TIME_ONLY = {
    # Their launches are not written with <<<>>>.
    "cluster-attribute-dropped-at-launch",
    "graph-node-without-shared-bytes",
    "opt-in-lowered-by-smaller-plan",
    # These need the toolkit's headers.
    "barrier-object-in-shared-memory",
    "hardware-warp-id-as-index",
    "harmless-collisions",
    "parts-aliased-on-purpose",
    "swizzled-tile-off-its-period",
    "syncwarp-then-one-lane-arrives",
    "tma-box-taller-than-slot",
    "tma-target-member-misaligned",
    "wgmma-wider-than-its-tile",
}


def messages(*arguments):
    command = [*sys.argv[2:], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


samples = sorted(Path(sys.argv[1]).glob("*.cu"))
assert samples
for sample in samples:
    source = sample.read_text()
    kind = re.search(r"kind: (\w+)", source)[1]
    if sample.stem in RUN_TIME_ONLY or kind in ("race", "barrier", "uninit", "carve"):
        continue
    said = messages(sample, "-DFIXED")
    assert not said, said
    if kind == "accept":
        continue
    marked = {
        number
        for number, line in enumerate(source.splitlines(), 1)
        if re.search("// (FAULT|CAUSE)", line)
    }
    said = messages(sample)
    named = re.findall(r":(\d+):\d+: (?:warning|error):", said)
    assert len(named) == 1 and int(named[0]) in marked, f"{sample}\n{said}"
    assert "[smemguard-" in said and "note:" in said, said
