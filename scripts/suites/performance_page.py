"""Rewrites the figures and pictures of the manual and the README from stored results."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from . import charts, command, files, html_page, machine, tables
from .history import Run, slug
from .measurements import OWN_TIME, Summary, comparisons_of, summaries_of, title_of
from .surveys import dense, report, results

MARKER = "<!-- scripts/performance-page writes everything below. -->\n"
README_REGION = re.compile(
    r"(<!-- scripts/performance-page writes this table\. -->\n).*?(<!-- end -->)", re.DOTALL
)
HEADLINES = ("product", "copy", "solve", "analysis", "warm_pool", "1_column", "solution")
# By survey, for the calls that need no plan.
PLAIN_HEADLINES = {"spmv": ("unchecked", "checked"), "calls": ("gemm", "dot", "axpby", "unchecked")}
# Beside GEMM's, by operation.
SHOWN_GROUPS = {("small_batch", layout) for layout in dense.BATCH_LAYOUTS.values()}
SHOWN_GROUPS.add(("copy", dense.NARROW_ELEMENTS))


def read(path: Path) -> Run:
    """A survey.json, or a run from a weekly history."""
    if "cases" not in files.read_result(path):
        return Run.read(path)
    stored = files.read_result(path, "context", "seed", "unfinished_cases", "problems")
    if stored["unfinished_cases"] or stored["problems"]:
        raise command.Refusal(f"{path} is of a run that failed or was cut off")
    with files.understanding(path):
        found = [results.Result.from_json(case) for case in stored["cases"]]
        return Run(stored["context"] | {"seed": stored["seed"]}, [], surveys=found)


def place_of(run: Run) -> str:
    return f"{run.context['backend']} on {run.context['device']}"


def joined(runs: list[Run]) -> list[Run]:
    """The surveys of one machine may come in several files."""
    found: dict[str, Run] = {}
    for run in runs:
        if (first := found.setdefault(place_of(run), run)) is not run:
            first.benchmarks = first.benchmarks + run.benchmarks
            if first.surveys and run.surveys and first.context["seed"] != run.context["seed"]:
                raise command.Refusal(f"the surveys of {place_of(run)} have different seeds")
            first.context = run.context | first.context
            first.surveys = list({r.name: r for r in first.surveys + run.surveys}.values())
    return list(found.values())


def setting_of(run: Run) -> str:
    context = run.context
    versions = ", ".join(
        f"{title_of(key)} {context[key].removeprefix('OpenBLAS ')}"
        for key in html_page.VERSIONS
        if context.get(key, "none") != "none"
    )
    details = [f"{context['host_threads']} host threads"]
    details += [context[key] for key in ("compiler", "thread_binding") if key in context]
    return "; ".join([versions, *details]) + "."


def shown_summaries(run: Run) -> list[Summary]:
    """The report has the rest: most groups, and each peer of a small call apart."""
    shown: dict[tuple[str, ...], Summary] = {}
    for s in results.summaries_of(run.surveys):
        if not s.group or s.kernel == "gemm" or (s.operation, s.group) in SHOWN_GROUPS:
            peer = "" if s.kernel == "calls" else s.peer
            shown.setdefault((s.kernel, s.operation, s.group, peer), s)
    return list(shown.values())


def survey_section(run: Run, picture: str) -> str:
    worst = [["case", "ms", "ratio", "against"]]
    for survey, own in results.by_survey(run.surveys):
        worst += report.worst_table(own, next(iter(survey.operations)))[1:3]
    return "\n".join(
        [
            f"`scripts/survey --seed {run.context['seed']}`. {setting_of(run)}\n",
            tables.as_markdown(report.summary_table(shown_summaries(run))),
            f"![Each case's ratio against its size or shape]({picture})\n",
            "The two worst cases of each survey. Add `--only CASE` to the command to replay one.\n",
            tables.as_markdown(worst),
            *map(tables.as_markdown, report.tables_with_rows(report.iterations_table(run.surveys))),
        ]
    )


def named_section(run: Run) -> str:
    comparisons = comparisons_of(run.benchmarks)
    rated = [found for found in comparisons if found.ratios()]
    worst = sorted(rated, key=lambda found: min(found.ratios().values()))[:5]
    return "\n".join(
        [
            f"`scripts/weekly`. {setting_of(run)}\n",
            tables.as_markdown(tables.summary_table(summaries_of(comparisons))),
            "The worst cases:\n",
            tables.as_markdown(tables.comparison_table(worst)),
        ]
    )


def headlines(run: Run) -> list[Summary]:
    """Each operation against its best peer, which is its first summary."""
    first: dict[tuple[str, str], Summary] = {}
    for summary in results.summaries_of(run.surveys):
        wanted = PLAIN_HEADLINES.get(summary.kernel, ()) + HEADLINES * (summary.kernel != "calls")
        if summary.operation in wanted and summary.peer != OWN_TIME:
            first.setdefault((summary.kernel, summary.operation), summary)
    return list(first.values())


def headline_chart(run: Run) -> str:
    return charts.spread_chart(
        f"Speed relative to other libraries on {run.context['device']}: a dot for each drawn case",
        [(f"{report.label_of(s)} vs {title_of(s.peer)}", s.ratios, s.mean) for s in headlines(run)],
    )


def headline_table(runs: list[Run]) -> str:
    rows: dict[str, list[str]] = {}
    for number, run in enumerate(runs):
        for s in headlines(run):
            cell = (
                f"{tables.ratio(s.mean)} {title_of(s.peer)} (least {tables.ratio(min(s.ratios))})"
            )
            rows.setdefault(report.label_of(s), [""] * len(runs))[number] = cell
    heading = [
        place_of(run) + f", {run.context['host_threads']} threads" * machine.is_host(run.context)
        for run in runs
    ]
    return tables.as_markdown([["survey", *heading], *([key, *row] for key, row in rows.items())])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "runs",
        type=Path,
        nargs="+",
        help="survey.json files, or runs from a weekly history; the first gives the README's chart",
    )
    parser.add_argument("--docs", type=Path, default=command.ROOT / "docs", metavar="DIR")
    options = parser.parse_args()
    runs = joined([read(path) for path in options.runs])
    page, readme = options.docs / "performance.md", options.docs.parent / "README.md"
    written_by_hand, _, generated = page.read_text(encoding="utf-8").partition(MARKER)

    # A section that no run replaces stays as it is.
    outputs: dict[Path, str] = {}
    sections: dict[str, str] = {}
    surveyed = [run for run in runs if headlines(run)]
    for run in surveyed:
        picture = f"surveys-{slug(place_of(run)).lower()}.svg"
        outputs[options.docs / picture] = report.picture_sheet(run.surveys)
        sections[f"Surveys: {place_of(run)}"] = survey_section(run, picture)
    for run in runs:
        if run.benchmarks:
            sections[f"Named cases: {place_of(run)}"] = named_section(run)
    if not sections:
        raise command.Refusal("the runs have no ratio to a peer")
    for section in generated.split("\n## ")[1:]:
        heading, _, text = section.partition("\n\n")
        sections.setdefault(heading, text)
    headings = sorted(sections, key=lambda heading: not heading.startswith("Surveys"))
    outputs[page] = (
        written_by_hand + MARKER + "".join(f"\n## {h}\n\n{sections[h]}" for h in headings)
    )

    if surveyed:
        outputs[options.docs / "speed.svg"] = headline_chart(surveyed[0])
    if surveyed and readme.exists():
        outputs[readme] = README_REGION.sub(
            lambda found: f"{found[1]}\n{headline_table(surveyed)}\n{found[2]}",
            readme.read_text(encoding="utf-8"),
        )
    for path, text in outputs.items():
        files.write_text(path, text)
    return True
