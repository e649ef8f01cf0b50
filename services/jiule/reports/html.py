"""Pages, tables and plots, with no script and no outside file. All text is escaped."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Final

_STYLE: Final = """
body{font:15px/1.5 system-ui,sans-serif;max-width:860px;margin:2em auto;padding:0 1em;color:#1c2430}
table{border-collapse:collapse;width:100%;margin:1em 0}td,th{padding:.25em .6em;text-align:right}
td:first-child,th:first-child{text-align:left}tr{border-bottom:1px solid #dde2e8}
svg{width:100%;font-size:11px}.good,.bad{padding:.7em 1em;border-radius:6px;font-weight:600}
.good{background:#dff3e4}.bad{background:#fbe0dd}
"""
_COLOURS: Final = ("#1f6fb2", "#d9730d", "#2c8a4b", "#8a4bb2")
_WIDTH, _HEIGHT, _LEFT, _TOP = 720, 200, 70, 26


def page(title: str, parts: Iterable[str]) -> str:
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style>'
        f"<h1>{escape(title)}</h1>\n" + "\n".join(parts) + "</html>\n"
    )


def section(heading: str, text: str) -> str:
    return f"<h2>{escape(heading)}</h2><p>{escape(text)}</p>"


def verdict(text: str, *, good: bool) -> str:
    return f'<p class="{"good" if good else "bad"}">{escape(text)}</p>'


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return "<table>" + row("th", head) + "\n".join(row("td", one) for one in rows) + "</table>"


def lines(series: Mapping[str, Sequence[float]], x_label: str) -> str:
    values = [0, *(value for one in series.values() for value in one)]
    unit = _round_step(max(values) - min(values) or 1)
    low = unit * math.floor(min(values) / unit)
    ticks = max(1, math.ceil((max(values) - low) / unit))
    span, parts = ticks * unit, []
    for tick in range(ticks + 1):
        y = _TOP + _HEIGHT - tick * _HEIGHT / ticks
        parts.append(f'<path d="M{_LEFT} {y}h{_WIDTH}" stroke="#dde2e8"/>')
        parts.append(_text(_LEFT - 6, y + 4, f"{low + unit * tick:,.10g}", "end"))
    last = max(1, *(len(one) - 1 for one in series.values()))
    for at in range(0, last + 1, max(1, int(_round_step(last)))):
        parts.append(_text(_LEFT + at * _WIDTH / last, _TOP + _HEIGHT + 16, f"{at:,}", "middle"))
    for number, ((name, one), colour) in enumerate(zip(series.items(), _COLOURS, strict=False)):
        step = _WIDTH / max(1, len(one) - 1)
        points = " ".join(
            f"{_LEFT + at * step:.1f},{_TOP + _HEIGHT * (1 - (value - low) / span):.1f}"
            for at, value in enumerate(one)
        )
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts.append(f'<g fill="{colour}">{_text(_LEFT + 180 * number, 14, name)}</g>')
    parts.append(_text(_LEFT + _WIDTH / 2, _TOP + _HEIGHT + 32, x_label, "middle"))
    return _svg(_TOP + _HEIGHT + 40, parts)


def heat_map(scores: Sequence[Sequence[float]], rows: Sequence[str], columns: Sequence[str]) -> str:
    """Blue is below 0 and red above, at full strength from 5."""
    width, height = _WIDTH / len(columns), 14
    parts = [_text(_LEFT + (x + 0.5) * width, 16, one, "middle") for x, one in enumerate(columns)]
    for y, (label, row) in enumerate(zip(rows, scores, strict=True)):
        parts.append(_text(_LEFT - 6, _TOP + y * height + 11, label, "end"))
        parts += [
            f'<rect x="{_LEFT + x * width:.1f}" y="{_TOP + y * height}" width="{width - 1:.1f}" '
            f'height="13" fill="{"#c33" if z > 0 else "#26b"}" opacity="{min(1, abs(z) / 5):.2f}"/>'
            for x, z in enumerate(row)
        ]
    return _svg(_TOP + len(rows) * height, parts)


def _round_step(span: float) -> float:
    """1, 2 or 5 times a power of ten, for at most five steps."""
    power = 10.0 ** math.floor(math.log10(span / 5))
    return next(power * times for times in (1, 2, 5, 10) if 5 * power * times >= span)


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _svg(height: int, parts: Iterable[str]) -> str:
    return f'<svg role="img" viewBox="0 0 {_LEFT + _WIDTH + 10} {height}">{"".join(parts)}</svg>'
