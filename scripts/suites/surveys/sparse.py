"""The cases of the solve, ILU, assembly and SpGEMM surveys: a matrix of each family."""

from __future__ import annotations

import math

from .draws import Case, Draw


def grid(draw: Draw, family: str, least: float, most: float, dimensions: int = 0) -> str:
    dimensions = dimensions or draw.choice((2, 3))
    return f"{family}{2 * dimensions + 1}:{draw.side(least, most, dimensions)}"


def grids(draw: Draw) -> list[str]:
    sizes = ((1e4, 1e5), (1e6, 4e6))
    return [
        *(grid(draw, "stencil", *size, dimensions) for dimensions in (2, 3) for size in sizes),
        grid(draw, "shuffled", 3e5, 3e6),
    ]


def power_law(draw: Draw, scales: range) -> str:
    return f"rmat:{draw.choice(scales) - (4 if draw.on_host else 0)}"


def finite_elements(draw: Draw, least: float, most: float, power: int = 1) -> list[str]:
    """A matrix of each family, with size(least, most) entries, or at power 2 products in its square."""

    def rows(row_length: int) -> float:
        return draw.size(least, most) / math.pow(row_length, power)

    def side(points: float, dimensions: int) -> int:
        return max(2, round(math.pow(points, 1 / dimensions)))

    names = []
    for family in ("mesh", "shuffled_mesh"):
        neighbours, unknowns = draw.whole(10, 120), draw.choice((1, 2, 3))
        points = math.ceil(rows(neighbours * unknowns) / unknowns)
        names.append(f"{family}:{points}:{neighbours}:{unknowns}")
    faces, block = draw.choice((5, 7)), draw.whole(10, 40)
    names.append(f"elements{faces}:{side(rows(faces * block) / block, faces // 2)}:{block}")
    names.append(f"stencil125:{side(rows(125), 3)}")
    # A saddle point has a few short rows a point, so its entries bound its size before its products.
    dimensions = draw.choice((2, 3))
    names.append(f"saddle{2 * dimensions + 1}:{draw.side(1e5, 5e5, dimensions)}")
    return names


def as_cases(families: dict[str, list[str]]) -> list[Case]:
    return [Case(name, [family], {}) for family, names in families.items() for name in names]


def solve_cases(draw: Draw) -> list[Case]:
    unknowns, width = draw.choice(range(3, 7)), draw.whole(20, 200)
    block, length = draw.whole(8, 64), draw.whole(100, 3000)
    nodes_per_entry = 1 / (27 * unknowns**2)
    cholesky = f"cholesky:{draw.side(5e4, 3e5, 2)}"
    return as_cases(
        {
            "grids": [
                *grids(draw),
                f"nodes:{draw.side(1e7 * nodes_per_entry, 3e7 * nodes_per_entry, 3)}:{unknowns}",
                grid(draw, "redblack", 1e6, 4e6),
            ],
            "factors": [
                f"{grid(draw, 'ilu', 3e5, 1.2e6)}:{draw.choice((1, 2))}",
                cholesky,
                f"upper:{cholesky}",
            ],
            "bands and blocks": [
                f"band:{draw.size(2e4, 8e4)}:{width}",
                f"dense:{draw.side(1e6, 1.6e7, 2)}",
                f"blocks:{draw.size(5e6, 3e7) // block**2}:{block}",
                f"chains:{draw.size(1e6, 4e6) // length}:{length}",
            ],
            "graphs": [
                power_law(draw, range(17, 21)),
                f"tree:{draw.size(1e6, 4e6)}",
                f"arrow:{draw.size(3e5, 2e6)}",
                f"circuit:{draw.size(5e5, 2e6)}",
            ],
            "finite elements": finite_elements(draw, 1e7, 3e7),
        }
    )


