"""Measures speed on inputs that are drawn at random, against each peer at its best."""

from __future__ import annotations

import time

from . import benchmarks, command, files, html_page, loaded_peers
from .measurements import failures_in
from .surveys import report, runner
from .surveys.results import Result, measurements_in, summaries_of

SECONDS_BETWEEN_WRITES = 1


def stored_form(running: runner.Runner, results: list[Result]) -> files.Json:
    return {
        "context": running.context,
        "seed": running.seed,
        "unfinished_cases": len(running.cases) - len(results),
        "problems": failures_in(measurements_in(results)),
        "summaries": [
            {
                "survey": summary.kernel,
                "operation": summary.operation,
                "group": summary.group,
                "against": summary.peer,
                "cases": len(summary.ratios),
                "geometric_mean": summary.mean,
                "tenth_percentile": summary.tenth_percentile,
                "least": min(summary.ratios),
            }
            for summary in summaries_of(results)
        ],
        "cases": [
            {"name": result.name, "replay": running.replay_command(result), **result.as_json()}
            for result in results
        ],
    }


def main() -> bool:
    parser = benchmarks.benchmark_parser(__doc__, "survey")
    command.add_seed(parser, "seed of the draws")
    parser.add_argument("--no-peers", action="store_true", help="time only Longstride")
    loaded_peers.add_option(parser)
    command.add_peer_timeout(parser)
    options = parser.parse_args()
    running = runner.Runner(options, options.seed)
    if not running.cases:
        raise command.nothing_chosen(options.only)
    options.output.mkdir(parents=True, exist_ok=True)

    path = options.output / "survey.json"
    results: list[Result] = []
    written = 0.0
    try:
        for result in running.run(running.cases, not options.no_peers):
            results.append(result)
            if time.monotonic() - written > SECONDS_BETWEEN_WRITES:
                files.write_result(path, stored_form(running, results))
                written = time.monotonic()
    finally:
        if results:
            files.write_result(path, stored_form(running, results))

    problems = failures_in(measurements_in(results))
    if not problems and all(found.error for found in measurements_in(results).values()):
        problems.append("every case was skipped")
    page = html_page.render(
        running.context,
        problems,
        [report.pictures_as_html(results), report.tables_as_html(results, running.replay_command)],
    )
    files.write_text(options.output / "report.html", page)
    print(
        report.as_text(results, running.replay_command),
        f"{'FAILED' if problems else 'PASSED'}: {len(results)} cases, seed {options.seed}",
        *problems,
        f"results: {path}",
        f"report: {options.output / 'report.html'}",
        sep="\n",
    )
    return not problems
