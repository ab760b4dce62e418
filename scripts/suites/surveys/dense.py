"""The cases of the dense surveys."""

from __future__ import annotations

import math
from functools import partial

from .draws import Case, Draw, distinct

Shape = tuple[int, int, int, str, int]  # m, n, k, N or T for A and for B, beta.
APPLICATIONS = {
    "square": 4,
    "update": 3,
    "gram": 4,
    "tall update": 4,
    "few columns": 3,
    "few columns, transposed": 3,
    "tall times vector": 2,
    "dot": 2,
}
SCALARS = ("double", "float", "complex128", "complex64")
ELEMENT_BYTES = {"16_bytes": 16, "8_bytes": 8, "4_bytes": 4, "2_bytes": 2, "1_byte": 1}
NARROW_ELEMENTS = "1 or 2 bytes"
BATCH_LAYOUTS = {"left": "batch index first in memory", "right": "batch index last in memory"}


def any_shape(draw: Draw) -> Shape | None:
    m, n, k = (draw.whole(1, draw.scale * 2**22) for _ in range(3))
    elements = (m * k + k * n + m * n) / draw.scale
    # A CPU lags further in arithmetic than in memory.
    work = m * n * k * (50 if draw.on_host else 1)
    if elements > 2.5e8 or work > 1e11 or (elements < 4e6 and work < 5e8):
        return None
    return m, n, k, draw.choice("NT") + draw.choice("NT"), draw.choice((0, 1))


def application_shape(draw: Draw, kind: str) -> Shape:
    square = draw.whole(64, 3000 * math.sqrt(draw.scale))
    large, huge = draw.side(7000**2, 9000**2, 2), draw.side(8000**2, 15000**2, 2)
    tall, width, few = round(2e6 * draw.scale), draw.whole(17, 150), draw.whole(1, 16)
    return {
        "square": (square, square, square, "NN", 0),
        "update": (large, large, draw.whole(32, 256), "NT", 1),
        "gram": (width, width, tall, "TN", 0),
        "tall update": (tall, width, width, "NN", 1),
        "few columns": (huge, few, huge, "NN", 0),
        "few columns, transposed": (huge, few, huge, "TN", 0),
        "tall times vector": (tall, 1, draw.whole(30, 100), "NN", 0),
        "dot": (1, 1, draw.size(1e7, 1e8), "TN", 0),
    }[kind]


def gemm_case(draw: Draw, scalar: str, kind: str | None) -> Case | None:
    shape = application_shape(draw, kind) if kind else any_shape(draw)
    if shape is None:
        return None
    m, n, k, transposes, beta = shape
    return Case(
        f"{scalar}:{m}x{n}x{k}:{transposes}:beta{beta}",
        [scalar, "application shapes" if kind else "any shape"],
        {"the least of m, n and k": min(m, n, k), "m × n × k": m * n * k},
    )


def gemm_cases(draw: Draw) -> list[Case]:
    kinds: dict[str | None, int] = {None: 50, **{kind: n for kind, n in APPLICATIONS.items()}}
    return [
        case
        for scalar in SCALARS
        for kind, count in kinds.items()
        for case in distinct(count, partial(gemm_case, draw, scalar, kind))
    ]


def square_cases(draw: Draw) -> list[Case]:
    def case(scalar: str, is_odd: bool) -> Case:
        side = draw.whole(2048, 8191) // (6 if draw.on_host else 1)
        side = side | 1 if is_odd else side // 4 * 4
        return Case(f"{scalar}:{side}x{side}x{side}:NN:beta0", [scalar], {"side": side})

    return [
        found
        for scalar in SCALARS
        for is_odd in (False, True)
        for found in distinct(2, partial(case, scalar, is_odd))
    ]


def mixed_case(draw: Draw, types: str, kind: str | None) -> Case | None:
    shape = application_shape(draw, kind) if kind else any_shape(draw)
    if shape is None:
        return None
    m, n, k, transposes, _ = shape
    return Case(
        f"{types}:{m}x{n}x{k}:{transposes}",
        [types.replace("_", " ")],
        {"the least of m, n and k": min(m, n, k)},
    )


