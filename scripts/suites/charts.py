"""Charts as SVG text, so that a report needs no other file and no plotting library."""

from __future__ import annotations

import math
from html import escape

from . import tables

COLOURS = ["#1f66b3", "#d9731a", "#2e8b57", "#8f4fb3", "#b3364a", "#6b6b6b"]
Points = list[tuple[float, float]]
Dot = tuple[float, float, str]  # With its name.
DOT_CHART_SIZE = (540, 290)
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def text(x: float, y: float, content: str, anchor: str = "start", colour: str = "#222") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(content)}</text>'


def rule(start: tuple[float, float], end: tuple[float, float], colour: str = "#ddd") -> str:
    return f'<path d="M{start[0]:.1f} {start[1]:.1f}L{end[0]:.1f} {end[1]:.1f}" stroke="{colour}"/>'


def picture(width: int, height: int, title: str, parts: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">\n'
        f'<rect width="100%" height="100%" fill="#fff"/><g font-weight="bold">{text(10, 18, title)}</g>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def powers_of_two(values: list[float]) -> range:
    """The exponents of an axis that holds the values and 1."""
    powers = [math.log2(value) for value in values]
    return range(math.floor(min([0, *powers])), math.ceil(max([1, *powers])) + 1)


def power_label(power: int) -> str:
    return f"{2**power}" if power >= 0 else f"1/{2**-power}"


def bar_chart(title: str, bars: list[tuple[str, float]]) -> str:
    """Positive values on a logarithmic axis, drawn from 1."""
    left, width, top, pitch = 40 + 7 * max([30, *(len(label) for label, _ in bars)]), 380, 34, 20
    powers = powers_of_two([value for _, value in bars])
    least, most = powers[0], powers[-1]
    bottom = top + pitch * len(bars)

    def place(power: float) -> float:
        return left + width * (power - least) / (most - least)

    parts = []
    for power in powers:
        parts += [
            rule((place(power), top), (place(power), bottom), "#ddd" if power else "#222"),
            text(place(power), bottom + 16, power_label(power), "middle"),
        ]
    for number, (label, ratio) in enumerate(bars):
        y = top + pitch * number
        start, end = sorted((place(0), place(math.log2(ratio))))
        parts += [
            f'<rect x="{start:.1f}" y="{y + 3}" width="{end - start:.1f}" height="14" fill="{COLOURS[ratio < 1]}"/>',
            text(left - 10, y + 14, label, "end"),
            text(end + 5, y + 14, f"{ratio:.2f}"),
        ]
    return picture(left + width + 50, bottom + 26, title, parts)


def line_chart(
    title: str, series: dict[str, Points], ticks: dict[float, str], marks: dict[float, str]
) -> str:
    """The vertical axis starts at 0. A mark is a labelled vertical line."""
    left, width, top, height = 60, 330, 36, 150
    xs = [x for points in series.values() for x, _ in points] + list(ticks)
    highest = max(y for points in series.values() for _, y in points)
    magnitude = 10 ** math.floor(math.log10(highest / 4))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if 4 * factor * magnitude >= highest)
    steps = math.ceil(highest / step)

    def place(x: float, y: float) -> tuple[float, float]:
        return left + 12 + (width - 24) * (x - min(xs)) / (max(xs) - min(xs) or 1), top + height * (
            1 - y / step / steps
        )

    parts = []
    for level in range(steps + 1):
        y = place(0, level * step)[1]
        parts += [
            rule((left, y), (left + width, y)),
            text(left - 6, y + 4, f"{level * step:g}", "end"),
        ]
    for x, label in ticks.items():
        parts += [
            rule(place(x, 0), place(x, steps * step)),
            text(place(x, 0)[0], top + height + 16, label, "middle"),
        ]
    for x, label in marks.items():
        parts += [
            rule(place(x, 0), place(x, steps * step), COLOURS[4]),
            text(place(x, 0)[0], top - 4, label, "middle", COLOURS[4]),
        ]
    for number, (name, points) in enumerate(series.items()):
        colour = COLOURS[number % len(COLOURS)]
        places = [place(*point) for point in points]
        parts.append(
            f'<polyline fill="none" stroke="{colour}" stroke-width="2" points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in places)}"/>'
        )
        parts += [dot(x, y, colour) for x, y in places]
        parts.append(text(left + width + 10, top + 10 + 16 * number, name, colour=colour))
    return picture(left + width + 130, top + height + 28, title, parts)


