"""Merges the shards of one nightly run. A shard that left no result fails the merge."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import command
from .nightly_results import Shard, report


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the --output of the shards")
    parser.add_argument("shards", type=command.positive, help="how many there should be")
    options = parser.parse_args()
    if not options.folder.is_dir():
        raise command.Refusal(f"{options.folder} is not a folder")

    shards, problems = [], []
    for index in range(1, options.shards + 1):
        path = options.folder / f"{Shard(0, index, options.shards, {}, []).stem}.json"
        try:
            shards.append(Shard.read(path))
        except FileNotFoundError:
            problems.append(
                f"shard {index}/{options.shards} left no result: it was killed or never ran"
            )
        except command.Refusal as refusal:
            problems.append(str(refusal))
    if len(seeds := {shard.seed for shard in shards}) > 1:
        problems.append(f"the shards are of different runs, with seeds {sorted(seeds)}")
    return report(shards, problems, options.folder / "nightly")
