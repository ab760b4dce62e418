"""The cases of the surveys of SpMV, the vector kernels, sparse sums and time to solution."""

from __future__ import annotations

from .draws import Case, Draw
from .sparse import as_cases, finite_elements, grid, grids, power_law


def spmv_cases(draw: Draw) -> list[Case]:
    """The families of the solve and SpGEMM surveys."""
    unknowns, width = draw.choice(range(3, 7)), draw.whole(20, 200)
    block, length = draw.whole(8, 64), draw.whole(100, 3000)
    nodes_per_entry = 1 / (27 * unknowns**2)
    fine = draw.side(1e6, 4e6, 3)
    return as_cases(
        {
            "grids": [
                *grids(draw),
                f"nodes:{draw.side(1e7 * nodes_per_entry, 3e7 * nodes_per_entry, 3)}:{unknowns}",
                grid(draw, "redblack", 1e6, 4e6),
            ],
            "factors and multigrid": [
                f"{grid(draw, 'ilu', 3e5, 1.2e6)}:{draw.choice((1, 2))}",
                f"cholesky:{draw.side(5e4, 3e5, 2)}",
                f"multigrid_p:{fine}",
                f"multigrid_r:{fine}",
            ],
            "bands and blocks": [
                f"band:{draw.size(2e4, 8e4)}:{width}",
                f"dense:{draw.side(1e6, 1.6e7, 2)}",
                f"blocks:{draw.size(5e6, 3e7) // block**2}:{block}",
                f"chains:{draw.size(1e6, 4e6) // length}:{length}",
                f"diagonal:{draw.size(1e6, 1e7)}",
            ],
            "graphs": [
                power_law(draw, range(17, 21)),
                f"tree:{draw.size(1e6, 4e6)}",
                f"arrow:{draw.size(3e5, 2e6)}",
                f"circuit:{draw.size(5e5, 2e6)}",
                f"roads:{draw.size(1e6, 1e7)}",
                f"random:{draw.size(3e5, 2e6)}:{draw.whole(300, 10000)}:{draw.whole(4, 16)}",
            ],
            "finite elements": finite_elements(draw, 1e7, 3e7),
        }
    )


def vector_cases(draw: Draw) -> list[Case]:
    def size() -> int:
        return draw.size(0.95e8, 1.05e8)

    types = ("double", "float", "complex128", "complex64")
    width = draw.whole(2, 32)
    return as_cases(
        {
            "one column": [f"{scalar}:{size()}x1" for scalar in types],
            "columns": [
                f"double:{size() // width}x{width}:{layout}"
                for layout in ("column_major", "row_major")
            ],
        }
    )


def add_cases(draw: Draw) -> list[Case]:
    def with_transpose(name: str) -> str:
        return f"{name}+{name}^T"

    side, fine = draw.side(3e5, 1e6, 3), draw.side(1e6, 4e6, 3)
    rows, nodes, hub = draw.size(2e4, 8e4), draw.size(5e5, 2e6), draw.size(3e5, 2e6)
    graph = power_law(draw, range(17, 21))
    return as_cases(
        {
            "grids": [
                *(f"{name}+{name}" for name in grids(draw)),
                f"stencil27:{side}+stencil7:{side}",
                f"multigrid_t:{fine}+multigrid_p:{fine}",
            ],
            "bands and blocks": [
                f"band:{rows}:{draw.whole(20, 200)}+diagonal:{rows}",
                with_transpose(f"dense:{draw.side(1e6, 1.6e7, 2)}"),
            ],
            "graphs": [
                f"{graph}+diagonal:{2 ** int(graph.partition(':')[2])}",
                f"circuit:{nodes}+tree:{nodes}",
                f"arrow:{hub}+chain:{hub}",
                with_transpose(f"roads:{draw.size(1e6, 4e6)}"),
                with_transpose(f"uniform:{draw.size(2e5, 1e6)}:{draw.whole(4, 16)}"),
            ],
        }
    )


def solution_cases(draw: Draw) -> list[Case]:
    sizes = ((1e5, 4.6e5), (4.6e5, 2.2e6), (2.2e6, 1e7))
    return as_cases(
        {
            f"{dimensions}-D": [grid(draw, "stencil", *size, dimensions) for size in sizes]
            for dimensions in (2, 3)
        }
    )
