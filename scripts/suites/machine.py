"""The machine that a run is on: what results record of it, and the settings that suit it."""

from __future__ import annotations

import argparse
import os
import socket
from collections.abc import Sequence
from datetime import datetime, timezone
from functools import cache
from pathlib import Path

from . import command, loaded_peers, process
from .files import Json

UNKNOWN = "unknown"
BINDING = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}
AVX512 = {"avx512f", "avx512cd", "avx512bw", "avx512dq", "avx512vl"}
AVX512_KERNELS = {"SkylakeX", "Cooperlake", "SapphireRapids"}


@cache
def processor() -> dict[str, str]:
    """From lscpu, since /proc/cpuinfo gives only numbers on Arm."""
    try:
        text = process.run(["lscpu"], 60, {"LC_ALL": "C"}).output
    except FileNotFoundError:
        return {}
    lines = [line.partition(":") for line in reversed(text.splitlines())]
    return {key.strip(): value.strip() for key, _, value in lines}


def platform_of(
    program: Path, timeout: float, variables: Json | None = None, flags: Sequence[str] = ()
) -> dict[str, str]:
    """The back end, device, driver and versions that a program reports."""
    lines = process.output_of([program, "--platform", *flags], timeout, variables).split("\n")
    platform = dict(line.split("\t", 2)[1:] for line in lines if line.startswith("platform\t"))
    platform["processor"] = processor().get("Model name", UNKNOWN)
    if platform.get("device") == UNKNOWN and is_host(platform):
        platform["device"] = platform["processor"]
        platform["device_named_by"] = "lscpu"
    return platform


def is_host(context: Json) -> bool:
    return context["backend"] not in ("Cuda", "HIP", "SYCL")


def blas_variables(platform: Json) -> dict[str, str]:
    """On a processor newer than itself, OpenBLAS takes narrower kernels than it could."""
    if "OPENBLAS_CORETYPE" in os.environ or "openblas" not in platform:
        return {}
    has_avx512 = AVX512.issubset(processor().get("Flags", "").split())
    uses_avx512 = not AVX512_KERNELS.isdisjoint(platform["openblas"].split())
    return {"OPENBLAS_CORETYPE": "SkylakeX"} if has_avx512 and not uses_avx512 else {}


def variables_for(context: Json, runs_blas: bool) -> dict[str, str]:
    """Threads that stay in place time more steadily, but OpenBLAS' would inherit one place."""
    if runs_blas and "openblas" in context:
        return dict(context["openblas_variables"])
    return {} if "OMP_PROC_BIND" in os.environ else BINDING


def context_of(program: Path, options: argparse.Namespace) -> Json:
    """What another person needs to repeat a run."""
    peers = loaded_peers.flags_of(options)
    platform = platform_of(program, options.timeout, flags=peers)
    command.require_backend(platform, options.require_backend)
    if for_blas := blas_variables(platform):
        platform = platform_of(program, options.timeout, for_blas, peers)
    given = {k: v for k, v in os.environ.items() if k.startswith(("OMP_", "GOMP_", "OPENBLAS_"))}
    binding = " ".join(f"{key}={value}" for key, value in BINDING.items())
    if "OMP_PROC_BIND" in given:
        binding = " ".join(f"{key}={given[key]}" for key in BINDING if key in given)
    elif "openblas" in platform:
        binding += ", but none beside OpenBLAS"
    return {
        "date": datetime.now(timezone.utc).isoformat(),
        "host_name": socket.gethostname(),
        **platform,
        "thread_binding": binding,
        "thread_variables": given,
        "openblas_variables": for_blas,
    }