def ilu_cases(draw: Draw) -> list[Case]:
    """The solve's families. Those with much fill are smaller, so that a serial loop can check."""
    unknowns, width = draw.choice(range(3, 7)), draw.whole(20, 100)
    block, length = draw.whole(8, 64), draw.whole(100, 3000)
    nodes_per_entry = 1 / (27 * unknowns**2)
    return as_cases(
        {
            "grids": [
                *grids(draw),
                f"nodes:{draw.side(3e6 * nodes_per_entry, 1e7 * nodes_per_entry, 3)}:{unknowns}",
                grid(draw, "redblack", 1e6, 4e6),
            ],
            "factors": [
                f"{grid(draw, 'ilu', 3e5, 1.2e6)}:{draw.choice((1, 2))}",
                f"cholesky:{draw.side(1e4, 5e4, 2)}",
            ],
            "bands and blocks": [
                f"band:{draw.size(5e3, 2e4)}:{width}",
                f"dense:{draw.side(1e5, 1e6, 2)}",
                f"blocks:{draw.size(3e6, 1e7) // block**2}:{block}",
                f"chains:{draw.size(1e6, 4e6) // length}:{length}",
            ],
            "graphs": [
                power_law(draw, range(14, 17)),
                f"tree:{draw.size(1e6, 4e6)}",
                f"arrow:{draw.size(2e4, 1e5)}",
                f"circuit:{draw.size(2e5, 1e6)}",
            ],
            "finite elements": finite_elements(draw, 3e6, 1e7),
        }
    )


def fill_cases(draw: Draw) -> list[Case]:
    def matrices() -> list[str]:
        return [
            *(grid(draw, "stencil", 1e5, 1e6, dimensions) for dimensions in (2, 3)),
            grid(draw, "shuffled", 1e5, 1e6),
            f"nodes:{draw.side(1e4, 3e4, 3)}:{draw.choice((1, 2, 3))}",
            f"mesh:{draw.size(3e4, 2e5)}:{draw.whole(10, 30)}:1",
            f"saddle5:{draw.side(3e4, 3e5, 2)}",
        ]

    return as_cases({f"level {k}": [f"{k}:{name}" for name in matrices()] for k in (1, 2)})


def assembly_cases(draw: Draw) -> list[Case]:
    def mesh(kind: str, in_cell: int, unknowns: int, order: str) -> str:
        cells_per_triplet = 1 / (in_cell * unknowns**2)
        side = draw.side(1e7 * cells_per_triplet, 2e8 * cells_per_triplet, 3)
        return f"{kind}:{side}:{unknowns}:{order}"

    return as_cases(
        {
            order: [
                mesh(kind, in_cell, unknowns, order)
                for kind, in_cell in (("hexahedra", 64), ("tetrahedra", 96))
                for unknowns in (1, 3)
            ]
            for order in ("ordered", "shuffled")
        }
    )


def spgemm_cases(draw: Draw) -> list[Case]:
    unknowns, reach = draw.choice(range(3, 7)), draw.whole(10, 100)
    nodes_per_product = 1 / (27**2 * unknowns**3)
    fine = draw.side(1e6, 4e6, 3)
    tall = f"random:{draw.size(3e5, 2e6)}:{draw.whole(300, 10000)}:{draw.whole(4, 16)}"
    long_rows, columns = draw.size(2000, 5000), round(5e7 * draw.scale)
    return as_cases(
        {
            "grids": [
                *grids(draw),
                f"nodes:{draw.side(2e8 * nodes_per_product, 1e9 * nodes_per_product, 3)}:{unknowns}",
            ],
            "multigrid": [
                f"stencil7:{fine}*multigrid_t:{fine}",
                f"stencil7:{fine}*multigrid_p:{fine}",
                f"multigrid_r:{fine}*multigrid_ap:{fine}",
                f"stencil27:{math.ceil(fine / 3)}",  # The pattern of R A P.
            ],
            "bands and blocks": [
                f"band:{draw.size(1e8, 1e9) // (2 * reach + 1) ** 2}:{reach}",
                f"dense:{draw.side(1e8, 1e9, 3)}",
                f"diagonal:{draw.size(1e6, 1e7)}",
            ],
            "graphs": [power_law(draw, range(14, 17)), f"roads:{draw.size(1e6, 1e7)}"],
            "long rows": [
                f"{tall}^T*{tall}",
                f"uniform:{long_rows}:{draw.whole(2, 6)}"
                f"*random:{long_rows}:{columns}:{draw.whole(500, 2000)}",
                f"longrow:{round(1e6 * draw.scale)}",
            ],
            "finite elements": finite_elements(draw, 2e8, 1e9, power=2),
        }
    )
