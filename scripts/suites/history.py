"""Stored weekly runs, and what counts as a regression against them."""

from __future__ import annotations

import math
import re
import statistics
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from . import files, machine
from .command import Refusal
from .measurements import OURS, Measurement, measurements_of
from .surveys.results import Result, by_survey

LEAST_REGRESSION = 0.05
# Of hundreds of short cases, one or two would cross the usual limit by chance every week.
LEAST_REGRESSION_OF_A_DRAWN_CASE = 0.25
BASELINE_RUNS = 8
SURVEY, MEAN = " survey/", "mean of "


def tracked_in(results: list[Result]) -> dict[str, Measurement]:
    """Our time for each drawn case, and the geometric mean for each operation."""
    tracked = {}
    for survey, own in by_survey(results):
        for operation in survey.operations:
            times = {
                result.case.input: found
                for result in own
                if (found := result.trials.get(f"{operation}/{OURS}")) and not found.error
            }
            if len(times) > 1:
                mean = statistics.geometric_mean(found.median for found in times.values())
                noise = statistics.median(found.noise for found in times.values())
                # Only means over the same cases can be compared.
                name = f"{MEAN}{len(times)} cases, set {zlib.crc32(' '.join(times).encode()):08x}"
                times[name] = Measurement({}, [mean * (1 - noise), mean, mean * (1 + noise)])
            for name, found in times.items():
                tracked[f"{survey.name}{SURVEY}{name}/{operation}/{OURS}"] = found
    return tracked


def is_tracked_by(result: Result, names: Collection[str]) -> bool:
    survey = result.survey.name + SURVEY
    return any(name.startswith((survey + MEAN, f"{survey}{result.case.input}/")) for name in names)


@dataclass
class Run:
    """Google Benchmark's JSON and the surveys' cases, with the verdict on them."""

    context: files.Json
    benchmarks: list[files.Json]
    accepted: bool = False
    regressions: dict[str, float] = field(default_factory=dict)  # Time over the baseline's.
    surveys: list[Result] = field(default_factory=list)

    @cached_property
    def ours(self) -> dict[str, Measurement]:
        return tracked_in(self.surveys) | {
            name: found
            for name, found in measurements_of(self.benchmarks).items()
            if name.endswith(f"/{OURS}") and not found.error
        }

    @staticmethod
    def read(path: Path) -> Run:
        stored = files.read_result(path, "context", "benchmarks", "accepted", "regressions")
        with files.understanding(path):
            run = Run(
                stored["context"],
                stored["benchmarks"],
                stored["accepted"],
                dict(stored["regressions"]),
                [Result.from_json(case) for case in stored.get("surveys", [])],
            )
            for key in ("date", "device", "backend", "driver", "host_threads"):
                if not isinstance(run.context[key], str):
                    raise TypeError(f"its {key} is no text")
            for name, found in run.ours.items():
                if not all(0 < time < math.inf for time in [found.median, *found.milliseconds]):
                    raise ValueError(f"{name} has an impossible time")
        return run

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
                "surveys": [result.as_json() for result in self.surveys],
            },
        )
        return path


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-")


def folder_for(history: Path, context: files.Json) -> Path:
    return history / slug(context["device"]) / slug(context["backend"])


def earlier_runs(history: Path, context: files.Json) -> tuple[list[Run], list[str]]:
    """Those on the same device model and back end, and on a CPU with as many threads. The second
    list says which files could not be read."""
    paths = set(folder_for(history, context).glob("[!.]*.json"))
    if "device_named_by" in context:
        # Earlier releases knew no name for an Arm processor.
        paths |= set(folder_for(history, context | {"device": machine.UNKNOWN}).glob("[!.]*.json"))
    runs, notes = [], []
    for path in sorted(paths, key=lambda path: path.name):
        try:
            run = Run.read(path)
        except (Refusal, OSError) as error:
            notes.append(f"{error}; it is left out of the baseline")
            continue
        if context["driver"] != "none" or run.context["host_threads"] == context["host_threads"]:
            runs.append(run)
    return runs, notes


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
        is_drawn = SURVEY in name and SURVEY + MEAN not in name
        least = LEAST_REGRESSION_OF_A_DRAWN_CASE if is_drawn else LEAST_REGRESSION
        if measurement.median - usual > max(least * usual, max(samples) - min(samples)):
            regressions[name] = measurement.median / usual
    return regressions