def dot(x: float, y: float, colour: str, name: str = "") -> str:
    label = f"<title>{escape(name)}</title>" if name else ""
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}" opacity=".75">{label}</circle>'


def dot_chart(title: str, series: dict[str, list[Dot]], axis: str) -> str:
    """Ratios against sizes, both logarithmic, with a line at 1."""
    left, width, top, height = 55, 350, 34, 210
    dots = [found for group in series.values() for found in group]
    first = math.floor(math.log10(min(max(size, 1) for size, _, _ in dots)))
    last = max(first + 1, math.ceil(math.log10(max(max(size, 1) for size, _, _ in dots))))
    powers = powers_of_two([ratio for _, ratio, _ in dots])

    def across(size: float) -> float:
        return left + 8 + (width - 16) * (math.log10(max(size, 1)) - first) / (last - first)

    def down(ratio: float) -> float:
        return top + height * (powers[-1] - math.log2(ratio)) / (len(powers) - 1)

    parts = [text(left + width / 2, top + height + 36, axis, "middle")]
    for decade in range(first, last + 1):
        x = across(10**decade)
        label = f"{10**decade}" if decade < 4 else "10" + str(decade).translate(SUPERSCRIPTS)
        parts += [rule((x, top), (x, top + height)), text(x, top + height + 17, label, "middle")]
    for power in powers:
        y = down(2**power)
        parts.append(rule((left, y), (left + width, y), "#ddd" if power else "#222"))
        if power % math.ceil(len(powers) / 12) == 0:
            parts.append(text(left - 6, y + 4, f"{power_label(power)}×", "end"))
    for number, (group, members) in enumerate(series.items()):
        colour, y = COLOURS[number % len(COLOURS)], top + 8 + 17 * number
        parts += [dot(left + width + 14, y, colour), text(left + width + 22, y + 4, group)]
        parts += [dot(across(x), down(r), colour, f"{name}: {r:.2f}×") for x, r, name in members]
    return picture(*DOT_CHART_SIZE, title, parts)


def sheet(dot_charts: list[str]) -> str:
    """Two to a row."""
    width, height = DOT_CHART_SIZE
    parts = [
        f'<g transform="translate({number % 2 * width} {number // 2 * height})">{chart}</g>'
        for number, chart in enumerate(dot_charts)
    ]
    return picture(2 * width, math.ceil(len(parts) / 2) * height, "", parts)


def spread_chart(title: str, rows: list[tuple[str, list[float], float]]) -> str:
    """For each label, a dot for each ratio and a mark at their mean."""
    left, width, top, pitch = 270, 400, 48, 26
    powers = powers_of_two([ratio for _, ratios, _ in rows for ratio in ratios])
    bottom, right = top + pitch * len(rows), left + width

    def across(ratio: float) -> float:
        return left + width * (math.log2(ratio) - powers[0]) / (len(powers) - 1)

    parts = [text(right + 60, top - 4, "mean", "end"), text(right + 115, top - 4, "least", "end")]
    for power in powers:
        x = across(2**power)
        parts.append(rule((x, top), (x, bottom), "#ddd" if power else "#222"))
        if power % math.ceil(len(powers) / 10) == 0:
            parts.append(text(x, bottom + 16, f"{power_label(power)}×", "middle"))
    for number, (label, ratios, mean) in enumerate(rows):
        y = top + pitch * (number + 0.5)
        parts += [
            dot(across(ratio), y + 3 * (which % 5 - 2), COLOURS[ratio < 1])
            for which, ratio in enumerate(ratios)
        ]
        parts += [
            f'<rect x="{across(mean) - 1.5:.1f}" y="{y - 11}" width="3" height="22" fill="#222"/>',
            text(left - 12, y + 4, label, "end"),
            text(right + 60, y + 4, tables.ratio(mean), "end"),
            text(right + 115, y + 4, tables.ratio(min(ratios)), "end"),
        ]
    return picture(right + 130, bottom + 26, title, parts)
