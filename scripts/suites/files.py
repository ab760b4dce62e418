"""Result files: written whole or not at all, and read only in a format that is known."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .command import Refusal

FORMAT_VERSION = 1
Json = dict[str, Any]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with temporary.open("wb") as file:
            yield file
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def write_result(path: Path, result: Json) -> None:
    write_text(path, json.dumps({"format_version": FORMAT_VERSION, **result}, indent=1) + "\n")


@contextmanager
def understanding(path: Path) -> Iterator[None]:
    """Turns what goes wrong with a result's contents into a message about its file."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise Refusal(f"{path} is damaged: {type(error).__name__}: {error}") from error


def read_result(path: Path, *keys: str) -> Json:
    try:
        result = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} is not JSON: {error}") from error
    if not isinstance(result, dict) or "format_version" not in result:
        raise Refusal(f"{path} is not a Longstride result: it has no format_version")
    if result["format_version"] != FORMAT_VERSION:
        raise Refusal(
            f"{path} has format version {result['format_version']}; this release reads {FORMAT_VERSION}"
        )
    for key in keys:
        if key not in result:
            raise Refusal(f"{path} is another kind of result: it has no {key}")
    return result
