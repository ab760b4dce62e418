"""What a survey measured, and the figures that follow from it."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from functools import cached_property

from ..files import Json
from ..measurements import BEST_PEER, OWN_TIME, Comparison, Measurement, Summary
from .catalogue import SURVEYS, Survey
from .draws import Case


@dataclass
class Result:
    survey: Survey
    case: Case
    trials: dict[str, Measurement] = field(default_factory=dict)  # By operation/contender.

    @property
    def name(self) -> str:
        return f"{self.survey.name}/{self.case.input}"

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        found: dict[str, Comparison] = {}
        for name, measurement in self.trials.items():
            operation, contender = name.split("/")
            blank = Comparison(self.survey.name, self.case.input, operation)
            found.setdefault(operation, blank).add(contender, measurement)
        for operation, other in self.survey.stand_ins.items():
            if operation in found and other in found:
                found[operation].contenders = found[other].contenders | found[operation].contenders
        return found

    def ratios(self, operation: str) -> dict[str, float]:
        """To each peer, to the best of them, and to our own yardstick."""
        comparison = self.comparisons.get(operation)
        if not comparison or not comparison.ours:
            return {}
        ratios = comparison.ratios()
        if ratios:
            ratios[BEST_PEER] = min(ratios.values())
        yardstick = self.comparisons.get(self.survey.yardsticks.get(operation, ""))
        if yardstick and yardstick.ours:
            ratios[OWN_TIME] = yardstick.ours.median / comparison.ours.median
        return ratios

    def as_json(self) -> Json:
        return {
            "survey": self.survey.name,
            **dataclasses.asdict(self.case),
            "ratios": {operation: self.ratios(operation) for operation in self.comparisons},
            "trials": {
                name: {"error": found.error}
                if found.error
                else {
                    "median_milliseconds": found.median,
                    "noise": round(found.noise, 4),
                    "milliseconds": found.milliseconds,
                    "counters": found.counters,
                }
                for name, found in self.trials.items()
            },
        }

    @staticmethod
    def from_json(stored: Json) -> Result:
        return Result(
            SURVEYS[stored["survey"]],
            Case(stored["input"], stored["groups"], stored["sizes"]),
            {
                name: Measurement({}, error=trial["error"])
                if "error" in trial
                else Measurement(trial["counters"], trial["milliseconds"])
                for name, trial in stored["trials"].items()
            },
        )


def by_survey(results: list[Result]) -> list[tuple[Survey, list[Result]]]:
    return [
        (survey, own)
        for survey in SURVEYS.values()
        if (own := [result for result in results if result.survey is survey])
    ]


def summaries_of(results: list[Result]) -> list[Summary]:
    """For each operation: the best peer if there are several, each peer, and then each group."""
    summaries = []
    for survey, own in by_survey(results):
        for operation in survey.operations:
            ratios = [(result, result.ratios(operation)) for result in own]
            peers = list(dict.fromkeys(p for _, found in ratios for p in found if p != BEST_PEER))
            if len(set(peers) - {OWN_TIME}) > 1:
                peers.insert(0, BEST_PEER)
            groups = [group for result in own for group in result.case.groups[:1]]
            groups += [group for result in own for group in result.case.groups[1:]]
            rows = [(peer, "") for peer in peers]
            rows += [(peers[0], g) for g in dict.fromkeys(groups) if peers and survey.by_group]
            for peer, group in rows:
                if values := [
                    found[peer]
                    for result, found in ratios
                    if peer in found and group in ("", *result.case.groups)
                ]:
                    summaries.append(Summary(survey.name, operation, peer, values, group))
    return summaries


def worst_cases(results: list[Result], operation: str) -> list[Result]:
    rated = [result for result in results if BEST_PEER in result.ratios(operation)]
    return sorted(rated, key=lambda result: result.ratios(operation)[BEST_PEER])[:10]


def measurements_in(results: list[Result]) -> dict[str, Measurement]:
    return {f"{r.name}/{name}": found for r in results for name, found in r.trials.items()}
