"""Charts as SVG text, so that a report needs no other file and no plotting library."""

from __future__ import annotations

import math
from html import escape

COLOURS = ["#1f66b3", "#d9731a", "#2e8b57", "#8f4fb3", "#b3364a", "#6b6b6b"]
Points = list[tuple[float, float]]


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


def bar_chart(title: str, bars: list[tuple[str, float]], unit: str = "×") -> str:
    """Values on a logarithmic axis, drawn from 1."""
    left, width, top, pitch = 330, 380, 34, 20
    least = min([0, *(math.floor(math.log2(ratio)) for _, ratio in bars)])
    most = max([1, *(math.ceil(math.log2(ratio)) for _, ratio in bars)])
    bottom = top + pitch * len(bars)

    def place(power: float) -> float:
        return left + width * (power - least) / (most - least)

    parts = []
    for power in range(least, most + 1):
        parts += [
            rule((place(power), top), (place(power), bottom), "#ddd" if power else "#222"),
            text(place(power), bottom + 16, f"{2.0**power:g}{unit}", "middle"),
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
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in places]
        parts.append(text(left + width + 10, top + 10 + 16 * number, name, colour=colour))
    return picture(left + width + 130, top + height + 28, title, parts)
