"""Seeded random sizes, and the cases that are drawn from them."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass
class Case:
    input: str  # All that longstride_survey needs to make the data.
    groups: list[str]  # The first gives the case its colour in a picture.
    sizes: dict[str, float]  # What a picture may plot it against, besides our counters.


class Draw:
    """Uses only random(), the one method whose numbers Python keeps the same between versions."""

    def __init__(self, seed: str, on_host: bool) -> None:
        self.fraction = random.Random(seed).random
        self.on_host = on_host
        self.scale = 0.1 if on_host else 1.0

    def whole(self, least: float, most: float) -> int:
        """Log-uniform, with both ends."""
        return int(least * ((most + 1) / least) ** self.fraction())

    def size(self, least: float, most: float) -> int:
        """A count of elements or of work, which is a tenth as large on a CPU."""
        return self.whole(self.scale * least, self.scale * most)

    def side(self, least: float, most: float, dimensions: int) -> int:
        """Of a square or a cube with size(least, most) points."""
        return round(math.pow(self.size(least, most), 1 / dimensions))

    def choice(self, options: Sequence[T]) -> T:
        return options[int(self.fraction() * len(options))]


def distinct(count: int, draw_case: Callable[[], Case | None]) -> list[Case]:
    found: dict[str, Case] = {}
    while len(found) < count:
        if case := draw_case():
            found[case.input] = case
    return list(found.values())
