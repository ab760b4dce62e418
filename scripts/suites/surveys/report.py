"""The pictures and tables of a survey, for the terminal, the reports and the manual."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from html import escape

from .. import charts, tables
from ..measurements import BEST_PEER, OURS, Summary, title_of
from .catalogue import SURVEYS, Survey
from .results import Result, by_survey, measurements_in, summaries_of, worst_cases

Replay = Callable[[Result], str]


def label_of(summary: Summary) -> str:
    title = SURVEYS[summary.kernel].operations[summary.operation]
    return f"{title}: {summary.group}" if summary.group else title


def summary_table(summaries: list[Summary]) -> tables.Table:
    return [["work", "against", "cases", "geometric mean", "tenth percentile", "least"]] + [
        [
            label_of(s),
            title_of(s.peer),
            str(len(s.ratios)),
            *map(tables.ratio, (s.mean, s.tenth_percentile, min(s.ratios))),
        ]
        for s in summaries
    ]


def worst_table(results: list[Result], operation: str) -> tables.Table:
    table = [["case", "ms", "ratio", "against"]]
    for result in worst_cases(results, operation):
        comparison = result.comparisons[operation]
        ratios = comparison.ratios()
        best = min(ratios, key=ratios.__getitem__)
        table.append(
            [
                result.name,
                tables.figure(comparison.contenders[OURS].median),
                tables.ratio(ratios[best]),
                comparison.title_with_setting(best),
            ]
        )
    return table


def settings_table(survey: Survey, results: list[Result]) -> tables.Table:
    """How often each setting of a peer was its fastest, and our speed against that setting alone."""
    wins: Counter[str] = Counter()
    ratios: dict[str, list[float]] = {}
    for result in results:
        for name, found in result.trials.items():
            operation, contender = name.split("/")
            comparison = result.comparisons[operation]
            if ":" in contender and comparison.ours and not found.error:
                wins[name] += comparison.contenders[contender.partition(":")[0]] is found
                ratios.setdefault(name, []).append(found.median / comparison.ours.median)
    table = [["work", "peer", "setting", "cases", "its fastest in", "geometric mean"]]
    for name, values in ratios.items():
        operation, contender = name.split("/")
        peer, setting = contender.split(":")
        mean = Summary(survey.name, operation, peer, values).mean
        row = [survey.operations[operation], title_of(peer), setting]
        table.append([*row, str(len(values)), str(wins[name]), tables.ratio(mean)])
    return table


def iterations_table(results: list[Result]) -> tables.Table:
    """Solvers that stop at the same residual may still differ in their iterations."""
    return [["case", "solver", "iterations", "ms"]] + [
        [
            result.name,
            comparison.title_with_setting(contender),
            f"{found.counters['iterations']:.0f}",
            tables.figure(found.median),
        ]
        for result in results
        for comparison in result.comparisons.values()
        for contender, found in comparison.contenders.items()
        if "iterations" in found.counters
    ]


def pictures_of(survey: Survey, results: list[Result]) -> list[str]:
    pictures = []
    for operation, axis in survey.pictures:
        series: dict[str, list[charts.Dot]] = {}
        peers: set[str] = set()
        for result in results:
            if ratio := result.ratios(operation).get(BEST_PEER):
                comparison = result.comparisons[operation]
                size = (comparison.contenders[OURS].counters | result.case.sizes)[axis]
                series.setdefault(result.case.groups[0], []).append((size, ratio, result.name))
                peers.update(comparison.ratios())
        if series:
            against = title_of(peers.pop() if len(peers) == 1 else BEST_PEER)
            title = f"{survey.operations[operation]} against {against}"
            pictures.append(charts.dot_chart(title[0].upper() + title[1:], series, axis))
    return pictures


def picture_sheet(results: list[Result]) -> str:
    return charts.sheet([p for found in by_survey(results) for p in pictures_of(*found)])


def tables_with_rows(*candidates: tables.Table) -> list[tables.Table]:
    return [table for table in candidates if len(table) > 1]


def as_text(results: list[Result], replay: Replay) -> str:
    parts = []
    for survey, own in by_survey(results):
        operation = next(iter(survey.operations))
        parts.append(f"## {survey.title}\n")
        shown = (
            summary_table(summaries_of(own)),
            settings_table(survey, own),
            iterations_table(own),
            tables.error_table(measurements_in(own)),
        )
        parts += map(tables.as_columns, tables_with_rows(*shown))
        if worst := worst_cases(own, operation):
            parts.append(
                "The worst cases:\n"
                + "".join(
                    f"{ratio} {against}, {milliseconds} ms: {replay(result)}\n"
                    for result, (_, milliseconds, ratio, against) in zip(
                        worst, worst_table(own, operation)[1:]
                    )
                )
            )
    return "\n".join(parts)


def pictures_as_html(results: list[Result]) -> str:
    return (
        "<p>A dot is one case: the peer's time over Longstride's. Above the line, Longstride is faster.</p>"
        + "".join(picture for found in by_survey(results) for picture in pictures_of(*found))
    )


def tables_as_html(results: list[Result], replay: Replay) -> str:
    parts = []
    for survey, own in by_survey(results):
        parts.append(f"<h2>{escape(survey.title)} survey</h2>")
        parts += map(tables.as_html, tables_with_rows(summary_table(summaries_of(own))))
        for operation, title in survey.operations.items():
            commands = ["replay", *map(replay, worst_cases(own, operation))]
            worst = [[*row, text] for row, text in zip(worst_table(own, operation), commands)]
            parts.append(tables.folded(f"{title}: the worst cases", worst))
        every_case = [found for result in own for found in result.comparisons.values()]
        parts += [
            tables.folded("the peers' settings", settings_table(survey, own)),
            tables.folded("iterations", iterations_table(own)),
            tables.folded("every case", tables.comparison_table(every_case)),
            tables.folded("not measured", tables.error_table(measurements_in(own))),
        ]
    return "\n".join(parts)
