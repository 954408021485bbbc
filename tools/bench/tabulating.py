"""Prints the results as a Markdown table."""

from variants import VARIANTS, Figures, Results, mean_ratio, ratio

# A heading, and the variant and figure whose ratio to stock stands under it.
RATIOS = [(name, name, "ms") for name in VARIANTS if name != "stock"]
RATIOS += [("compile time", "smemguard", "compile_seconds")]
RATIOS += [("compile memory", "smemguard", "compile_kb")]


def show(value: float | None) -> str:
    return "" if value is None else f"{value:.{3 if value < 10 else 0}f}"


def row_of(figures: Figures) -> dict[str, str]:
    stock, ours = figures["stock"], figures.get("smemguard", {})
    row = {"stock ms": show(stock.get("ms"))}
    row |= {heading: show(ratio(figures, *figure)) for heading, *figure in RATIOS}
    for name in "registers", "spilled_bytes":
        both = [f"{build[name]:.0f}" for build in (stock, ours) if name in build]
        row[name.replace("_", " ")] = " > ".join(both)
    total = sum(ours.get(verdict, 0) for verdict in ("proved", "checked", "unchecked"))
    row["proved"] = f"{ours['proved'] / total:.0%} of {total}" if total else ""
    row["unchecked"] = str(ours.get("unchecked", ""))
    verdicts = [build["caught"] for build in figures.values() if "caught" in build]
    row["injected bugs"] = (
        "" if not verdicts else "caught" if all(verdicts) else "MISSED"
    )
    return row


def table(results: Results) -> str:
    rows = [{"workload": name} | row_of(figures) for name, figures in results.items()]
    if not rows:
        return ""
    means = {heading: show(mean_ratio(results, *figure)) for heading, *figure in RATIOS}
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    rows.append({"workload": "geomean"} | means)
    cells = [headings] + [
        [row.get(heading, "") for heading in headings] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(
        f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells
    )
