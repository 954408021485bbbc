"""The ways a workload is built and run, and what is measured of each."""

from statistics import geometric_mean
from typing import NamedTuple


class Variant(NamedTuple):
    title: str
    program: str  # The variant whose build it runs.
    tool: str = ""  # The tool of compute-sanitizer that it runs under.
    options: str = ""  # For SMEMGUARD_OPTIONS.


VARIANTS = {
    "stock": Variant("stock Clang", "stock"),
    "smemguard": Variant("SmemGuard", "smemguard"),
    "driver-api": Variant("SmemGuard, driver API", "driver-api"),
    "races": Variant("SmemGuard, races", "races"),
    "sampled": Variant("SmemGuard, sample=64", "races", options="sample=64"),
    "uninit": Variant("SmemGuard, uninit", "uninit"),
    "nvcc": Variant("nvcc, unchecked", "nvcc"),
    "local-bounds": Variant("Clang local-bounds", "local-bounds"),
    "nvcc-memcheck": Variant("nvcc -fdevice-sanitize", "nvcc-memcheck", "memcheck"),
    "memcheck": Variant("compute-sanitizer", "stock", "memcheck"),
}

# By variant, then by name: ms, registers, spilled_bytes, compile_seconds,
# compile_kb, proved, checked, unchecked and caught.
Figures = dict[str, dict[str, float]]
# By workload.
Results = dict[str, Figures]


def ratio(figures: Figures, variant: str, name: str) -> float | None:
    """A figure over the stock build's, if both were measured."""
    value, stock = (figures.get(v, {}).get(name) for v in (variant, "stock"))
    return value / stock if value and stock else None


def mean_ratio(results: Results, variant: str, name: str) -> float | None:
    ratios = [r for f in results.values() if (r := ratio(f, variant, name))]
    return geometric_mean(ratios) if ratios else None
