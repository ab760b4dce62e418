"""The frame of a report: one HTML file that needs no other, and opens with the verdict."""

from __future__ import annotations

from html import escape

from . import tables
from .files import Json

VERSIONS = (
    "longstride",
    "kokkos",
    "kokkos_kernels",
    "driver",
    "cublas",
    "cusparse",
    "openblas",
    "graphblas",
)
SETTINGS = ("commit", "compiler", "flags", "processor", "host_threads", "thread_binding")
STYLE = """
body { font: 15px/1.45 sans-serif; color: #222; max-width: 1100px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .8em 0 }
th, td { padding: 2px 12px 2px 0; border-bottom: 1px solid #ddd; text-align: left }
svg { max-width: 100% } summary { cursor: pointer } .failed { color: #b3364a } .passed { color: #2e8b57 }
"""


def as_list(lines: list[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(line)}</li>" for line in lines) + "</ul>"


def setting_table(context: Json) -> tables.Table:
    keys = [key for key in ("host_name", *SETTINGS, *VERSIONS) if key in context]
    peers = [[key, context[key]] for key in context if key.startswith("peer ")]
    return [["setting", "value"], *([tables.words(key), str(context[key])] for key in keys), *peers]


def render(context: Json, problems: list[str], parts: list[str]) -> str:
    title = escape(
        f"Longstride on {context['device']} ({context['backend']}), {context['date'][:10]}"
    )
    verdict = "failed" if problems else "passed"
    return "\n".join(
        [
            f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>',
            f'<h1>{title}</h1><h2 class="{verdict}">{verdict.capitalize()}</h2>',
            as_list(problems),
            *parts,
            "<h2>To repeat this run</h2>",
            tables.as_html(setting_table(context)),
            "</html>\n",
        ]
    )
