"""Runs drawn cases, trial by trial."""

from __future__ import annotations

import argparse
import contextlib
import math
import shlex
import time
from collections.abc import Iterator
from pathlib import Path

from .. import command, loaded_peers, machine
from ..measurements import BEST_PEER, OURS, Measurement
from .catalogue import Survey, drawn_cases
from .draws import Case
from .results import Result
from .worker import Lost, Refused, Worker

PROGRAM = "longstride_survey"
# A run this long needs no warm-up, unless it is a library's first, which also loads its code.
PATIENCE_SECONDS = 1.0
LOADING_SECONDS = 30


class Runner:
    def __init__(self, options: argparse.Namespace, seed: int) -> None:
        self.options = options
        self.seed = seed
        self.program = command.built_program(options.build, PROGRAM)
        self.context = machine.context_of(self.program, options)
        self.cases = drawn_cases(seed, machine.is_host(self.context), options.only)
        self.loaded: set[str] = set()

    def replay_command(self, result: Result) -> str:
        words: list[str | Path] = [command.SCRIPTS / "survey", "--seed", str(self.seed)]
        words += ["--only", result.name, "--output", self.options.output.resolve() / "replay"]
        if self.options.build != command.DEFAULT_BUILD:
            words += ["--build", self.options.build.resolve()]
        for contender, path in loaded_peers.libraries_of(self.options).items():
            name = contender.rpartition(":")[0]
            words += ["--peer", f"{name}={path}" if name else path]
        return shlex.join(map(str, words))

    def run(self, cases: list[tuple[Survey, Case]], with_peers: bool = True) -> Iterator[Result]:
        flags = loaded_peers.flags_of(self.options)
        worker = Worker(self.program, {}, flags)
        try:
            for number, (survey, case) in enumerate(cases, 1):
                uses_blas = survey.name in ("gemm", "square") or case.input.startswith("gemm:")
                variables = machine.variables_for(self.context, uses_blas)
                if variables != worker.variables:
                    worker.stop()
                    worker = Worker(self.program, variables, flags)
                start = time.monotonic()
                result = self.run_case(worker, survey, case, with_peers)
                command.progress(
                    f"[{number}/{len(cases)}] {result.name}: {outcome_of(result)}"
                    f" ({time.monotonic() - start:.1f} s)"
                )
                yield result
        finally:
            worker.stop()

    def run_case(self, worker: Worker, survey: Survey, case: Case, with_peers: bool) -> Result:
        result = Result(survey, case)
        opening = (self.options.timeout, "open", survey.name, case.input)
        try:
            names = worker.ask(*opening)
        except (Lost, Refused) as error:
            names = []
            result.trials[f"{next(iter(survey.operations))}/{OURS}"] = failure(error)

        our_seconds: dict[str, float] = {}
        lost: dict[str, str] = {}
        for number, name in enumerate(names):
            operation, contender = name.split("/")
            if contender != OURS and not with_peers:
                continue
            if contender in lost:
                result.trials[name] = failure(f"skipped: it failed in {lost[contender]}")
                continue
            is_loaded = f"{survey.name}/{name}" in self.loaded
            limit = self.options.timeout
            if contender != OURS:
                allowance = 3 * our_seconds.get(operation, 0) + (
                    0 if is_loaded else LOADING_SECONDS
                )
                limit = min(limit, self.options.peer_timeout + allowance)
            start = time.monotonic()
            try:
                if worker.child is None:
                    worker.ask(*opening)
                patience = PATIENCE_SECONDS if is_loaded else math.inf
                answer = worker.ask(limit, "time", number, self.options.repetitions, patience)
                result.trials[name] = measurement_of(answer)
            except (Lost, Refused) as error:
                result.trials[name] = failure(error)
                if isinstance(error, Lost):
                    lost[contender] = operation
            self.loaded.add(f"{survey.name}/{name}")
            our_seconds.setdefault(operation, time.monotonic() - start)
        return result


def failure(cause: object) -> Measurement:
    return Measurement({}, error=str(cause))


def measurement_of(answer: list[str]) -> Measurement:
    fields = dict(field.split("=") for field in answer)
    times = [float(f"{1e3 * float(text):.5g}") for text in fields.pop("seconds").split(",")]
    return Measurement({name: float(text) for name, text in fields.items()}, times)


def outcome_of(result: Result) -> str:
    name, ours = next(iter(result.trials.items()))
    words = ours.error or f"{ours.median:.3g} ms"
    with contextlib.suppress(KeyError):
        words += f", {result.ratios(name.partition('/')[0])[BEST_PEER]:.2f}×"
    return words
