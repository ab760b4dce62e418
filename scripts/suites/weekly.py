"""Runs the named cases and the surveys, stores and reports them, and fails on a regression."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import benchmarks, command, files, weekly_report
from .history import Run, earlier_runs, is_tracked_by, regressions_in
from .matrix_folder import matrices_in
from .measurements import failures_in, measurements_of, shown
from .surveys import runner
from .surveys.results import measurements_in

SURVEY_SEED = 1


def parse_options() -> argparse.Namespace:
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
    command.add_peer_timeout(parser)
    return parser.parse_args()


def confirmed_regressions(
    run: Run, earlier: list[Run], named: benchmarks.Runner, surveys: runner.Runner | None
) -> dict[str, float]:
    suspects = regressions_in(run, earlier)
    if not suspects:
        return {}
    command.progress(f"Running {len(suspects)} slower benchmarks again")
    again = Run(
        run.context,
        named.run([name for name in measurements_of(run.benchmarks) if name in suspects]),
    )
    if surveys:
        cases = [(r.survey, r.case) for r in run.surveys if is_tracked_by(r, suspects)]
        again.surveys = list(surveys.run(cases, with_peers=False))
    return {
        name: min(suspects[name], slowdown)
        for name, slowdown in regressions_in(again, earlier).items()
        if name in suspects
    }


def main() -> bool:
    options = parse_options()
    history = options.history or options.output / "history"
    inputs: benchmarks.FileInputs = {}
    for kernel in ("solve_file", "spgemm_file"):
        for name, path in matrices_in(options.matrices).items():
            inputs |= benchmarks.file_input(kernel, name, path)
    named = benchmarks.Runner(options, inputs)
    names = named.names()
    # A build of an earlier release has only the named cases.
    has_surveys = named.program.with_name(runner.PROGRAM).exists()
    surveys = runner.Runner(options, SURVEY_SEED) if has_surveys else None
    if not names and not (surveys and surveys.cases):
        raise command.nothing_chosen(options.only)

    for folder in (options.output, history):
        folder.mkdir(parents=True, exist_ok=True)
    earlier, notes = earlier_runs(history, named.context)
    if not surveys:
        notes.append(f"no survey ran: the build has no {runner.PROGRAM}")
    for note in notes:
        command.progress(f"warning: {note}")

    entries = named.run(names)
    results = list(surveys.run(surveys.cases)) if surveys else []
    run = Run(named.context | {"seed": SURVEY_SEED}, entries, options.accept, surveys=results)
    if not options.accept:
        run.regressions = confirmed_regressions(run, earlier, named, surveys)
    problems = failures_in(measurements_of(entries) | measurements_in(results)) + [
        f"{shown(name)}: takes {slowdown:.2f} times as long as its baseline"
        for name, slowdown in run.regressions.items()
    ]
    if not run.ours and not problems:
        problems.append("every benchmark was skipped")
    stored = run.store(history)
    replay = surveys.replay_command if surveys else str
    files.write_text(
        options.output / "report.html",
        weekly_report.render([*earlier, run], problems, notes, replay),
    )
    print(
        f"{'FAILED' if problems else 'PASSED'}: {len(run.ours)} benchmarks",
        *problems,
        f"results: {stored}",
        f"report: {options.output / 'report.html'}",
        sep="\n",
    )
    return not problems
