"""The weekly report: the verdict, then pictures, then tables."""

from __future__ import annotations

import math
import re
import statistics
from html import escape

from . import charts, html_page, tables
from .history import MEAN, Run
from .measurements import Comparison, comparisons_of, measurements_of, summaries_of, title_of
from .surveys import report


def size_charts(comparisons: list[Comparison]) -> str:
    by_kernel: dict[str, dict[str, charts.Points]] = {}
    for comparison in comparisons:
        for contender, found in comparison.contenders.items():
            if comparison.operation == "sweep" and not found.error:
                size = int(re.findall(r":(\d+)", comparison.input)[0])
                rate, unit = found.rate()
                series = by_kernel.setdefault(f"{comparison.kernel}: {unit} against elements", {})
                series.setdefault(title_of(contender), []).append((math.log2(size), rate))
    return "".join(
        charts.line_chart(title, series, {30: "2³⁰", 31: "2³¹", 32: "2³²"}, {})
        for title, series in by_kernel.items()
    )


def version_changes(runs: list[Run]) -> dict[int, str]:
    changes = {}
    for number in range(1, len(runs)):
        before, now = runs[number - 1].context, runs[number].context
        if changed := [
            f"{tables.words(key)} {before.get(key)} → {now.get(key)}"
            for key in html_page.VERSIONS
            if before.get(key) != now.get(key)
        ]:
            changes[number] = ", ".join(changed)
    return changes


def trend_charts(runs: list[Run]) -> str:
    first_times: dict[str, float] = {}
    by_kernel: dict[str, charts.Points] = {}
    for number, run in enumerate(runs):
        speeds: dict[str, list[float]] = {}
        for name, found in run.ours.items():
            if f"/{MEAN}" in name:
                continue
            speeds.setdefault(re.split("[/_]", name)[0], []).append(
                first_times.setdefault(name, found.median) / found.median
            )
        for kernel, values in speeds.items():
            by_kernel.setdefault(kernel, []).append((number, statistics.geometric_mean(values)))

    dates = [run.context["date"][:10] for run in runs]
    ticks = {
        float(number): dates[number]
        for number in range(len(runs) - 1, -1, -math.ceil(len(runs) / 4))
    }
    changes = version_changes(runs)
    marks = {float(number): str(label) for label, number in enumerate(changes, 1)}
    pictures = "".join(
        charts.line_chart(
            f"{kernel}: speed relative to the first run", {"geometric mean": points}, ticks, marks
        )
        for kernel, points in by_kernel.items()
    )
    return (
        pictures
        + "<ol>"
        + "".join(
            f"<li>{escape(dates[number])}: {escape(change)}</li>"
            for number, change in changes.items()
        )
        + "</ol>"
    )


def named_tables(run: Run) -> list[str]:
    comparisons = comparisons_of(run.benchmarks)
    return [
        "<h2>Named cases</h2>",
        tables.as_html(tables.summary_table(summaries_of(comparisons))),
        *(
            tables.folded(
                tables.words(kernel),
                tables.comparison_table([found for found in comparisons if found.kernel == kernel]),
            )
            for kernel in dict.fromkeys(found.kernel for found in comparisons)
        ),
        tables.folded("not measured", tables.error_table(measurements_of(run.benchmarks))),
    ]


def render(runs: list[Run], problems: list[str], notes: list[str], replay: report.Replay) -> str:
    run = runs[-1]
    parts = [html_page.as_list(notes)]
    if run.surveys:
        parts += ["<h2>Drawn inputs</h2>", report.pictures_as_html(run.surveys)]
    if sweeps := size_charts(comparisons_of(run.benchmarks)):
        parts += ["<h2>Speed across the 32-bit boundaries</h2>", sweeps]
    parts += [
        "<h2>Trend</h2><p>A numbered line marks a change of version.</p>",
        trend_charts(runs),
        report.tables_as_html(run.surveys, replay),
    ]
    return html_page.render(
        run.context, problems, parts + (named_tables(run) if run.benchmarks else [])
    )
