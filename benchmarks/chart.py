"""A horizontal bar chart as SVG."""

from typing import NamedTuple


class Bar(NamedTuple):
    label: str
    value: float
    text: str
    is_peer: bool = False


def bar_chart(bars: list[Bar]) -> str:
    """All bars share one linear scale from zero. The peer's are grey."""
    longest = max(bar.value for bar in bars)
    text = f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{26 * len(bars) + 12}"'
    text += ' font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" fill="white"/>\n'
    for index, bar in enumerate(bars):
        top, width = 26 * index + 8, max(1, 420 * bar.value / longest)
        colour = "#999" if bar.is_peer else "#2a7ab0"
        text += f'<text x="232" y="{top + 14}" text-anchor="end">{bar.label}</text>'
        text += f'<rect x="240" y="{top}" width="{width:.1f}" height="19" fill="{colour}"/>'
        text += f'<text x="{246 + width:.0f}" y="{top + 14}">{bar.text}</text>\n'
    return text + "</svg>\n"
