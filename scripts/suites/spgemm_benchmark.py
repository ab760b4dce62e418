"""Times A·A with Longstride and the peers that are built, on generated matrices and on files."""

from __future__ import annotations

from pathlib import Path

from . import benchmarks, charts, collection, command, files, tables
from .measurements import OURS, Comparison, comparisons_of, our_failures, summaries_of, title_of


def wrong_counts(comparison: Comparison) -> list[str]:
    return [
        f"{comparison.input}: {title_of(contender)} has {found.counters[counter]:,.0f} {tables.words(counter)}, but {published:,} are published"
        for contender, found in comparison.contenders.items()
        for counter, published in collection.published_counts(comparison.input).items()
        if not found.error and found.counters[counter] != published
    ]


def result_table(comparisons: list[Comparison]) -> tables.Table:
    table = [
        [
            "matrix",
            "library",
            "multiplications",
            "entries of C",
            "offset bits",
            "ms",
            "GFLOP/s",
            "time over ours",
            "note",
        ]
    ]
    for comparison in comparisons:
        is_known = bool(collection.published_counts(comparison.input))
        note = (
            "counts differ from the published ones"
            if wrong_counts(comparison)
            else "published counts agree"
            if is_known
            else ""
        )
        for contender, found in comparison.contenders.items():
            row = [
                comparison.input,
                title_of(contender) + (", plan reused" if comparison.operation == "reuse" else ""),
            ]
            if found.error:
                table.append([*row, *[""] * 6, found.error])
                continue
            ratio = comparison.ratios().get(contender)
            row += [
                f"{found.counters[key]:,.0f}"
                for key in ("multiplications", "product_entries", "offset_bits")
            ]
            table.append(
                [
                    *row,
                    tables.figure(found.median),
                    tables.figure(found.rate()[0]),
                    f"{ratio:.2f}×" if ratio else "",
                    note,
                ]
            )
    return table


def plot(comparisons: list[Comparison], device: str) -> str:
    bars = [
        (f"{comparison.input}: {title_of(contender)}", found.rate()[0])
        for comparison in comparisons
        for contender, found in comparison.contenders.items()
        if comparison.operation == "product" and not found.error
    ]
    return charts.bar_chart(f"A·A on {device}, GFLOP/s", bars, unit="")


def main() -> bool:
    parser = benchmarks.benchmark_parser(__doc__, "spgemm")
    add = parser.add_argument
    add("folder", type=Path, nargs="?", metavar="FOLDER", help="holds .mtx or .mtx.gz files")
    add(
        "--download",
        action="store_true",
        help="first fetch the SuiteSparse matrices into FOLDER (default: build/matrices)",
    )
    add("--collection-url", default=collection.URL, metavar="URL", help="where --download looks")
    add("--no-generated", action="store_true", help="run only the files")
    options = parser.parse_args()
    command.built_program(options.build, "longstride_benchmarks")
    if options.download:
        options.folder = options.folder or command.ROOT / "build/matrices"
        collection.download(options.folder, options.collection_url)

    runner = benchmarks.Runner(options, benchmarks.matrices_in(options.folder))
    entries = runner.run(
        runner.names(
            lambda name: name.startswith("spgemm_file/" if options.no_generated else "spgemm")
        )
    )
    comparisons = comparisons_of(entries)
    problems = our_failures(entries) + list(
        dict.fromkeys(problem for comparison in comparisons for problem in wrong_counts(comparison))
    )
    if not any(comparison.ours for comparison in comparisons):
        problems.append(f"{title_of(OURS)} ran on no matrix")

    text = tables.as_markdown(result_table(comparisons))
    if summaries := summaries_of(comparisons):
        text += "\n" + tables.as_markdown(tables.summary_table(summaries))
    files.write_result(
        options.output / "spgemm.json",
        {"context": runner.context, "problems": problems, "benchmarks": entries},
    )
    files.write_text(options.output / "spgemm.md", text)
    files.write_text(options.output / "spgemm.svg", plot(comparisons, runner.context["device"]))
    print(text, *problems, f"results: {options.output}/spgemm.{{md,json,svg}}", sep="\n")
    return not problems
