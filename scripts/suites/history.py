"""Stored weekly runs, and what counts as a regression against them."""

from __future__ import annotations

import re
import statistics
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from . import files
from .measurements import OURS, Measurement, measurements_of

LEAST_REGRESSION = 0.05
BASELINE_RUNS = 8


@dataclass
class Run:
    """Google Benchmark's JSON, with the verdict on it."""

    context: files.Json
    benchmarks: list[files.Json]
    accepted: bool = False
    regressions: dict[str, float] = field(default_factory=dict)  # Time over the baseline's.

    @cached_property
    def ours(self) -> dict[str, Measurement]:
        return {
            name: found
            for name, found in measurements_of(self.benchmarks).items()
            if name.endswith(f"/{OURS}") and not found.error
        }

    @staticmethod
    def read(path: Path) -> Run:
        keys = ("context", "benchmarks", "accepted", "regressions")
        result = files.read_result(path, *keys)
        return Run(*(result[key] for key in keys))

    def store(self, history: Path) -> Path:
        path = (
            folder_for(history, self.context)
            / f"{self.context['date'].partition('+')[0].replace(':', '')}.json"
        )
        files.write_result(
            path,
            {
                "context": self.context,
                "accepted": self.accepted,
                "regressions": self.regressions,
                "benchmarks": self.benchmarks,
            },
        )
        return path


def folder_for(history: Path, context: files.Json) -> Path:
    return history.joinpath(
        *(re.sub(r"\W+", "-", context[key]).strip("-") for key in ("device", "backend"))
    )


def earlier_runs(history: Path, context: files.Json) -> list[Run]:
    """Those on the same device model and back end, and on a CPU with as many threads."""
    runs = [Run.read(path) for path in sorted(folder_for(history, context).glob("[!.]*.json"))]
    return [
        run
        for run in runs
        if context["driver"] != "none" or run.context["host_threads"] == context["host_threads"]
    ]


def baseline(name: str, runs: list[Run]) -> list[Measurement]:
    """The latest runs back to the last accepted one, without those in which it had regressed."""
    found = []
    for run in reversed(runs):
        if name in run.ours and name not in run.regressions:
            found.append(run.ours[name])
            if run.accepted:
                break
    return found[:BASELINE_RUNS]


def regressions_in(latest: Run, runs: list[Run]) -> dict[str, float]:
    regressions = {}
    for name, measurement in latest.ours.items():
        if not (earlier := baseline(name, runs)):
            continue
        medians = [found.median for found in earlier]
        # A few medians say little about the spread, so their repetitions stand in.
        samples = (
            medians
            if len(medians) >= 3
            else [time for found in earlier for time in found.milliseconds]
        )
        usual = statistics.median(medians)
        if measurement.median - usual > max(LEAST_REGRESSION * usual, max(samples) - min(samples)):
            regressions[name] = measurement.median / usual
    return regressions
