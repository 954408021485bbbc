"""Draws each checker's slowdown on each workload, as SVG."""

from html import escape
from math import log10

from variants import VARIANTS, Results, mean_ratio, ratio

COLOURS = {
    "smemguard": "#0072b2",
    "local-bounds": "#e69f00",
    "nvcc-memcheck": "#009e73",
    "memcheck": "#999999",
}
TICKS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]
WIDTH, LEFT, TOP, ROW = 800, 190, 70, 20


def position(slowdown: float) -> float:
    return LEFT + 180 * log10(min(max(slowdown, 0.8), 1500))


def text(
    x: float, y: float, words: str, anchor: str = "start", fill: str = "#222"
) -> str:
    place = f'x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}"'
    return f'<text {place} fill="{fill}">{escape(words)}</text>'


def dot(x: float, y: float, variant: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y}" r="4.5" fill="{COLOURS[variant]}"/>'


def draw(results: Results, card: str) -> str:
    rows = {
        name: {variant: ratio(figures, variant, "ms") for variant in COLOURS}
        for name, figures in results.items()
    }
    rows["geomean"] = {
        variant: mean_ratio(results, variant, "ms") for variant in COLOURS
    }
    bottom = TOP + ROW * len(rows)
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    parts.append(text(10, 16, f"Kernel time over the stock Clang build, on {card}"))
    measured = [variant for variant in COLOURS if rows["geomean"][variant]]
    for index, variant in enumerate(measured):
        x = 15 + 190 * index
        parts += [dot(x, 42, variant), text(x + 10, 42, VARIANTS[variant].title)]
    for tick in TICKS:
        at = position(tick)
        parts.append(f'<path d="M{at:.1f} {TOP - 10}V{bottom - 10}" stroke="#ddd"/>')
        parts.append(text(at, bottom, f"{tick}\N{MULTIPLICATION SIGN}", "middle"))
    for index, (name, slowdowns) in enumerate(rows.items()):
        y = TOP + ROW * index
        parts.append(text(10, y, name))
        if ours := slowdowns["smemguard"]:
            parts.append(text(LEFT - 28, y, f"{ours:.2f}", "end", COLOURS["smemguard"]))
        for variant in reversed(measured):
            if slowdown := slowdowns[variant]:
                parts.append(dot(position(slowdown), y, variant))
    size = f'width="{WIDTH}" height="{bottom + 20}"'
    style = 'font-family="sans-serif" font-size="12"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *parts, "</svg>\n"]
    )
