"""Other people's SpGEMM, as shared libraries that --peer names."""

from __future__ import annotations

import argparse
import os
import re
from pathlib import Path

from .command import Refusal
from .measurements import TITLES


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        metavar="[NAME=]LIBRARY",
        help="also time this shared library's SpGEMM; may be repeated, and of those with one NAME the fastest counts",
    )


def plain(name: str) -> str:
    """Other characters separate the parts of a benchmark's name."""
    return re.sub(r"[^\w.+-]", "_", name)


def libraries_of(options: argparse.Namespace) -> dict[str, Path]:
    """By contender. A library under a NAME is a setting of that peer."""
    found: dict[str, Path] = {}
    for text in getattr(options, "peer", []):
        name, _, file = ("", "", text) if os.path.isfile(text) else text.partition("=")
        if not os.path.isfile(file):
            raise Refusal(f"there is no file {file or text}")
        own_name = plain(re.sub(r"^lib(?=[^.])|\.so(\.\d+)*$", "", Path(file).name))
        contender = f"{plain(name)}:{own_name}" if name else own_name
        if contender in found or contender.partition(":")[0] in ("", *TITLES):
            raise Refusal(f"the name {contender} is taken; choose one with --peer NAME={file}")
        found[contender] = Path(file).absolute()
    return found


def flags_of(options: argparse.Namespace) -> list[str]:
    return [f"--peer={contender}={path}" for contender, path in libraries_of(options).items()]
