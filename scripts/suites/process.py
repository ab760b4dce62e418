"""Runs a test or benchmark program so that its crash or hang costs only itself."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .command import Refusal


@dataclass
class Ending:
    problem: str  # Empty if the program ended with status 0.
    output: str
    seconds: float


def run(
    arguments: Sequence[str | Path], timeout: float, variables: Mapping[str, str] | None = None
) -> Ending:
    start = time.monotonic()
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**os.environ, **(variables or {})},
            start_new_session=True,
        )
        try:
            problem = describe(child.wait(timeout))
        except subprocess.TimeoutExpired:
            problem = f"hung: no result after {timeout:g} s"
        finally:
            kill(child)
        log.seek(0)
        return Ending(problem, log.read().decode(errors="replace"), time.monotonic() - start)


def kill(child: subprocess.Popen[bytes], after: float = 0) -> None:
    """Ends a child that leads a session, with all that it started."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(after)
    with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(child.pid, signal.SIGKILL)
        child.wait(10)  # A process stuck in a driver may never end.


def describe(status: int) -> str:
    if status < 0:
        return f"crashed: {signal.strsignal(-status)}"
    return f"exit status {status}" if status else ""


def output_of(
    arguments: Sequence[str | Path], timeout: float, variables: Mapping[str, str] | None = None
) -> str:
    ending = run(arguments, timeout, variables)
    if ending.problem:
        raise Refusal(
            f"{arguments[0]} does not start ({ending.problem}): {' '.join(ending.output.split())[-400:]}"
        )
    return ending.output
