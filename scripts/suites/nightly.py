"""Runs every boundary sweep, then a seeded random soak of every kernel."""

from __future__ import annotations

import argparse
import hashlib
import itertools
import math
import os
import re
import shlex
import socket
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from . import command, machine, process
from .nightly_results import Case, Shard, report

SWEEP_VARIABLE = "LONGSTRIDE_SWEEP"


def shard_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"{text} is not I/N with I from 1 to N")
    return int(match[1]), int(match[2])


def duration(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number of minutes")
    return float(text)


def parse_options() -> argparse.Namespace:
    parser = command.suite_parser(__doc__, "nightly")
    add = parser.add_argument
    add(
        "--minutes", type=duration, default=10, metavar="N", help="length of the soak (default: 10)"
    )
    command.add_seed(parser, "seed of the soak")
    add(
        "--shard",
        type=shard_of,
        default=(1, 1),
        metavar="I/N",
        help="run part I of N, counted from 1",
    )
    return parser.parse_args()


def list_tests(program: Path, timeout: float) -> list[str]:
    names = []
    suite = ""
    listing = process.output_of([program, "--gtest_list_tests"], timeout, {SWEEP_VARIABLE: "full"})
    for line in listing.splitlines():
        name = line.partition("#")[0].strip()
        if re.fullmatch(r"[\w/]+\.", name):
            suite = name
        elif suite and line.startswith("  "):
            names.append(suite + name)
    return names


def run_case(
    program: Path, name: str, seed: int | None, timeout: float, sweep: str = "full"
) -> Case:
    variables = {SWEEP_VARIABLE: sweep} | ({} if seed is None else {"LONGSTRIDE_SEED": str(seed)})
    if "LONGSTRIDE_MAX_MEMORY" in os.environ:
        variables["LONGSTRIDE_MAX_MEMORY"] = os.environ["LONGSTRIDE_MAX_MEMORY"]
    arguments = [str(program), f"--gtest_filter={name}"]
    case = Case(
        name=name if seed is None else f"{name}/{seed}",
        replay=shlex.join(
            ["env", *(f"{key}={value}" for key, value in variables.items()), *arguments]
        ),
    )
    with tempfile.TemporaryDirectory() as folder:
        verdict = Path(folder, "verdict.xml")
        ending = process.run([*arguments, f"--gtest_output=xml:{verdict}"], timeout, variables)
        case.seconds = round(ending.seconds, 3)
        if ending.problem or not verdict.exists():
            case.status, case.message, case.output = (
                "failed",
                ending.problem or "ended without a verdict",
                ending.output[-4000:],
            )
        elif (skip := ElementTree.parse(verdict).find(".//skipped")) is not None:
            case.status, case.message = (
                "skipped",
                skip.get("message", "").strip().rpartition("\n")[2],
            )
    return case


def soak(program: Path, names: list[str], options: argparse.Namespace) -> Iterator[Case]:
    """Takes the kernels in turn, each at least once, until the time is up or none of them fits."""
    deadline = time.monotonic() + 60 * options.minutes
    skipped_in_a_row = 0
    for turn, name in enumerate(itertools.cycle(names if options.minutes else [])):
        if (turn >= len(names) and time.monotonic() > deadline) or skipped_in_a_row == len(names):
            return
        digest = hashlib.sha256(f"{options.seed} {options.shard[0]} {turn}".encode()).hexdigest()
        case = run_case(program, name, int(digest[:12], 16), options.timeout)
        skipped_in_a_row = skipped_in_a_row + 1 if case.status == "skipped" else 0
        yield case


def main() -> bool:
    options = parse_options()
    program = command.built_program(options.build, "longstride_large_tests")
    platform = machine.platform_of(program, options.timeout)
    command.require_backend(platform, options.require_backend)
    names = command.chosen(list_tests(program, options.timeout), options.only)

    index, count = options.shard
    shard = Shard(options.seed, index, count, {"host": socket.gethostname(), **platform}, [])
    options.output.mkdir(parents=True, exist_ok=True)
    shard.remove_earlier(options.output)
    sweeps = [name for name in names if not name.startswith("Soak.")][index - 1 :: count]
    cases = itertools.chain(
        (run_case(program, name, None, options.timeout) for name in sweeps),
        soak(program, [name for name in names if name.startswith("Soak.")], options),
    )
    for number, case in enumerate(cases, 1):
        shard.cases.append(case)
        place = f"{number}/{len(sweeps)}" if number <= len(sweeps) else "soak"
        command.progress(
            f"[{place}] {case.status} {case.name} ({case.seconds:.1f} s) {case.message}".rstrip()
        )
        if case.status == "failed":
            command.progress(f"  replay: {case.replay}")
    shard.write(options.output)
    return report([shard], [], options.output / shard.stem)
