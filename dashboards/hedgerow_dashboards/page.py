"""A page of the report or the dashboard: its controls and blocks, and their JSON for `static/page.js`."""

import base64
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hedgerow import analysis
from hedgerow_dashboards.figures.base import CONFIG, Figure
from hedgerow_dashboards.style import styles
from hedgerow_dashboards.tables import Cell, Table

T = TypeVar("T")


class Heading(NamedTuple):
    text: str
    detail: str = ""


class Note(NamedTuple):
    text: str
    warning: bool = False


class Tiles(NamedTuple):
    tiles: list[tuple[str, str, str]]  # each one's name, value and tone


class Listing(NamedTuple):
    """Preformatted text under a summary."""

    summary: str
    text: str
    open: bool = False


class Slider(NamedTuple):
    """Moves the page's figures through their history."""

    evaluations: list[int]  # by round


Block = Heading | Note | Tiles | Listing | Slider | Table | Figure


class Control(NamedTuple):
    key: str
    label: str
    options: dict[str, str]  # each value in the URL, and its label
    value: str


@dataclass
class Page:
    """A view fills it in. Controls appear as the view asks for them, so that later ones can depend on earlier ones."""

    view: str
    selection: analysis.Selection
    wanted: Mapping[str, str]  # from the URL
    baseline: str | None = None
    live: bool = False
    controls: list[Control] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    variant: bool = False  # shows the same results as another page in another way, and so is not exported

    def choose(self, key: str, label: str, options: Mapping[T, str], default: T | None = None, vary: bool = False) -> T:
        values = {str(value): value for value in options}
        first = str(default) if default in options else next(iter(values))
        chosen = self.wanted[key] if self.wanted.get(key) in values else first
        labels = {str(value): options[value] for value in options}
        self.controls.append(Control(key, label, labels, chosen))
        self.variant |= vary and chosen != first
        return values[chosen]

    def add(self, *blocks: Block) -> None:
        self.blocks += blocks

    def json(self) -> str:
        looks = styles(self.selection)
        shown = {label for block in self.blocks if isinstance(block, Figure) for label in block.legend}
        content = {
            "view": self.view,
            "controls": describe(self.controls),
            "styles": [[label, look._asdict()] for label, look in looks.items()],
            "legend": [label for label in looks if label in shown],
            "blocks": [_described(block) for block in self.blocks],
            "config": CONFIG,
        }
        return json.dumps(content, default=_packed, separators=(",", ":"), allow_nan=False)


class View(NamedTuple):
    key: str
    title: str
    fill: Callable[[Page], None]
    applies: Callable[[analysis.Selection], bool]

    def page(self, selection: analysis.Selection, wanted: Mapping[str, str], baseline: str | None, live: bool) -> Page:
        page = Page(self.key, selection, wanted, baseline, live)
        if self.applies(selection):
            self.fill(page)
        else:
            page.add(Note("No finished run of this selection has anything to show here."))
        return page

    def pages(self, selection: analysis.Selection, baseline: str | None) -> Iterator[Page]:
        """One for every setting of the controls, the default first."""

        def below(fixed: dict[str, str]) -> Iterator[Page]:
            page = self.page(selection, fixed, baseline, live=False)
            yield page
            for control in page.controls[len(fixed) :]:
                for value in control.options:
                    if value != control.value:
                        yield from below(fixed | {control.key: value})
                fixed = fixed | {control.key: control.value}

        return below({})


def describe(controls: list[Control]) -> list[dict[str, Any]]:
    """Options travel as pairs, because JavaScript would sort an object's numeric keys."""
    return [control._asdict() | {"options": list(control.options.items())} for control in controls]


def _described(block: Block) -> dict[str, Any]:
    if isinstance(block, Figure):
        content = vars(block) | {"data": block.history or block.data, "history": bool(block.history)}
    elif isinstance(block, Table):
        content = {
            name: getattr(block, name) for name in ("name", "title", "caption", "header", "rows", "text_columns")
        }
        content["files"] = block.files
    else:
        content = block._asdict()
    return content | {"kind": type(block).__name__}


def _packed(value: Any) -> Any:
    """Arrays as bytes, in single precision unless that would blur them on a plot."""
    if isinstance(value, Cell):
        return {name: each for name, each in vars(value).items() if each}
    if not isinstance(value, np.ndarray):
        return value.item()
    exact = value.astype("<f8", copy=False)
    sizes = np.abs(exact[np.isfinite(exact) & (exact != 0)])
    single = sizes.size > 0 and 1e-37 < sizes.min() < 0.999 * sizes.max() < 1e38
    raw = (exact.astype("<f4") if single else exact).tobytes()
    return {"bytes": base64.b64encode(raw).decode(), "size": 4 if single else 8, "shape": value.shape}
