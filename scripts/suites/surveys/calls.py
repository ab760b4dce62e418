"""The cases of the survey of small calls."""

from __future__ import annotations

from functools import partial

from .draws import Case, Draw, distinct


def gemm_case(draw: Draw, is_padded: bool) -> Case | None:
    m, n, k = draw.whole(1, 2**17), draw.whole(1, 2**11), draw.whole(1, 2**17)
    # A CPU lags further in arithmetic than in memory.
    most_work = 5e8 / (50 if draw.on_host else 1)
    if m * k + k * n + m * n > 4e6 * draw.scale or not 1e3 <= m * n * k <= most_work:
        return None
    if is_padded and min(m, n, k) == 1:
        return None
    padding = f":pad{draw.whole(1, 32)}" if is_padded else ""
    name = f"gemm:double:{m}x{n}x{k}:{draw.choice('NT')}N:beta{draw.choice((0, 1))}{padding}"
    return Case(name, ["padded" if is_padded else "packed"], {"m × n × k": m * n * k})


def strata(draw: Draw, least: float, most: float, count: int) -> list[int]:
    """A size from each of `count` ranges, so that few cases still cover them all."""
    ratio = (max(most * draw.scale, 10 * least) / least) ** (1 / count)
    return [draw.whole(least * ratio**i, least * ratio ** (i + 1)) for i in range(count)]


def matrix(draw: Draw, family: str, rows: int) -> str:
    if family == "mesh":
        unknowns = draw.choice((1, 2, 3))
        return f"mesh:{rows // unknowns}:{draw.whole(10, 60 // unknowns)}:{unknowns}"
    return f"{family}:{round(rows ** (1 / (2 if family == 'stencil5' else 3)))}"


def matrix_cases(draw: Draw, kind: str, sizes: dict[str, list[int]]) -> list[Case]:
    return [
        Case(
            f"{kind}:{matrix(draw, family, rows)}", ["meshes" if family == "mesh" else "grids"], {}
        )
        for family, counts in sizes.items()
        for rows in counts
    ]


def call_cases(draw: Draw) -> list[Case]:
    products = {"stencil5": 4, "stencil7": 4, "stencil27": 4, "mesh": 6}
    plans = {"stencil5": 2, "stencil7": 2, "mesh": 2}
    return [
        *distinct(40, partial(gemm_case, draw, False)),
        *distinct(20, partial(gemm_case, draw, True)),
        *(Case(f"vectors:{n}", ["vectors"], {"elements": n}) for n in strata(draw, 1e3, 3e6, 10)),
        *matrix_cases(draw, "spmv", {f: strata(draw, 1e3, 1e6, n) for f, n in products.items()}),
        *matrix_cases(draw, "plans", {f: strata(draw, 1e3, 1e5, n) for f, n in plans.items()}),
    ]
