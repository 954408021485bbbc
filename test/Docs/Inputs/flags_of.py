"""Prints each spelling of each flag in opt's help text."""

import sys

for line in sys.stdin:
    word = (line.split() or [""])[0]
    if word.startswith("-"):
        flag = word[1:].removesuffix("=<value>")
        if flag.startswith("-smemguard") and not word.endswith("=<value>"):
            print(flag)
    elif word.startswith("=") and flag.startswith("-smemguard") and word != "=<empty>":
        print(flag + word)
