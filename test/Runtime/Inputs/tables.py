"""Turns checked IR on stdin into what Program.cpp loads: the number of checks,
where each one's group is, and then the unit's tables."""

import re
import struct
import sys

ir = sys.stdin.buffer.read().decode("latin-1")
table = re.search(r"^@__smemguard_tables = .*? x i64\] \[(.*?)\]", ir, re.MULTILINE)[1]
words = [int(word) for word in re.findall(r"i64 (-?\d+)", table)]
calls = re.findall(r"call .*@__smemguard_report.*@__smemguard_tables, i64 (\d+)", ir)
numbers = [len(calls), *map(int, calls), *words]
sys.stdout.buffer.write(struct.pack(f"<{len(numbers)}q", *numbers))
