"""What every result of a public call shares: its JSON, its tables, and the files that it reads and writes."""

import math
import os
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from pydantic import PrivateAttr

from delphi.errors import BadInput
from delphi.evidence.fact import Facts
from delphi.evidence.frozen import Frozen
from delphi.evidence.report import Document
from delphi.files import Location, located
from delphi.files.authorship import Seal
from delphi.files.outputs import Output, Rendered, Written, check_outputs, write_outputs
from delphi.hashing import digest
from delphi.public import public
from delphi.render.house import House
from delphi.sources.loader import Place, Subject
from delphi.sources.saved import names_a_note

if TYPE_CHECKING:
    from pandas import DataFrame

Tables = dict[str, "DataFrame"]

_FILE_OPTIONS = ("statements", "prices", "documents", "assumptions", "universe")


@dataclass(frozen=True)
class Inputs:
    """Two results are equal wherever they were read from."""

    places: tuple[Location, ...] = field(default=(), compare=False)


class BaseResult(Document):
    """What a public call gives. It remembers the files that it was made from, so that saving replaces none of them."""

    _inputs: Inputs = PrivateAttr(default=Inputs())

    @abstractmethod
    def tables(self) -> Tables:
        """Its tables as pandas DataFrames, by name. Values are unrounded, and a missing one is NaN."""

    def __repr__(self) -> str:
        return str(self)

    @classmethod
    def _of(cls, data: Frozen, inputs: Iterable[Location] = ()) -> Self:
        return cast(Self, cls.model_construct(**vars(data))._made_from(inputs))

    def _made_from(self, inputs: Iterable[Location]) -> Self:
        self._inputs = Inputs(tuple(place.absolute() for place in inputs))
        return self

    def _save(self, folder: Place, *results: Rendered) -> Written:
        return write_outputs(located(folder), results, self._inputs.places)


class ResultWithPage(BaseResult):
    """A result that is saved as its JSON and one page."""

    _OUTPUT: ClassVar[Output]

    @public
    def save(self, folder: Place, house: House | None = None) -> list[Location]:
        """Write its files into `folder`, all of them whole or none, and give their places.

        `house` sets the publisher's name and templates. It raises `BadInput` rather than replace an input, a file
        that Delphi did not write, or one that has been edited.
        """
        return self._save(folder, self._files(house))

    @public
    def to_html(self, house: House | None = None) -> str:
        """One self-contained page. `house` sets the publisher's name and templates."""
        return self._sealed_page(self._seal(self.to_json()), house)

    @abstractmethod
    def _page(self, house: House | None) -> str: ...

    def _output(self) -> Output:
        return self._OUTPUT

    def _day(self) -> date:
        return cast(date, vars(self)["as_of"])

    def _seal(self, json: str) -> Seal:
        return seal_of(self._output().kind, self._day(), json)

    def _sealed_page(self, seal: Seal, house: House | None) -> str:
        return seal.on_page(self._page(house))

    def _files(self, house: House | None) -> Rendered:
        return rendered(self._output(), self._day(), self.to_json(), self.to_html(house))


def table(rows: Iterable[object], columns: str, index: str | None = None) -> "DataFrame":
    """Each of the `columns`, parted by spaces, is a path of attributes or keys into a row, or `name=path`."""
    import pandas as pd

    def cell(value: Any, path: str) -> object:
        for step in path.split("."):
            value = value.get(step) if isinstance(value, Mapping) else value if value is None else getattr(value, step)
        if isinstance(value, date):
            return pd.Timestamp(value)
        return math.nan if value is None else value.value if isinstance(value, Enum) else value

    paths = {column.partition("=")[0]: column.rpartition("=")[2] for column in columns.split()}
    frame = pd.DataFrame([[cell(row, path) for path in paths.values()] for row in rows], columns=list(paths))
    return frame.set_index(index) if index else frame


def facts_table(facts: Facts) -> "DataFrame":
    """By id. `lineage` is source, computed, or the kind of assumption."""
    rows = [
        {
            **vars(fact),
            "id": fact_id,
            "lineage": fact.assumption.kind if fact.assumption else "source" if fact.source else "computed",
        }
        for fact_id, fact in facts.items()
    ]
    return table(rows, "id value unit label period lineage", "id").rename_axis(None)


def inputs_of(subjects: Iterable[Subject], options: Mapping[str, object]) -> list[Location]:
    """The files that a run reads by name. A ticker, a snapshot, a dict or a DataFrame names none."""
    named: list[Any] = [subject for subject in subjects if not isinstance(subject, str) or not _is_ticker(subject)]
    for name in _FILE_OPTIONS:
        if names_a_note(given := options.get(name)) and name == "assumptions":
            continue  # The new note holds all that the user gave the old one, and so may take its place.
        named += given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    places = []
    for place in (place for place in named if isinstance(place, str | os.PathLike)):
        # Whatever reads it will say what is wrong with it.
        with suppress(BadInput, TypeError):
            places.append(located(place))
    return places


def check_folder(folder: Place | None, inputs: Sequence[Location], *outputs: Output) -> None:
    if folder:
        check_outputs(located(folder), outputs, inputs)


def json_and_page(kind: str, stem: str) -> Output:
    return Output(kind, (f"{stem}.json", f"{stem}.html"))


def seal_of(kind: str, as_of: date, json: str, csv: bytes = b"") -> Seal:
    return Seal(kind, as_of, digest(json.encode()), digest(csv) if csv else "")


def rendered(output: Output, as_of: date | None, json: str, *others: str | bytes) -> Rendered:
    """The contents come in the order of the output's names, the first of which is the JSON's."""
    contents = [content.encode() if isinstance(content, str) else content for content in (json, *others)]
    return Rendered(output.kind, dict(zip(output.names, contents, strict=True)), as_of, digest(contents[0]))


def file_stem(ticker: str, noun: str) -> str:
    """A saved result can be edited, so its ticker is not trusted to stay inside the folder."""
    if not re.fullmatch(r"\w[\w.-]*", ticker):
        raise BadInput(f"{ticker!r} cannot name a file. Make the {noun} again from its ticker.")
    return ticker


def _is_ticker(word: str) -> bool:
    return Path(word).name == word and not os.path.isfile(word)  # noqa: PTH113
