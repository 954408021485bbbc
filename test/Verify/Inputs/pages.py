"""Usage: pages.py DIRECTORY SCRATCH PLUGIN COMPILER..."""

import re
import subprocess
import sys
from pathlib import Path

directory, scratch, plugin, *compiler = sys.argv[1:]
opt = ["opt", f"-load-pass-plugin={plugin}", "-passes=smemguard", "-disable-output"]
# These have no example that fails to compile on its own.
OTHERS = {"extern-layout", "part", "sized-extern-rdc", "subobject"}

pages = [p for p in sorted(Path(directory).glob("*.md")) if p.stem not in OTHERS]
assert pages
for page in pages:
    language, code = re.search(
        r"(?s)```(cuda|llvm)\n(.*?)```", page.read_text()
    ).groups()
    if language == "cuda":
        example, command = Path(f"{scratch}.cu"), compiler
    else:
        example, command = Path(f"{scratch}.ll"), [*opt, "-mtriple=nvptx64-nvidia-cuda"]
    example.write_text(code)
    said = subprocess.run(
        [*command, example], capture_output=True, text=True, check=False
    ).stderr
    assert re.findall(r"\[smemguard-(.*)\]", said) == [page.stem], f"{page}\n{said}"
