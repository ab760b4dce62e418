"""Tables of measurements, and their Markdown and HTML forms. The first row is the heading."""

from __future__ import annotations

import html
import re

from .measurements import OURS, Comparison, Summary, title_of

Table = list[list[str]]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def words(name: str) -> str:
    return name.replace("_", " ")


def summary_table(summaries: list[Summary]) -> Table:
    return [["kernel", "operation", "against", "cases", "geometric mean", "least"]] + [
        [
            words(s.kernel),
            words(s.operation),
            title_of(s.peer),
            str(len(s.ratios)),
            f"{s.mean:.2f}×",
            f"{min(s.ratios):.2f}×",
        ]
        for s in summaries
    ]


def comparison_table(comparisons: list[Comparison]) -> Table:
    peers = list(
        dict.fromkeys(
            peer for comparison in comparisons for peer in comparison.contenders if peer != OURS
        )
    )
    table = [["input", "operation", "ms", "rate", *(f"vs {title_of(peer)}" for peer in peers)]]
    for comparison in comparisons:
        row = [comparison.input, words(comparison.operation)]
        if comparison.ours:
            rate, unit = comparison.ours.rate()
            row += [figure(comparison.ours.median), f"{figure(rate)} {unit}"]
        else:
            row += [comparison.contenders[OURS].error if OURS in comparison.contenders else "", ""]
        ratios = comparison.ratios()
        for peer in peers:
            found = comparison.contenders.get(peer)
            row.append(
                f"{ratios[peer]:.2f}×"
                if peer in ratios
                else found.error.partition(":")[0]
                if found
                else ""
            )
        table.append(row)
    return table


def as_markdown(table: Table) -> str:
    rows = [[re.sub(r"[\\|*`<\[]", r"\\\g<0>", cell) for cell in row] for row in table]
    rows.insert(1, ["---"] * len(table[0]))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def as_html(table: Table) -> str:
    def line(row: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>\n"

    return (
        "<table>"
        + line(table[0], "th")
        + "".join(line(row, "td") for row in table[1:])
        + "</table>"
    )
