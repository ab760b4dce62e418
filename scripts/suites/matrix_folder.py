"""The Matrix Market files in a user's folder, each under a name of its own."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .command import Refusal

ENDING = re.compile(r"\.mtx(\.gz)?$", re.IGNORECASE)


def short_name(path: str | Path) -> str:
    return ENDING.sub("", Path(path).name) or Path(path).name


def files_below(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Follows links, except round in a circle. A link keeps its own name."""
    if folder.resolve() in above:
        return
    for path in sorted(folder.iterdir()):
        if os.path.isdir(path):
            if os.access(path, os.R_OK | os.X_OK):  # Not lost+found.
                yield from files_below(path, above | {folder.resolve()})
        # macOS keeps a file's attributes in ._NAME on other systems' disks.
        elif ENDING.search(path.name) and not path.name.startswith("._"):
            yield path


def matrices_in(folder: Path | None) -> dict[str, Path]:
    """A name has no folder and no ending, unless it takes those to tell two files apart."""
    if folder is None:
        return {}
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder")
    names = {path: short_name(path) for path in files_below(folder)}
    if not names:
        raise Refusal(f"there is no .mtx or .mtx.gz file in {folder}")
    while max((counts := Counter(names.values())).values()) > 1:
        names |= {p: str(p.relative_to(folder)) for p, name in names.items() if counts[name] > 1}
    return {name: path.absolute() for path, name in names.items()}
