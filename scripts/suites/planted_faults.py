"""Shows that the sweeps can fail: plants one fault at a time in a copy of the sources, builds it
for the host, and requires a sweep of the ordinary tests that passes
without the fault to catch it."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import command
from .nightly import run_case

TIMEOUT = 300


@dataclass
class Fault:
    name: str
    file: str
    right: str
    wrong: str
    sweep: str


FAULTS = [
    Fault(
        "a 32-bit stride loop",
        "src/longstride/copy/host/fill.cpp",
        "pattern.write(place.output, portion, streaming);",
        # Right up to 2^30; beyond that, i + stride wraps around.
        """const int stride = static_cast<int>(std::min<Index>(portion.size(), 1 << 30));
        for (int i = static_cast<int>(portion.begin); i < portion.end; i = static_cast<int>(unsigned(i) + unsigned(stride)))
          pattern.write(place.output, {i, std::min<Index>(Index{i} + stride, portion.end)}, streaming);""",
        "Elementwise.Sweep/fill_around_2_31",
    ),
    Fault(
        "a 32-bit offset product",
        "src/longstride/gemm/host/pack.hpp",
        "operand.at(row + std::min(i, rows - 1), panel.columns.begin)",
        "operand.at(0, panel.columns.begin) + static_cast<unsigned>(row + std::min(i, rows - 1)) * static_cast<unsigned>(panel.operand.rows.stride)",
        "Gemm.Sweep/span_of_16777218_rows",
    ),
    Fault(
        "the input's strides used for the output",
        "src/longstride/elementwise/traversal.cpp",
        "output_array.stride[order[d]]",
        "input_array.stride[order[d]]",
        "Elementwise.Sweep/layout_change_around_2_30",
    ),
]


def build(source: Path, folder: Path) -> Path:
    kokkos = subprocess.run(
        [command.ROOT / "scripts/setup", "libgtest-dev", "libgmock-dev"],
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()
    for arguments in (
        [
            "-S",
            str(source),
            "-B",
            str(folder),
            "-G",
            "Ninja",
            "-DLONGSTRIDE_BUILD_TESTS=ON",
            *kokkos,
        ],
        [
            "--build",
            str(folder),
            "--target",
            "longstride_large_tests",
            "--parallel",
            str(os.cpu_count()),
        ],
    ):
        if (
            done := subprocess.run(
                ["cmake", *arguments], capture_output=True, text=True, check=False
            )
        ).returncode:
            raise command.Refusal(f"the build failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return folder / "bin/longstride_large_tests"


def main() -> bool:
    argparse.ArgumentParser(description=__doc__).parse_args()
    source, folder = command.ROOT / "build/faults/source", command.ROOT / "build/faults/build"
    shutil.rmtree(source.parent, ignore_errors=True)
    shutil.copytree(command.ROOT, source, ignore=shutil.ignore_patterns(".*", "build"))
    command.progress("Building without faults")
    program = build(source, folder)
    for fault in FAULTS:
        if (clean := run_case(program, fault.sweep, None, TIMEOUT, "routine")).status != "passed":
            raise command.Refusal(f"{fault.sweep} {clean.status} without a fault: {clean.message}")

    all_caught = True
    for fault in FAULTS:
        path = source / fault.file
        original = path.read_text()
        if original.count(fault.right) != 1:
            raise command.Refusal(f"{fault.file} no longer has one place for {fault.name}")
        path.write_text(original.replace(fault.right, fault.wrong))
        case = run_case(build(source, folder), fault.sweep, None, TIMEOUT, "routine")
        path.write_text(original)
        all_caught &= case.status == "failed"
        print(
            f"{fault.name}: {'caught' if case.status == 'failed' else 'MISSED'} by {fault.sweep} ({case.message})",
            flush=True,
        )
    return all_caught
