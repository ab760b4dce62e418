"""The SuiteSparse Matrix Collection's matrices that SpGEMM papers use."""

from __future__ import annotations

import http.client
import shutil
import tarfile
import urllib.request
import zlib
from pathlib import Path

from . import command, files

URL = "https://sparse.tamu.edu/MM"
COUNTERS = ("rows", "entries", "multiplications", "product_entries")

# From other projects' published logs.
PUBLISHED = {
    "DIMACS10/coPapersDBLP": (540_486, 30_491_458, 4_091_407_036, 480_122_442),
    "Williams/cant": (62_451, 4_007_383, 269_486_473, 17_440_029),
    "Boeing/pwtk": (217_918, 11_634_424, 626_054_402, 32_772_236),
    "Williams/webbase-1M": (1_000_005, 3_105_536, 69_524_195, 51_111_996),
    "Bourchtein/atmosmodd": (1_270_432, 8_814_880, 61_238_128, 31_215_208),
    "vanHeukelum/cage15": (5_154_859, 99_199_551, 2_078_631_615, 929_023_247),
    "GHS_psdef/ldoor": (952_203, 46_522_475, 2_408_881_377, 145_422_935),
    "GHS_psdef/audikw_1": (943_695, 77_651_847, 8_089_734_897, 662_878_935),
}


def published_counts(name: str) -> dict[str, int]:
    return next(
        (
            dict(zip(COUNTERS, counts))
            for full, counts in PUBLISHED.items()
            if full.partition("/")[2] == name
        ),
        {},
    )


def unpack_matrix(url: str, target: Path) -> None:
    """Takes the one wanted member, so that no name in the archive decides where anything goes."""
    with (
        urllib.request.urlopen(url, timeout=60) as response,
        tarfile.open(fileobj=response, mode="r|gz") as archive,
    ):
        for member in archive:
            if (
                member.isfile()
                and Path(member.name).name == target.name
                and (source := archive.extractfile(member))
            ):
                with files.replacing(target) as file:
                    shutil.copyfileobj(source, file)
                return
    raise tarfile.TarError(f"the archive holds no {target.name}")


def download(folder: Path, base_url: str) -> None:
    for full in PUBLISHED:
        target = folder / f"{full.partition('/')[2]}.mtx"
        url = f"{base_url.rstrip('/')}/{full}.tar.gz"
        if target.exists():
            continue
        command.progress(f"Downloading {url}")
        try:
            unpack_matrix(url, target)
        except (
            OSError,
            ValueError,
            EOFError,
            tarfile.TarError,
            zlib.error,
            http.client.HTTPException,
        ) as error:
            raise command.Refusal(f"cannot download {url}: {error}") from error
