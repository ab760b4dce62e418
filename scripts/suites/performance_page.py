"""Rewrites the figures in docs/performance.md, and the README's chart, from stored weekly runs."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import charts, command, files, tables
from .history import Run
from .measurements import comparisons_of, summaries_of, title_of
from .weekly_report import VERSIONS

MARKER = "<!-- scripts/performance-page writes everything below. -->\n"
HEADLINES = {
    ("fill", "contiguous"): "fill",
    ("copy", "left_to_right"): "layout change",
    ("exp", "large_angles"): "exp, large angles",
    ("gemm", "square"): "square GEMM",
    ("gemm", "skinny"): "skinny GEMM",
    ("solve", "1_column"): "triangular solve",
    ("spgemm", "product"): "SpGEMM",
}


def section(run: Run) -> str:
    context = run.context
    comparisons = comparisons_of(run.benchmarks)
    versions = ", ".join(
        f"{title_of(key)} {context[key].removeprefix('OpenBLAS ')}"
        for key in VERSIONS
        if context.get(key, "none") != "none"
    )
    text = f"\n## {context['backend']} on {context['device']}\n\n{versions}; {context['host_threads']} host threads.\n\n"
    text += tables.as_markdown(tables.summary_table(summaries_of(comparisons)))
    for kernel in dict.fromkeys(comparison.kernel for comparison in comparisons):
        table = tables.comparison_table(
            [c for c in comparisons if c.kernel == kernel and c.operation != "sweep"]
        )
        text += f"\n<details><summary>{tables.words(kernel)}: every case</summary>\n\n{tables.as_markdown(table)}\n</details>\n"
    return text


def headline_chart(run: Run) -> str:
    bars = [
        (
            f"{HEADLINES[summary.kernel, summary.operation]} vs {title_of(summary.peer)}",
            summary.mean,
        )
        for summary in summaries_of(comparisons_of(run.benchmarks))
        if (summary.kernel, summary.operation) in HEADLINES and summary.peer != "the faster peer"
    ]
    if not bars:
        raise command.Refusal("the first run has none of the headline benchmarks")
    return charts.bar_chart(
        f"Speed relative to other libraries on {run.context['device']} (geometric means)", bars
    )


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "runs", type=Path, nargs="+", help="files from a weekly history; the first gives the chart"
    )
    parser.add_argument("--docs", type=Path, default=command.ROOT / "docs", metavar="DIR")
    options = parser.parse_args()
    runs = [Run.read(path) for path in options.runs]
    page = options.docs / "performance.md"
    written_by_hand = page.read_text(encoding="utf-8").partition(MARKER)[0]
    files.write_text(options.docs / "speed.svg", headline_chart(runs[0]))
    files.write_text(page, written_by_hand + MARKER + "".join(section(run) for run in runs))
    return True
