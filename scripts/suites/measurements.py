"""Google Benchmark's entries as measurements, and their ratios to the peers."""

from __future__ import annotations

import math
import re
import statistics
from dataclasses import dataclass, field
from urllib.parse import quote

from .files import Json

OURS = "longstride"
BEST_PEER = "best_peer"
OWN_TIME = "own_time"
WRONG = "failed: the result is wrong"
TITLES = {
    OURS: "Longstride",
    BEST_PEER: "the best peer",
    OWN_TIME: "one solve of ours",
    "contiguous": "contiguous copy",
    "cub": "CUB",
    "cublas": "cuBLAS",
    "cusparse": "cuSPARSE",
    "cusparse_formats": "cuSPARSE's other formats",
    "graphblas": "GraphBLAS",
    "kokkos": "Kokkos",
    "kokkos_kernels": "Kokkos Kernels",
    "lapack": "LAPACK",
    "one_type": "Longstride in C's type",
    "openblas": "OpenBLAS",
    "plain_loop": "plain parallel loop",
    "regular_matrix": "a regular matrix",
    "serial_loop": "serial loop",
}
UNITS = {
    "bytes": ("GB/s", 1e9),
    "flops": ("GFLOP/s", 1e9),
    "entries": ("M entries/s", 1e6),
    "calls": ("k calls/s", 1e3),
}


def name_of(full_name: str) -> str:
    """kernel/input/operation/contender, without what Google Benchmark appends."""
    return "/".join(full_name.split("/")[:4])


def escaped(name: str) -> str:
    """A user's text as one part of a benchmark's name, on one line and in UTF-8."""
    return re.sub(
        r"[/\x00-\x1f\x7f-\x9f\u2028\u2029\udc80-\udcff]|%(?=[0-9A-F]{2})",
        lambda found: quote(found[0], safe="", errors="surrogateescape"),
        name,
    )


def shown(name: str) -> str:
    """Undoes escaped(), except for characters that cannot be shown."""
    return name.replace("%2F", "/").replace("%25", "%")


def title_of(contender: str) -> str:
    return TITLES.get(contender, contender)


@dataclass
class Measurement:
    counters: Json
    milliseconds: list[float] = field(default_factory=list)
    error: str = ""
    setting: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.milliseconds)

    @property
    def noise(self) -> float:
        """The median deviation from the median, as a share of it."""
        return statistics.median(abs(time / self.median - 1) for time in self.milliseconds)

    def rate(self) -> tuple[float, str]:
        counter = next(key for key in UNITS if key in self.counters)
        unit, scale = UNITS[counter]
        return self.counters[counter] / scale / (self.median / 1e3), unit


def measurements_of(entries: list[Json]) -> dict[str, Measurement]:
    found: dict[str, Measurement] = {}
    for entry in entries:
        measurement = found.setdefault(name_of(entry["name"]), Measurement(entry))
        if entry.get("error_occurred"):
            measurement.error = " ".join(entry["error_message"].split())
        else:
            measurement.milliseconds.append(entry["real_time"])
    return found


@dataclass
class Comparison:
    """All contenders at one job. Of a peer's settings, such as cusparse:ALG2, the best stands for it."""

    kernel: str
    input: str
    operation: str
    contenders: dict[str, Measurement] = field(default_factory=dict)

    def add(self, contender: str, measurement: Measurement) -> None:
        peer, _, measurement.setting = contender.partition(":")
        best = self.contenders.get(peer)
        if best is None or (
            not measurement.error and (best.error or measurement.median < best.median)
        ):
            self.contenders[peer] = measurement

    def title_with_setting(self, contender: str) -> str:
        setting = self.contenders[contender].setting
        return title_of(contender) + (f" ({setting})" if setting else "")

    @property
    def ours(self) -> Measurement | None:
        ours = self.contenders.get(OURS)
        return None if ours is None or ours.error else ours

    def ratios(self) -> dict[str, float]:
        """Each peer's time over ours."""
        if self.ours is None:
            return {}
        return {
            peer: found.median / self.ours.median
            for peer, found in self.contenders.items()
            if peer != OURS and not found.error
        }


def comparisons_of(entries: list[Json]) -> list[Comparison]:
    found: dict[str, Comparison] = {}
    for name, measurement in measurements_of(entries).items():
        job, _, variant = name.rpartition("/")
        kernel, given, operation = job.split("/")
        found.setdefault(job, Comparison(kernel, shown(given), operation)).add(variant, measurement)
    return list(found.values())


def failures_in(measurements: dict[str, Measurement]) -> list[str]:
    """Any failure of ours, and anybody's wrong result."""
    return [
        f"{shown(name)}: {found.error}"
        for name, found in measurements.items()
        if found.error == WRONG or (name.endswith(f"/{OURS}") and found.error.startswith("failed"))
    ]


@dataclass
class Summary:
    kernel: str
    operation: str
    peer: str
    ratios: list[float]
    group: str = ""

    @property
    def tenth_percentile(self) -> float:
        """By nearest rank, so it is a ratio that was measured."""
        return sorted(self.ratios)[math.ceil(len(self.ratios) / 10) - 1]

    @property
    def mean(self) -> float:
        return statistics.geometric_mean(self.ratios)


def summaries_of(comparisons: list[Comparison]) -> list[Summary]:
    groups: dict[tuple[str, str, str], list[float]] = {}
    for comparison in comparisons:
        ratios = comparison.ratios()
        if comparison.kernel.startswith("spgemm") and ratios and len(comparison.contenders) > 2:
            ratios[BEST_PEER] = min(ratios.values())
        operation = (
            "layouts" if comparison.operation.startswith("layouts") else comparison.operation
        )
        for peer, ratio in ratios.items():
            groups.setdefault((comparison.kernel, operation, peer), []).append(ratio)
    return [Summary(*key, ratios) for key, ratios in groups.items()]
