"""Times sparse products with Longstride and its peers: A·A and A·Aᵀ, A·B, and those of R·A·P."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from . import benchmarks, charts, collection, command, files, html_page, loaded_peers, tables
from .benchmarks import FileInputs, file_input
from .matrix_folder import matrices_in, short_name
from .measurements import (
    OURS,
    Comparison,
    comparisons_of,
    failures_in,
    measurements_of,
    summaries_of,
    title_of,
)

OPERATIONS = {"product": "", "warm_pool": ", warm pool", "reuse": ", plan reused"}


def published_counts(comparison: Comparison) -> dict[str, int]:
    is_square = comparison.kernel == "spgemm_file"
    return collection.published_counts(short_name(comparison.input)) if is_square else {}


def wrong_counts(comparison: Comparison) -> list[str]:
    return [
        f"{comparison.input}: {title_of(contender)} has {found.counters[counter]:,.0f} {tables.words(counter)}, but {published:,} are published"
        for contender, found in comparison.contenders.items()
        for counter, published in published_counts(comparison).items()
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
        is_known = bool(published_counts(comparison))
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
                comparison.title_with_setting(contender) + OPERATIONS[comparison.operation],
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
                    tables.ratio(ratio) if ratio else "",
                    note,
                ]
            )
    return table


def plot(comparisons: list[Comparison], device: str) -> str:
    bars = [
        (f"{comparison.input}: {title_of(contender)}", found.rate()[0])
        for comparison in comparisons
        for contender, found in comparison.contenders.items()
        if comparison.operation == "product" and not found.error and found.rate()[0] > 0
    ]
    return charts.bar_chart(f"Sparse products on {device}, GFLOP/s", bars)


def names_of(paths: list[Path]) -> list[str]:
    for path in paths:
        if not os.path.exists(path):
            raise command.Refusal(f"there is no file {path}")
    return [str(path) for path in paths]


def file_inputs(options: argparse.Namespace) -> FileInputs:
    inputs: FileInputs = {}
    for name, path in matrices_in(options.folder).items():
        inputs |= file_input("spgemm_file", name, path)
        inputs |= file_input(
            "spgemm_file_transposed", f"{name} × its transpose", path, transposed=path
        )
    for paths in options.product:
        name = " × ".join(names_of(paths))
        inputs |= file_input("spgemm_file_pair", name, *(path.absolute() for path in paths))
    for paths in options.rap:
        r, a, p = names_of(paths)
        whole = [path.absolute() for path in paths]
        inputs |= file_input("spgemm_file_multigrid", f"{a} × {p}", *whole[1:])
        inputs |= file_input("spgemm_file_multigrid", f"{r} × ({a} × {p})", *whole)
    return inputs


def parse_options() -> argparse.Namespace:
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
    for flag, matrices, meaning in (
        ("--product", ("A", "B"), "also time A·B"),
        ("--rap", ("R", "A", "P"), "also time A·P, and R times that"),
    ):
        add(
            flag,
            type=Path,
            nargs=len(matrices),
            action="append",
            default=[],
            metavar=matrices,
            help=f"{meaning}; may be repeated",
        )
    loaded_peers.add_option(parser)
    command.add_peer_timeout(parser, seconds=120)
    return parser.parse_args()


def main() -> bool:
    options = parse_options()
    command.built_program(options.build, "longstride_benchmarks")
    if options.download:
        options.folder = options.folder or command.RESULTS / "matrices"
        collection.download(options.folder, options.collection_url)

    runner = benchmarks.Runner(options, file_inputs(options))
    kernels = "spgemm_file" if options.no_generated else "spgemm"
    names = [name for name in runner.names() if name.startswith(kernels)]
    if not names:
        raise command.nothing_chosen(options.only)
    options.output.mkdir(parents=True, exist_ok=True)
    entries = runner.run(names)
    comparisons = comparisons_of(entries)
    problems = failures_in(measurements_of(entries)) + list(
        dict.fromkeys(problem for comparison in comparisons for problem in wrong_counts(comparison))
    )
    if not any(comparison.ours for comparison in comparisons):
        problems.append(f"{title_of(OURS)} ran on no matrix")

    text = tables.as_markdown(result_table(comparisons))
    if summaries := summaries_of(comparisons):
        text += "\n" + tables.as_markdown(tables.summary_table(summaries))
    text += "\n" + tables.as_markdown(html_page.setting_table(runner.context))
    files.write_result(
        options.output / "spgemm.json",
        {"context": runner.context, "problems": problems, "benchmarks": entries},
    )
    files.write_text(options.output / "spgemm.md", text)
    files.write_text(options.output / "spgemm.svg", plot(comparisons, runner.context["device"]))
    print(text, *problems, f"results: {options.output}/spgemm.{{md,json,svg}}", sep="\n")
    return not problems