def mixed_cases(draw: Draw) -> list[Case]:
    kinds = {None: 6, "square": 1, "gram": 1, "tall update": 1, "few columns": 1}
    return [
        case
        for types in (
            "float_into_double",
            "double_into_complex128",
            "float_into_complex64",
            "complex128_by_double",
        )
        for kind, count in kinds.items()
        for case in distinct(count, partial(mixed_case, draw, types, kind))
    ]


def half_cases(draw: Draw) -> list[Case]:
    """Kokkos has no half types on a CPU."""

    def case(half: str, m: int, n: int, k: int, form: str) -> Case:
        return Case(f"{half}_into_float:{m}x{n}x{k}:{form}", [half], {"m × n × k": m * n * k})

    def drawn(half: str) -> Case:
        m, n, k = (8 * draw.whole(16, 1024) for _ in range(3))
        return case(half, m, n, k, draw.choice("NT") + draw.choice("NT"))

    return [
        found
        for half in (() if draw.on_host else ("half", "bhalf"))
        for found in (
            case(half, 4096, 4096, 4096, "NN"),
            case(half, 248, 240, 1024, "NN:gathered"),
            *distinct(6, partial(drawn, half)),
        )
    ]


def batch_case(draw: Draw, scalar: str, layout: str, kind: str) -> Case:
    m, n, k = (draw.whole(21, 128) if kind == "wide" else draw.whole(2, 20) for _ in range(3))
    if kind != "oblong":
        n = k = m
    count = round(6e7 * draw.scale / max(m * k, k * n, m * n))
    return Case(
        f"{scalar}:{count}x{m}x{n}x{k}:{layout}{':shared' * (kind == 'shared')}",
        [scalar, BATCH_LAYOUTS[layout]],
        {"the greatest of m, n and k": max(m, n, k)},
    )


def batch_cases(draw: Draw) -> list[Case]:
    small = {"square": 4, "oblong": 1, "shared": 1}
    cases = [
        case
        for scalar in SCALARS
        for layout, kinds in (("right", small | {"wide": 5}), ("left", small))
        for kind, count in kinds.items()
        for case in distinct(count, partial(batch_case, draw, scalar, layout, kind))
    ]
    return list({case.input: case for case in cases}.values())


def dense_lu_cases(draw: Draw) -> list[Case]:
    """A width from each step of a ladder from 2 to 64, and two kinds that test the accuracy."""
    ladder = (2, 3, 4, 6, 9, 13, 18, 25, 33, 46, 65)
    widths = [("random", draw.whole(least, end - 1)) for least, end in zip(ladder, ladder[1:])]
    widths += [(kind, draw.whole(8, 64)) for kind in ("hilbert", "graded")]
    return [
        Case(f"{kind}:{draw.size(3.6e7, 4.4e7) // width**2}x{width}", [kind], {"width": width})
        for kind, width in widths
    ]


def permutation_case(draw: Draw, element: str | None) -> Case | None:
    """Without an element type, it converts."""
    size = 6e8 * draw.scale / (ELEMENT_BYTES[element] if element else 8)
    rank = draw.choice(range(2, 7))
    shares = [0.2 + 0.8 * draw.fraction() for _ in range(rank)]
    extents = [max(2, round(size ** (share / sum(shares)))) for share in shares]
    # The longest axis makes up for the rounding of the short ones.
    longest = extents.index(max(extents))
    extents[longest] = round(extents[longest] * size / math.prod(extents))
    order = list(range(rank))
    while order == sorted(order):
        order.sort(key=lambda _: draw.fraction())
    kind = element or draw.choice(("double_to_float", "float_to_double"))
    groups = [element.replace("_", " ") if element else "converting"]
    if element and ELEMENT_BYTES[element] <= 2:
        groups.append(NARROW_ELEMENTS)
    return Case(
        f"{kind}:{'x'.join(map(str, extents))}:{','.join(map(str, order))}",
        groups,
        {"the shorter of the two fastest axes": min(extents[-1], extents[order[-1]])},
    )


def permutation_cases(draw: Draw) -> list[Case]:
    return [
        case
        for element in (*ELEMENT_BYTES, None)
        for case in distinct(20, partial(permutation_case, draw, element))
    ]
