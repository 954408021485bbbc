"""Names each link in the manual that leads to no file or heading."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
for page in [root / "README.md", *sorted(root.glob("docs/**/*.md"))]:
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists():
            print(f"{page}: no file {path}")
        elif anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            slugs = [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ]
            if anchor not in slugs:
                print(f"{page}: no heading {path}#{anchor}")
