"""The surveys that there are. A new one needs a line here and one in perf_tests/survey/main.cpp."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from . import calls, dense, hooks, krylov, sparse
from .draws import Case, Draw


@dataclass
class Survey:
    name: str
    title: str
    draw_cases: Callable[[Draw], list[Case]]
    operations: dict[str, str]  # With their titles. The first is the survey's own figure.
    pictures: list[tuple[str, str]]  # An operation, and a size or a counter to plot it against.
    by_group: bool = False
    # A peer that has no form of the first operation competes with its time for the second.
    stand_ins: dict[str, str] = field(default_factory=dict)
    # The first operation is also measured against our own time for the second.
    yardsticks: dict[str, str] = field(default_factory=dict)


NEW_VALUES = {
    "spmv_values": "SpmvPlan, new values",
    "spmv_values_unchecked": "SpmvPlan, new values, unchecked",
    "transpose_values": "TransposePlan",
    "transpose_unchecked": "TransposePlan, unchecked",
}
CALLS = {
    "gemm": "GEMM",
    **{name: name for name in ("fill", "deep_copy", "axpby", "dot", "norm2")},
    "dot_to_host": "dot, waited for",
    "norm2_to_host": "norm2, waited for",
    "checked": "SpMV",
    "unchecked": "SpMV, unchecked",
    "shared": "SpMV, shared values",
    "copied": "SpMV, copied values",
    "solve": "solve",
    "spgemm": "SpGEMM",
    "solver_values": "solver, new values",
    "solver_unchecked": "solver, new values, unchecked",
    "ilu_values": "ILU(0), new values",
    "ilu_unchecked": "ILU(0), new values, unchecked",
    "sum_values": "AddPlan",
    "sum_unchecked": "AddPlan, unchecked",
    "product_values": "SpGEMM, plan reused",
    "product_unchecked": "SpGEMM, plan reused, unchecked",
    **NEW_VALUES,
}

HOOKED = ["spmv", "gemm", "dot", "nrm2", "axpby", "sptrsv_symbolic", "sptrsv_solve"]
HOOKED += ["spiluk", "spiluk_numeric", "spgemm", "spgemm_numeric", "spadd", "spadd_numeric"]

SURVEYS = {
    survey.name: survey
    for survey in (
        Survey(
            "gemm",
            "GEMM",
            dense.gemm_cases,
            {"product": "GEMM"},
            [("product", "the least of m, n and k"), ("product", "m × n × k")],
            by_group=True,
        ),
        Survey(
            "square",
            "GEMM, large squares",
            dense.square_cases,
            {"square": "large squares"},
            [],
            by_group=True,
        ),
        Survey("half", "GEMM, half precision", dense.half_cases, {"half": "half into float"}, []),
        Survey("mixed", "GEMM, mixed types", dense.mixed_cases, {"mixed": "mixed types"}, [], True),
        Survey(
            "batch",
            "GEMM, batches",
            dense.batch_cases,
            {
                "small_batch": "batches to width 20",
                "small_strided_batch": "batches to width 20, strided",
                "batch": "batches of widths 21 to 128",
            },
            [(name, "the greatest of m, n and k") for name in ("small_batch", "batch")],
            by_group=True,
        ),
        Survey(
            "dense_lu",
            "Small factorizations",
            dense.dense_lu_cases,
            {"factors": "dense LU", "inverses": "inverses"},
            [("factors", "width"), ("inverses", "width")],
        ),
        Survey(
            "permutation",
            "Permutations",
            dense.permutation_cases,
            {"copy": "permutation"},
            [("copy", "the shorter of the two fastest axes")],
            by_group=True,
        ),
        Survey(
            "solve",
            "Triangular solve",
            sparse.solve_cases,
            {
                "solve": "solve",
                "shared": "solve, shared values",
                "analysis": "solve's analysis",
                "update_values": "update_values",
                "update_unchecked": "update_values, unchecked",
                "8_column_major": "solve, 8 columns, column-major",
                "8_row_major": "solve, 8 columns, row-major",
            },
            [("solve", "entries"), ("analysis", "entries")],
            stand_ins={"shared": "solve", "update_unchecked": "update_values"},
            yardsticks=dict.fromkeys(("update_values", "8_column_major", "8_row_major"), "solve"),
        ),
        Survey(
            "ilu",
            "ILU(0)",
            sparse.ilu_cases,
            {
                "set_up": "ILU(0)",
                "update_values": "ILU(0), new values",
                "update_unchecked": "ILU(0), new values, unchecked",
                "solve": "ILU(0), both solves",
            },
            [("set_up", "entries"), ("update_values", "entries")],
            stand_ins={"update_unchecked": "update_values"},
        ),
        Survey(
            "ilu_k",
            "ILU(k)",
            sparse.fill_cases,
            {"set_up": "ILU(k)", "update_values": "ILU(k), new values"},
            [("set_up", "entries")],
            by_group=True,
        ),
        Survey(
            "assembly",
            "Assembly",
            sparse.assembly_cases,
            {"triplets": "from_triplets", "again": "assembling again"},
            [("triplets", "entries")],
        ),
        Survey(
            "spgemm",
            "SpGEMM",
            sparse.spgemm_cases,
            {
                "product": "SpGEMM",
                "warm_pool": "SpGEMM, warm pool",
                "reuse": "SpGEMM, plan reused",
                "reuse_unchecked": "SpGEMM, plan reused, unchecked",
                "mapping": "SpGEMM and its map",
                "reuse_mapped": "SpGEMM by a map",
                "reuse_mapped_unchecked": "SpGEMM by a map, unchecked",
            },
            [("product", "multiplications"), ("warm_pool", "multiplications")],
            stand_ins={
                "warm_pool": "product",
                **dict.fromkeys(
                    ("reuse_unchecked", "reuse_mapped", "reuse_mapped_unchecked"), "reuse"
                ),
            },
        ),
        Survey(
            "spmv",
            "SpMV",
            krylov.spmv_cases,
            {
                "1_column": "SpMV",
                "shared": "SpMV, shared values",
                "unchecked": "plain SpMV, unchecked",
                "checked": "plain SpMV",
                "8_column_major": "SpMV, 8 columns, column-major",
                "8_row_major": "SpMV, 8 columns, row-major",
                **NEW_VALUES,
            },
            [("1_column", "entries"), ("8_column_major", "entries"), ("8_row_major", "entries")],
            stand_ins={"1_column": "shared", "checked": "unchecked"},
        ),
        Survey(
            "vectors",
            "Vector kernels",
            krylov.vector_cases,
            {
                "dot": "dot",
                "norm2": "norm2",
                "axpby": "axpby",
                "dot_to_host": "dot, waited for",
                "norm2_to_host": "norm2, waited for",
            },
            [],
        ),
        Survey(
            "add",
            "Sparse sum",
            krylov.add_cases,
            {
                "sum": "add",
                "new_values": "add, new values",
                "planned": "AddPlan",
                "planned_unchecked": "AddPlan, unchecked",
            },
            [("sum", "entries")],
            stand_ins=dict.fromkeys(("new_values", "planned_unchecked"), "planned"),
        ),
        Survey(
            "cg",
            "Time to solution",
            krylov.solution_cases,
            {"solution": "ILU-preconditioned CG"},
            [("solution", "entries")],
        ),
        Survey(
            "calls",
            "Small calls",
            calls.call_cases,
            {operation: f"small {title}" for operation, title in CALLS.items()},
            [("gemm", "m × n × k"), ("dot", "elements"), ("unchecked", "entries")],
            stand_ins={
                "checked": "unchecked",
                "copied": "shared",
                **{
                    f"{plan}_unchecked": f"{plan}_values"
                    for plan in ("solver", "ilu", "sum", "product")
                },
            },
        ),
        Survey(
            "hooks",
            "Calls of Kokkos Kernels",
            hooks.hook_cases,
            {call: f"hooked {call}" for call in HOOKED},
            [("spmv", "entries"), ("sptrsv_solve", "entries"), ("spgemm", "multiplications")],
        ),
    )
}


def drawn_cases(seed: int, on_host: bool, only: list[str] | None) -> list[tuple[Survey, Case]]:
    """A text that is the whole name of a survey or a case chooses just that: gemm is no spgemm."""
    cases = {
        f"{survey.name}/{case.input}": (survey, case)
        for survey in SURVEYS.values()
        for case in survey.draw_cases(Draw(f"{seed} {survey.name}", on_host))
    }

    def chooses(text: str, name: str) -> bool:
        if text in SURVEYS:
            return name.startswith(f"{text}/")
        if text.partition("/")[0] in SURVEYS:
            return name == text if text in cases else name.startswith(text)
        return text in name

    return [
        found for name, found in cases.items() if any(chooses(text, name) for text in only or [""])
    ]
