"""What the commands share: options, progress, and how results and errors come out."""

import gc
import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..optimizer.search import Optimum
    from ..schemes.scheme import Scheme
    from ..studies.comparison import Comparison

SchemeFile = Annotated[Path, typer.Argument(metavar="FILE", help="A scheme, in YAML.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Fix a parameter or the budget at this value. May be repeated."),
]


Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a report, as one page.")]


def load_scheme(file: Path, settings: list[str] | None) -> "Scheme":
    """Also points out, on standard error, what is probably not meant."""
    from ..reports.terminal import plain
    from ..schemes.cautions import cautions

    scheme = read_scheme(file, settings)
    for caution in cautions(scheme):
        print(plain(caution).plain, file=sys.stderr)
    return scheme


def without_cautions(sentences: list[str], scheme: "Scheme") -> list[str]:
    """The commands have given those already, with their lines in the file."""
    from ..reports.summary import note_sentences
    from ..schemes.cautions import doubts

    given = note_sentences(doubts(scheme))
    return [sentence for sentence in sentences if sentence not in given]


def read_scheme(file: Path, settings: list[str] | None) -> "Scheme":
    from ..schemes.document import Document
    from ..schemes.loading import load_with

    return load_with(Document(file).completed(), read_settings(settings))


def read_settings(settings: list[str] | None) -> dict[str, str]:
    from ..core.errors import InputError, quote

    values = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set {quote(setting)}: this has no value. Write --set name=value, without spaces.")
        values[name.strip()] = value
    return values


def write_report(path: Path | None, subject: "Scheme | Comparison", optimum: "Optimum | None" = None) -> None:
    if path:
        from ..reports.display import report

        with progress("Writing the report") as tell:
            report(subject, path, optimum=optimum, progress=tell)


def print_json(result: Mapping[str, object]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


@contextmanager
def progress(first: str) -> Iterator[Callable[[str], None]]:
    """A status line on standard error. A log gets a line every few seconds in its place."""

    from rich.console import Console

    from ..reports.terminal import plain

    gc.freeze()  # what the imports have made stays, so no collection need pass over it
    console, last = Console(stderr=True), time.monotonic()

    def update(text: str) -> None:
        nonlocal last
        status.update(plain(text))
        if not console.is_terminal and time.monotonic() > last + 5:
            console.print(plain(text))
            last = time.monotonic()

    with console.status(plain(first)) as status:
        yield update
