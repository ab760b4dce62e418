"""Tables of measurements, and their Markdown and HTML forms. The first row is the heading."""

from __future__ import annotations

import html
import re

from .measurements import OURS, Comparison, Measurement, Summary, shown, title_of

Table = list[list[str]]
# An underscore between two letters or digits is no markup.
MARKUP = re.compile(r"[\\|*`<\[~&$]|(?<![^\W_])_|_(?![^\W_])")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def ratio(value: float) -> str:
    return f"{value:.2f}×" if value >= 0.1 else f"{value:#.2g}×"


def words(name: str) -> str:
    return name.replace("_", " ")


def summary_table(summaries: list[Summary]) -> Table:
    return [["kernel", "operation", "against", "cases", "geometric mean", "least"]] + [
        [
            words(s.kernel),
            words(s.operation),
            title_of(s.peer),
            str(len(s.ratios)),
            ratio(s.mean),
            ratio(min(s.ratios)),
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
                f"{ratio(ratios[peer])} {found.setting}".rstrip()
                if found and peer in ratios
                else found.error.partition(":")[0]
                if found
                else ""
            )
        table.append(row)
    return table


def error_table(measurements: dict[str, Measurement]) -> Table:
    return [["not measured", "cause"]] + [
        [shown(name), found.error] for name, found in measurements.items() if found.error
    ]


def as_columns(table: Table) -> str:
    """For a terminal."""
    widths = [max(map(len, column)) for column in zip(*table)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in table)


def as_markdown(table: Table) -> str:
    rows = [[MARKUP.sub(r"\\\g<0>", cell) for cell in row] for row in table]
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


def folded(title: str, table: Table) -> str:
    """Nothing if the table has no rows."""
    text = f"<details><summary>{html.escape(title)}</summary>{as_html(table)}</details>"
    return text if len(table) > 1 else ""
