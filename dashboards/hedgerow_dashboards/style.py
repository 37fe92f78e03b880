"""One look per strategy, fixed by its place in the study, so that no filter changes it."""

from typing import NamedTuple

from hedgerow import analysis

# Petroff's ten colours for readers with colour-vision deficiencies (arXiv 2107.02270), the strongest first.
COLORS = ["#3f90da", "#e76300", "#832db6", "#717581", "#bd1f01", "#ffa90e", "#a96b59", "#92dadd", "#b9ac70", "#94a4a2"]
_DASHES = ["solid", "dash", "dot", "dashdot"]
_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x"]

INK, MUTED, GRID = "#1d2521", "#5f6b65", "#e9edea"


class Style(NamedTuple):
    color: str
    dash: str
    symbol: str

    def faded(self, opacity: float) -> str:
        red, green, blue = bytes.fromhex(self.color[1:])
        return f"rgba({red},{green},{blue},{opacity:.2f})"


def nth_style(place: int) -> Style:
    """Strategies that share a colour differ in both dash and symbol."""
    lap, color = divmod(place, len(COLORS))
    return Style(COLORS[color], _DASHES[lap % len(_DASHES)], _SYMBOLS[place % len(_SYMBOLS)])


def styles(source: analysis.Source) -> dict[str, Style]:
    results = source.results if isinstance(source, analysis.Selection) else source
    return {strategy.label: nth_style(place) for place, strategy in enumerate(results.study.strategies)}
