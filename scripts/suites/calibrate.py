"""Times the GEMM kernels on this GPU, and writes the costs by which the library chooses one."""

from __future__ import annotations

import argparse
import subprocess
from pathlib import Path

from . import command, files


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--build",
        type=Path,
        default=command.ROOT / "build/cuda",
        metavar="DIR",
        help="a GPU build with the benchmarks (default: %(default)s)",
    )
    add(
        "--output",
        type=Path,
        default=command.ROOT / "src/longstride/gemm/team",
        metavar="DIR",
        help="where the header goes (default: %(default)s)",
    )
    add("--seconds", type=command.positive, default=60, help="to measure (default: %(default)s)")
    command.add_seed(parser, "seed of the products")
    options = parser.parse_args()

    program = command.built_program(options.build, "longstride_calibrate")
    options.output.mkdir(parents=True, exist_ok=True)
    command.progress(f"timing products for {options.seconds} s; keep the machine idle")
    done = subprocess.run(
        [program, str(options.seconds), str(options.seed)],
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise command.Refusal("the calibration failed, and nothing was written")
    name = "costs_with_mma" if "costs_with_mma" in done.stdout else "costs_without_mma"
    path = options.output / f"{name}.hpp"
    files.write_text(path, done.stdout)
    print(f"wrote {path}; build again to use it")
    return True
