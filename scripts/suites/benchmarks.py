"""Runs longstride_benchmarks, with a process for each input."""

from __future__ import annotations

import argparse
import contextlib
import itertools
import json
import math
import re
import tempfile
import time
from pathlib import Path

from . import command, loaded_peers, machine, process
from .files import Json
from .measurements import escaped, name_of, shown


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


# For each kernel/input, the flags that name its files.
FileInputs = dict[str, list[str]]


def file_input(
    kernel: str, name: str, *matrices: Path, transposed: Path | None = None
) -> FileInputs:
    key = f"{kernel}/{escaped(name)}"
    flags = [f"--input={key}", *(f"--matrix={path}" for path in matrices)]
    return {key: flags + ([f"--transposed={transposed}"] if transposed else [])}


def input_of(name: str) -> str:
    return name.rsplit("/", 2)[0]


class Runner:
    def __init__(self, options: argparse.Namespace, inputs: FileInputs) -> None:
        self.options = options
        self.inputs = inputs
        self.program = command.built_program(options.build, "longstride_benchmarks")
        self.context = machine.context_of(self.program, options)
        self.peers = loaded_peers.libraries_of(options)

    def names(self) -> list[str]:
        """Those that --only chooses."""
        flags = [flag for flags in self.inputs.values() for flag in flags]
        flags += loaded_peers.flags_of(self.options)
        listing = process.output_of(
            [self.program, "--benchmark_list_tests", *flags], self.options.timeout
        )
        names = [name_of(line) for line in listing.splitlines() if line.endswith("/manual_time")]
        return [name for name in names if any(t in shown(name) for t in self.options.only or [""])]

    def run(self, names: list[str]) -> list[Json]:
        """Returns Google Benchmark's entries: one for each repetition, or one with an error."""
        entries = []
        inputs = [(key, list(group)) for key, group in itertools.groupby(names, input_of)]
        for number, (key, group) in enumerate(inputs, 1):
            command.progress(f"[{number}/{len(inputs)}] {shown(key)}")
            loaded = [name for name in group if self.flags_of_peer(name)]
            timeout = self.options.timeout
            if built_in := [name for name in group if name not in loaded]:
                start = time.monotonic()
                entries += self.run_isolating_crashes(built_in, timeout)
                if loaded:
                    allowance = math.ceil(3 * (time.monotonic() - start))
                    timeout = min(timeout, self.options.peer_timeout + allowance)
            for name in loaded:
                entries += self.run_isolating_crashes([name], timeout)
        return entries

    def flags_of_peer(self, name: str) -> list[str]:
        """A loaded peer has a process to itself."""
        contender = name.rpartition("/")[2]
        return [f"--peer={contender}={self.peers[contender]}"] if contender in self.peers else []

    def run_isolating_crashes(self, names: list[str], timeout: float) -> list[Json]:
        entries, problem = self.run_process(names, timeout)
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
            return [
                entry for name in names for entry in self.run_isolating_crashes([name], timeout)
            ]
        return entries

    def run_process(self, names: list[str], timeout: float) -> tuple[list[Json], str]:
        # The process knows no other file, so any character may stand for a special one.
        pattern = "|".join(re.sub(r"[][^$*+?(){}|\\]", ".", name) for name in names)
        runs_blas = any("/openblas:" in name for name in names)
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder, "result.json")
            ending = process.run(
                [
                    self.program,
                    f"--benchmark_filter=^({pattern})/",
                    f"--benchmark_repetitions={self.options.repetitions}",
                    f"--benchmark_out={result}",
                    *self.inputs.get(input_of(names[0]), []),
                    *self.flags_of_peer(names[0]),
                ],
                timeout,
                machine.variables_for(self.context, runs_blas),
            )
            if not ending.problem:
                with contextlib.suppress(OSError, ValueError):
                    parsed = json.loads(result.read_text(errors="replace"))
                    self.context = {**parsed["context"], **self.context}
                    return [
                        entry for entry in parsed["benchmarks"] if entry["run_type"] == "iteration"
                    ], ""
        return [], ending.problem or "wrote no result"
