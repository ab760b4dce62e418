"""Runs longstride_benchmarks, with a process for each input."""

from __future__ import annotations

import argparse
import contextlib
import itertools
import json
import os
import re
import socket
import tempfile
from collections.abc import Callable
from datetime import datetime, timezone
from pathlib import Path

from . import command, process
from .files import Json
from .measurements import name_of


def benchmark_parser(description: str | None, name: str) -> argparse.ArgumentParser:
    parser = command.suite_parser(description, name)
    parser.add_argument(
        "--repetitions",
        type=command.positive,
        default=5,
        metavar="N",
        help="timed runs of each benchmark (default: 5)",
    )
    return parser


def matrices_in(folder: Path | None) -> list[Path]:
    if folder is None:
        return []
    found = sorted(
        path.resolve()
        for path in folder.rglob("*")
        if path.name.lower().endswith((".mtx", ".mtx.gz"))
    )
    if not found:
        raise command.Refusal(f"there is no .mtx or .mtx.gz file in {folder}")
    return found


class Runner:
    def __init__(self, options: argparse.Namespace, matrices: list[Path]) -> None:
        self.options = options
        self.matrices = matrices
        self.program = command.built_program(options.build, "longstride_benchmarks")
        self.context: Json = {
            "date": datetime.now(timezone.utc).isoformat(),
            "host_name": socket.gethostname(),
            **process.platform_of(self.program, options.timeout),
        }
        command.require_backend(self.context, options.require_backend)
        options.output.mkdir(parents=True, exist_ok=True)

    def names(self, wanted: Callable[[str], bool] = lambda _: True) -> list[str]:
        listing = process.output_of(
            [self.program, "--benchmark_list_tests", *self.matrices], self.options.timeout
        )
        names = [name_of(line) for line in listing.splitlines() if line.endswith("/manual_time")]
        return command.chosen(list(filter(wanted, names)), self.options.only)

    def run(self, names: list[str]) -> list[Json]:
        """Returns Google Benchmark's entries: one for each repetition, or one with an error."""
        entries = []
        inputs = [
            (key, list(group))
            for key, group in itertools.groupby(names, lambda name: name.rsplit("/", 2)[0])
        ]
        for number, (key, group) in enumerate(inputs, 1):
            command.progress(f"[{number}/{len(inputs)}] {key}")
            entries += self.run_isolating_crashes(group)
        return entries

    def run_isolating_crashes(self, names: list[str]) -> list[Json]:
        entries, problem = self.run_process(names)
        if problem and len(names) == 1:
            return [
                {
                    "name": names[0],
                    "run_type": "iteration",
                    "error_occurred": True,
                    "error_message": f"failed: {problem}",
                }
            ]
        if problem:
            return [entry for name in names for entry in self.run_isolating_crashes([name])]
        return entries

    def run_process(self, names: list[str]) -> tuple[list[Json], str]:
        pattern = "|".join(re.sub(r"[][.^$*+?(){}|\\]", r"\\\g<0>", name) for name in names)
        # Threads that stay in place time more steadily, but a peer's own threads would inherit one place.
        binds = "OMP_PROC_BIND" not in os.environ and not any(
            name.endswith("/openblas") for name in names
        )
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder, "result.json")
            ending = process.run(
                [
                    self.program,
                    f"--benchmark_filter=^({pattern})/",
                    f"--benchmark_repetitions={self.options.repetitions}",
                    f"--benchmark_out={result}",
                    *self.matrices,
                ],
                self.options.timeout,
                {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"} if binds else {},
            )
            if not ending.problem:
                with contextlib.suppress(OSError, ValueError):
                    parsed = json.loads(result.read_text(errors="replace"))
                    self.context = {**parsed["context"], **self.context}
                    return [
                        entry for entry in parsed["benchmarks"] if entry["run_type"] == "iteration"
                    ], ""
        return [], ending.problem or "wrote no result"
