"""Scheme files that differ only in numbers, labels and comments, as scripts write thousands, are parsed once."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import yaml

from ..core.errors import Place
from .document import Document, Edit
from .syntax import MOST_BYTES, Upload, compose, position_of, read_bytes

_NUMBER = re.compile(r"(\d[\d.]*)", re.ASCII)
_WORDS = re.compile(
    r"""\n(?:(?:name|description): (["']?)(?!(?i:null)\b)(\w[\w ().=+-]*[\w)])\1|#([ -~\w]*))(?=\r?$)""", re.M
)
"""A line with a label in plain words, or with a comment alone."""
_MOST_KINDS = 1000


@dataclass(frozen=True)
class _Value:
    """A value that has numbers in it: those of the file's pieces from `first` to `last`, between two fixed texts."""

    place: Place
    position: tuple[int, int]
    before: str
    first: int
    last: int
    after: str

    def text(self, pieces: list[str]) -> str:
        return self.before + "".join(pieces[self.first : self.last + 1]) + self.after


class Reader:
    """`read(path)` gives what `Document(path).completed()` does."""

    def __init__(self) -> None:
        self._models: dict[tuple[object, ...], tuple[Document, list[str]]] = {}
        self._values: dict[Document, dict[int, _Value | None]] = {}

    def read(self, path: Path) -> Document:
        content = read_bytes(path, MOST_BYTES)
        pieces = _pieces(content.decode(errors="replace"))
        kind = (path.parent, *pieces[::2])
        if len(content) <= MOST_BYTES and kind in self._models and (twin := self._twin(path, pieces, kind)):
            return twin
        document = Document(path).completed()
        if len(self._models) < _MOST_KINDS and not document.problems:
            self._models.setdefault(kind, (document, pieces))
        return document

    def _twin(self, path: Path, pieces: list[str], kind: tuple[object, ...]) -> Document | None:
        model, own = self._models[kind]
        if model not in self._values:
            self._values[model] = _values_by_piece(model, own)
        values, changed = self._values[model], [at for at in range(1, len(own), 2) if own[at] != pieces[at]]
        if not all(at in values for at in changed):
            return None
        edits = {
            value.place: Edit(value.position, value.text(own), value.text(pieces))
            for at in changed
            if (value := values[at])
        }
        return model.twin(path, edits)


def _pieces(text: str) -> list[str]:
    """In turn what must stay, and what may change: a number, or the words of a label or a comment."""
    pieces, done = [], 0
    for line in _WORDS.finditer("\n" + text):
        start, end = (at - 1 for at in line.span(line.lastindex or 0))
        pieces += [*_NUMBER.split(text[done:start]), text[start:end]]
        done = end
    return pieces + _NUMBER.split(text[done:])


def _values_by_piece(model: Document, pieces: list[str]) -> dict[int, _Value | None]:
    """The numbers that may change and leave the rest as it is, each with its value; None for one in a comment."""
    text, starts = "".join(pieces), [0, *accumulate(map(len, pieces))]
    # Anchors give a value several places, a bare comma may join two, and the others shift YAML's count of letters.
    if re.search(r"(?m)^[^#\n]*(\d,-?\d|<<)|[\s\[{,]&\S|^%|[\ufeff\ufffd]", text):
        return {}
    numbers = starts[1:-1:2]
    values: dict[int, _Value | None] = {2 * at + 1: None for at in range(len(numbers))}
    for place, node in _scalars(compose(Upload("", text.encode())), ()):
        start, end = node.start_mark.index, node.end_mark.index
        inside = range(2 * bisect_left(numbers, start) + 1, 2 * bisect_left(numbers, end), 2)
        start, end = (start + 1, end - 1) if node.style else (start, end)
        for at in inside:
            values.pop(at, None)
        if inside and place and text[start:end] == node.value == model.at(place):
            before, after = text[start : starts[inside[0]]], text[starts[inside[-1] + 1] : end]
            value = _Value(place, position_of(node.start_mark), before, inside[0], inside[-1], after)
            values |= dict.fromkeys(inside, value)
    return values


def _scalars(node: yaml.Node | None, place: Place) -> Iterator[tuple[Place, yaml.ScalarNode]]:
    """A key has no place of its own."""
    if isinstance(node, yaml.ScalarNode):
        yield place, node
    elif isinstance(node, yaml.SequenceNode):
        for position, item in enumerate(node.value):
            yield from _scalars(item, (*place, position))
    elif node:
        for key, item in node.value:
            yield from _scalars(key, ())
            yield from _scalars(item, (*place, key.value))
