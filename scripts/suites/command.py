"""What the commands share: options, errors and progress."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]


class Refusal(Exception):
    """A cause to show the user in one line."""


def run(main: Callable[[], bool]) -> NoReturn:
    # As an exception, the signal also ends the program that is being waited for.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("error: terminated"))
    try:
        sys.exit(0 if main() else 1)
    except (Refusal, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("error: interrupted")


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def suite_parser(description: str | None, name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add(
        "--build",
        type=Path,
        default=ROOT / "build/default",
        metavar="DIR",
        help="a finished build (default: build/default)",
    )
    add(
        "--output",
        type=Path,
        default=ROOT / "build" / name,
        metavar="DIR",
        help=f"where results go (default: build/{name})",
    )
    add(
        "--require-backend", metavar="NAME", help="fail on another back end than this, such as Cuda"
    )
    add(
        "--only",
        action="append",
        metavar="TEXT",
        help="only cases whose name contains this; may be repeated",
    )
    add(
        "--timeout",
        type=positive,
        default=3600,
        metavar="SECONDS",
        help="after this a case counts as hung (default: 3600)",
    )
    return parser


def chosen(names: list[str], only: list[str] | None) -> list[str]:
    found = [name for name in names if any(text in name for text in only or [""])]
    if not found:
        raise Refusal(f"no case has {' or '.join(map(repr, only or ['']))} in its name")
    return found


def built_program(build: Path, name: str) -> Path:
    program = build.resolve() / "bin" / name
    if not os.access(program, os.X_OK):
        raise Refusal(f"{program} is not built; run scripts/test, or name a build with --build")
    return program


def require_backend(platform: Mapping[str, str], wanted: str | None) -> None:
    if wanted is not None and platform["backend"].lower() != wanted.lower():
        raise Refusal(f"the build runs on {platform['backend']}, not on {wanted}")
