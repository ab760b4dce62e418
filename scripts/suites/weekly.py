"""Runs the benchmarks, stores the results, writes a report, and fails on a regression."""

from __future__ import annotations

from pathlib import Path

from . import benchmarks, command, files, weekly_report
from .history import Run, earlier_runs, regressions_in
from .measurements import our_failures


def main() -> bool:
    parser = benchmarks.benchmark_parser(__doc__, "weekly")
    add = parser.add_argument
    add(
        "--history",
        type=Path,
        metavar="DIR",
        help="where runs are kept (default: history in the output folder)",
    )
    add(
        "--matrices",
        type=Path,
        metavar="DIR",
        help="also solve with and square these Matrix Market files",
    )
    add("--accept", action="store_true", help="make this run the new baseline")
    options = parser.parse_args()
    history = options.history or options.output / "history"

    runner = benchmarks.Runner(options, benchmarks.matrices_in(options.matrices))
    history.mkdir(parents=True, exist_ok=True)
    earlier = earlier_runs(history, runner.context)
    entries = runner.run(runner.names())
    run = Run(runner.context, entries, options.accept)
    if not options.accept and (suspects := regressions_in(run, earlier)):
        command.progress(f"Running {len(suspects)} slower benchmarks again")
        again = regressions_in(Run(runner.context, runner.run(list(suspects))), earlier)
        run.regressions = {name: min(suspects[name], slowdown) for name, slowdown in again.items()}

    problems = our_failures(entries) + [
        f"{name}: takes {slowdown:.2f} times as long as its baseline"
        for name, slowdown in run.regressions.items()
    ]
    if not run.ours and not problems:
        problems.append("every benchmark was skipped")
    stored = run.store(history)
    files.write_text(
        options.output / "report.html", weekly_report.render([*earlier, run], problems)
    )
    print(
        f"{'FAILED' if problems else 'PASSED'}: {len(run.ours)} benchmarks",
        *problems,
        f"results: {stored}",
        f"report: {options.output / 'report.html'}",
        sep="\n",
    )
    return not problems
