"""Figures from papers, written in the study file or kept in a table beside it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from hedgerow.contracts.part import explained
from hedgerow.errors import InputError
from hedgerow.store.manifest import Published
from hedgerow.study.document import Document
from hedgerow.study.entries import find_label
from hedgerow.study.form import PublishedEntry

_NUMBERS = ["value", "spread", "batch_size"]


def read_published(
    document: Document, written: list[PublishedEntry] | str, problems: Mapping[str, str], strategies: Mapping[str, str]
) -> list[Published]:
    """With the study's final labels. A published strategy need not be among ours."""

    def labelled(entry: PublishedEntry) -> Published:
        labels = {
            "problem": find_label(entry.problem, problems, "problem"),
            "strategy": strategies.get(entry.strategy, entry.strategy),
        }
        return Published(**dict(entry) | labels)

    if isinstance(written, str):
        with document.at("published"):
            return [labelled(entry) for entry in _from_table(document.folder / Path(written).expanduser())]
    figures = []
    for position, entry in enumerate(written):
        with document.at("published", position):
            figures.append(labelled(entry))
    return figures


def _from_table(path: Path) -> Iterator[PublishedEntry]:
    from hedgerow.sheets import read_sheet

    fields = Published.model_fields
    optional = [name for name, field in fields.items() if not field.is_required()]
    sheet = read_sheet(path, _NUMBERS, [name for name in fields if name not in _NUMBERS], optional=optional)
    for line, row in sheet[[name for name in fields if name in sheet]].iterrows():
        try:
            with explained():
                yield PublishedEntry.model_validate(row.dropna().to_dict())
        except InputError as error:
            raise InputError(f"{path}: {sheet.index.name} {line}: {error}") from None
