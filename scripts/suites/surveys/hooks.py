"""The cases of the survey of the hooks: some of each other survey's, and small ones."""

from __future__ import annotations

from functools import partial

from . import calls, krylov, sparse
from .draws import Case, Draw, distinct


def hook_cases(draw: Draw) -> list[Case]:
    products = distinct(12, partial(calls.gemm_case, draw, False))
    lengths = calls.strata(draw, 1e3, 3e7, 8)
    small = [
        calls.matrix(draw, family, rows)
        for family in ("stencil5", "stencil7", "mesh")
        for rows in calls.strata(draw, 1e3, 1e5, 2)
    ]
    sources = {
        "spmv": (krylov.spmv_cases, small),
        "solve": (sparse.solve_cases, small),
        "ilu": (sparse.ilu_cases, small),
        "spgemm": (sparse.spgemm_cases, small),
        "add": (krylov.add_cases, [f"{matrix}+{matrix}" for matrix in small]),
    }
    names = [case.input for case in products] + [f"vectors:{length}" for length in lengths]
    for kind, (draw_cases, small_inputs) in sources.items():
        inputs = [case.input for case in draw_cases(draw)[::2]] + small_inputs
        names += [f"{kind}:{name}" for name in dict.fromkeys(inputs)]
    return [Case(name, [name.partition(":")[0]], {}) for name in names]
