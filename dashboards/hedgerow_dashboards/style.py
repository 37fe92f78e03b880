"""One look per strategy, fixed by its place in the study, so that no filter changes it."""

from typing import NamedTuple

from hedgerow import analysis

# Petroff's ten colours for readers with colour-vision deficiencies (arXiv 2107.02270), the strongest first.
COLORS = ["#3f90da", "#e76300", "#832db6", "#717581", "#bd1f01", "#ffa90e", "#a96b59", "#92dadd", "#b9ac70", "#94a4a2"]
_DASHES = ["solid", "dash", "dot", "dashdot", "longdash", "longdashdot"]
# Plotly draws only the first eight in 3-D, so there the others are written as characters.
_EVERYWHERE = ["circle", "square", "diamond", "cross", "x", "circle-open", "square-open", "diamond-open"]
CHARACTERS = {
    "triangle-up": "▲",
    "triangle-down": "▼",
    "triangle-left": "◀",
    "triangle-right": "▶",
    "star": "★",
    "triangle-up-open": "△",
    "triangle-down-open": "▽",
    "triangle-left-open": "◁",
    "triangle-right-open": "▷",
    "star-open": "☆",
    "pentagon": "⬟",
    "pentagon-open": "⬠",
}
_SYMBOLS = [*_EVERYWHERE, *CHARACTERS]

INK, MUTED, GRID = "#1d2521", "#5f6b65", "#e9edea"


class Style(NamedTuple):
    color: str
    dash: str
    symbol: str

    def faded(self, opacity: float) -> str:
        red, green, blue = bytes.fromhex(self.color[1:])
        return f"rgba({red},{green},{blue},{opacity:.2f})"


def nth_style(place: int) -> Style:
    """Colour is never the only difference: 20 strategies have their own symbols, and 60 their own symbol and dash."""
    lap, symbol = divmod(place, len(_SYMBOLS))
    return Style(COLORS[(place + lap) % len(COLORS)], _DASHES[place % len(_DASHES)], _SYMBOLS[symbol])


def styles(source: analysis.Source) -> dict[str, Style]:
    results = source.results if isinstance(source, analysis.Selection) else source
    return {strategy.label: nth_style(place) for place, strategy in enumerate(results.study.strategies)}
