"""Google Benchmark's entries as measurements, and their ratios to the peers."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, field

from .files import Json

OURS = "longstride"
TITLES = {
    OURS: "Longstride",
    "contiguous": "contiguous copy",
    "cublas": "cuBLAS",
    "cusparse": "cuSPARSE",
    "kokkos": "Kokkos",
    "kokkos_kernels": "Kokkos Kernels",
    "openblas": "OpenBLAS",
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


def title_of(contender: str) -> str:
    return TITLES.get(contender, contender)


@dataclass
class Measurement:
    counters: Json
    milliseconds: list[float] = field(default_factory=list)
    error: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.milliseconds)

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
    """All contenders at one job. Of a peer's variants, such as cusparse:2, the best stands for it."""

    kernel: str
    input: str
    operation: str
    contenders: dict[str, Measurement] = field(default_factory=dict)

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
        contenders = found.setdefault(job, Comparison(kernel, given, operation)).contenders
        peer = variant.partition(":")[0]
        best = contenders.get(peer)
        if best is None or (
            not measurement.error and (best.error or measurement.median < best.median)
        ):
            contenders[peer] = measurement
    return list(found.values())


def our_failures(entries: list[Json]) -> list[str]:
    return [
        f"{name}: {found.error}"
        for name, found in measurements_of(entries).items()
        if name.endswith(f"/{OURS}") and found.error.startswith("failed")
    ]


@dataclass
class Summary:
    kernel: str
    operation: str
    peer: str
    ratios: list[float]

    @property
    def mean(self) -> float:
        return statistics.geometric_mean(self.ratios)


def summaries_of(comparisons: list[Comparison]) -> list[Summary]:
    groups: dict[tuple[str, str, str], list[float]] = {}
    for comparison in comparisons:
        ratios = comparison.ratios()
        if (
            comparison.kernel.startswith("spgemm")
            and comparison.operation == "product"
            and ratios
            and "cusparse" in comparison.contenders
        ):
            ratios["the faster peer"] = min(ratios.values())
        operation = (
            "layouts" if comparison.operation.startswith("layouts") else comparison.operation
        )
        for peer, ratio in ratios.items():
            groups.setdefault((comparison.kernel, operation, peer), []).append(ratio)
    return [Summary(*key, ratios) for key, ratios in groups.items()]
