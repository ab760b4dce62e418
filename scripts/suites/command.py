"""What the commands share: options, errors and progress."""

from __future__ import annotations

import argparse
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn

SCRIPTS = Path(__file__).resolve().parents[1]
ROOT = SCRIPTS.parent
# An installation has the programs beside the scripts, and no folder of its own to write to.
IS_INSTALLED = (SCRIPTS / "bin").is_dir()
DEFAULT_BUILD = SCRIPTS if IS_INSTALLED else ROOT / "build/default"
RESULTS = Path("longstride-results") if IS_INSTALLED else ROOT / "build"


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
        default=DEFAULT_BUILD,
        metavar="DIR",
        help="a folder with the programs in its bin (default: %(default)s)",
    )
    add(
        "--output",
        type=Path,
        default=RESULTS / name,
        metavar="DIR",
        help="where results go (default: %(default)s)",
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


def add_seed(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "--seed",
        type=int,
        default=int(time.strftime("%Y%m%d")),
        metavar="S",
        help=f"{meaning} (default: today's date)",
    )


def add_peer_timeout(parser: argparse.ArgumentParser, seconds: int = 5) -> None:
    parser.add_argument(
        "--peer-timeout",
        type=positive,
        default=seconds,
        metavar="SECONDS",
        help="stop a peer that needs this much more than thrice our time (default: %(default)s)",
    )


def nothing_chosen(only: list[str] | None) -> Refusal:
    return Refusal(f"no case has {' or '.join(map(repr, only or ['']))} in its name")


def chosen(names: list[str], only: list[str] | None) -> list[str]:
    found = [name for name in names if any(text in name for text in only or [""])]
    if not found:
        raise nothing_chosen(only)
    return found


def built_program(build: Path, name: str) -> Path:
    program = build.resolve() / "bin" / name
    if not os.access(program, os.X_OK):
        raise Refusal(f"{program} is not built; run scripts/test, or name a build with --build")
    return program


def require_backend(platform: Mapping[str, str], wanted: str | None) -> None:
    if wanted is not None and platform["backend"].lower() != wanted.lower():
        raise Refusal(f"the build runs on {platform['backend']}, not on {wanted}")
