"""One longstride_survey process serves many cases, and is replaced when it crashes or hangs."""

from __future__ import annotations

import os
import select
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from .. import process


class Refused(Exception):
    """The worker gives this cause, and lives on."""


class Lost(Exception):
    """The worker has crashed or was stopped."""


class Worker:
    def __init__(
        self, program: Path, variables: Mapping[str, str], flags: Sequence[str] = ()
    ) -> None:
        self.arguments = [str(program), *flags]
        self.variables = variables
        self.child: subprocess.Popen[bytes] | None = None

    def ask(self, seconds: float, *request: object) -> list[str]:
        self.child = self.child or subprocess.Popen(
            self.arguments,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **self.variables},
            start_new_session=True,
        )
        try:
            kind, *fields = reply_of(self.child, "\t".join(map(str, request)), seconds).split("\t")
        except Lost:
            self.stop()
            raise
        if kind == "refusal":
            raise Refused(" ".join(fields))
        return fields

    def stop(self) -> None:
        if child := self.child:
            self.child = None
            process.kill(child)
            for pipe in filter(None, (child.stdin, child.stdout)):
                pipe.close()


def reply_of(child: subprocess.Popen[bytes], request: str, seconds: float) -> str:
    assert child.stdin and child.stdout
    deadline = time.monotonic() + seconds
    received = b""
    try:
        child.stdin.write(f"{request}\n".encode())
        while select.select([child.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
            if not (chunk := child.stdout.read(1 << 16)):
                raise BrokenPipeError
            received = received[-(1 << 16) :] + chunk
            for line in received.decode(errors="replace").split("\n")[:-1]:
                if line.partition("\t")[0] in ("answer", "refusal"):
                    return line
    except BrokenPipeError:
        process.kill(child, after=10)
        words = " ".join(received.decode(errors="replace").split())[-300:]
        cause = process.describe(child.returncode or 0) or "ended without a result"
        raise Lost(f"failed: {cause}" + (f" ({words})" if words else "")) from None
    raise Lost(f"failed: stopped with no result after {seconds:.0f} s")
