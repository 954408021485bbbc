"""Prints a shell script that does what a page of the manual shows."""

import re
import shlex
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text(encoding="utf-8")
blocks = r"^(?:<!-- (.*) -->\n)?```(\w*)\n((?:.*\n)*?)```$"
print("set -exo pipefail")
for comment, language, text in re.findall(blocks, page, re.MULTILINE):
    if comment.startswith("saved as "):
        print(f"printf %s {shlex.quote(text)} > {comment.split()[-1]}")
    elif language == "sh" and not comment:
        # `set -e` does not stop at a negated command.
        print(re.sub(r"^! ", "not ", text, flags=re.MULTILINE))
    elif language == "console":
        command, shown = text.removeprefix("$ ").split("\n", 1)
        print(f"{command} | diff <(printf %s {shlex.quote(shown)}) -")
