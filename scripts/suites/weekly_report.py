"""The weekly report: one HTML file that needs no other."""

from __future__ import annotations

import math
import re
import statistics
from html import escape

from . import charts, tables
from .history import Run
from .measurements import Comparison, comparisons_of, measurements_of, summaries_of, title_of

VERSIONS = ("longstride", "kokkos", "kokkos_kernels", "driver", "cublas", "cusparse", "openblas")
STYLE = """
body { font: 15px/1.45 sans-serif; color: #222; max-width: 1080px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .8em 0 }
th, td { padding: 2px 12px 2px 0; border-bottom: 1px solid #ddd; text-align: left }
svg { max-width: 100% } summary { cursor: pointer } .failed { color: #b3364a } .passed { color: #2e8b57 }
"""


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
            for key in VERSIONS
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


def render(runs: list[Run], problems: list[str]) -> str:
    context = runs[-1].context
    comparisons = comparisons_of(runs[-1].benchmarks)
    title = escape(
        f"Longstride on {context['device']} ({context['backend']}), {context['date'][:10]}"
    )
    verdict = "failed" if problems else "passed"
    parts = [
        f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>',
        f'<h1>{title}</h1><h2 class="{verdict}">{verdict.capitalize()}</h2>',
        "<ul>" + "".join(f"<li>{escape(problem)}</li>" for problem in problems) + "</ul>",
        "<p>"
        + escape(
            ", ".join(
                f"{tables.words(key)} {context[key]}"
                for key in ("host_name", "host_threads", *VERSIONS)
                if key in context
            )
        )
        + "</p>",
        "<h2>Ratios to the peers</h2><p>A peer's median time over Longstride's: above 1, Longstride is faster.</p>",
        tables.as_html(tables.summary_table(summaries_of(comparisons))),
        "<h2>Speed across the 32-bit boundaries</h2>",
        size_charts(comparisons) or "<p>No size sweep ran.</p>",
        "<h2>Trend</h2><p>A numbered line marks a change of version.</p>",
        trend_charts(runs),
        "<h2>Every case</h2>",
    ]
    for kernel in dict.fromkeys(comparison.kernel for comparison in comparisons):
        table = tables.comparison_table(
            [comparison for comparison in comparisons if comparison.kernel == kernel]
        )
        parts.append(
            f"<details><summary>{escape(tables.words(kernel))}</summary>{tables.as_html(table)}</details>"
        )
    if errors := [
        [name, found.error]
        for name, found in measurements_of(runs[-1].benchmarks).items()
        if found.error
    ]:
        parts.append(
            f"<details><summary>not measured</summary>{tables.as_html([['benchmark', 'cause'], *errors])}</details>"
        )
    return "\n".join([*parts, "</html>\n"])
