"""Bars as SVG: one panel a measure, each on its own scale from zero."""

from collections.abc import Mapping
from html import escape

_COLOURS = ("#2563eb", "#9ca3af")
_WIDTH, _LABEL, _BAR, _ROW = 640, 90, 480, 22


def draw(panels: Mapping[str, Mapping[str, float]]) -> str:
    marks, y = [], 8
    for title, values in panels.items():
        y += _ROW
        marks.append(f'<text x="12" y="{y - 6}" font-weight="bold">{escape(title)}</text>')
        for (system, value), colour in zip(values.items(), _COLOURS, strict=False):
            length = _BAR * value / (max(values.values()) or 1)
            marks += [
                f'<text x="12" y="{y + 14}">{escape(system)}</text>',
                f'<rect x="{_LABEL}" y="{y + 2}" width="{length:.0f}" height="16" fill="{colour}"/>',
                f'<text x="{_LABEL + length + 6:.0f}" y="{y + 14}">{value:.3g}</text>',
            ]
            y += _ROW
        y += 8
    style = 'font-family="sans-serif" font-size="13" fill="#111827"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y}" {style}>'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *marks, "</svg>", ""])
