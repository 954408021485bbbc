"""The ways a workload is built and run, and what is measured of each."""

from statistics import geometric_mean
from typing import NamedTuple


class Variant(NamedTuple):
    title: str
    program: str  # The variant whose build it runs.
    tool: str = ""  # The arguments of the compute-sanitizer that it runs under.
    options: str = ""  # For SMEMGUARD_OPTIONS.


MEMCHECK = "--tool=memcheck --error-exitcode=1"
# These two also report correct code, so their reports fail nothing.
RACECHECK = "--tool=racecheck --print-limit=1"
INITCHECK = "--tool=initcheck --initcheck-address-space=shared --print-limit=1"

VARIANTS = {
    "stock": Variant("stock Clang", "stock"),
    "smemguard": Variant("SmemGuard", "smemguard"),
    "driver-api": Variant("SmemGuard, driver API", "driver-api"),
    "races": Variant("SmemGuard, races", "races"),
    "sampled": Variant("SmemGuard, sample=64", "races", options="sample=64"),
    "uninit": Variant("SmemGuard, uninit", "uninit"),
    "nvcc": Variant("nvcc, unchecked", "nvcc"),
    "local-bounds": Variant("Clang local-bounds", "local-bounds"),
    "nvcc-memcheck": Variant("nvcc -fdevice-sanitize", "nvcc-memcheck", MEMCHECK),
    "memcheck": Variant("compute-sanitizer", "stock", MEMCHECK),
    "racecheck": Variant("racecheck", "stock", RACECHECK),
    "initcheck": Variant("initcheck", "stock", INITCHECK),
}
# These are too slow for the full grids.
SMALL_ONLY = {"racecheck", "initcheck"}


class Bug(NamedTuple):
    program: str  # The build that has it; without that, the variant's own.
    argument: str
    name: str
    check: str


RACE = Bug("racy", "", "race", "race")
# By the variant that must report it.
BUGS = {
    "smemguard": Bug("injected", "--inject", "overrun", "out-of-bounds"),
    "races": RACE,
    "sampled": RACE,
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
    """A ratio below 1 is no merit of a checker's, so it counts as 1."""
    least = 0 if variant == "nvcc" else 1
    found = (ratio(figures, variant, name) for figures in results.values())
    ratios = [max(r, least) for r in found if r]
    return geometric_mean(ratios) if ratios else None
