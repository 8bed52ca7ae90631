"""Bar charts, as one SVG."""

from html import escape

_WIDTH, _LABELS, _BARS, _ROW = 640, 110, 450, 24


def write_plot(path, figures):
    parts, y = [], 8
    for title, values in figures.items():
        y += _ROW
        parts.append(f'<text x="16" y="{y}" font-weight="600">{escape(title)}</text>')
        for name, value in values.items():
            y += _ROW
            width = _BARS * value / max(values.values())
            colour = "#0f766e" if name == "Tamis" else "#a8b0ba"
            parts += [
                f'<text x="16" y="{y}">{escape(name)}</text>',
                f'<path d="M{_LABELS} {y - 14}h{width:.0f}v18H{_LABELS}z" fill="{colour}"/>',
                f'<text x="{_LABELS + width + 8:.0f}" y="{y}">{value:.{int(value < 100)}f}</text>',
            ]
        y += _ROW // 2
    size = f'width="{_WIDTH}" height="{y + 8}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    )
    path.write_text("\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"]))
