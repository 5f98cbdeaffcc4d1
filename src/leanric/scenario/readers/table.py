"""Reads a CSV, Excel, Parquet or GeoJSON file as named columns, which `names`, `numbers` and `times` give a type."""

import csv
import tempfile
import zipfile
import zlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

from leanric.arrays import Bools, Ints
from leanric.errors import UserError
from leanric.scenario.readers.engine import connect
from leanric.scenario.readers.fields import Field, Match, match_header
from leanric.scenario.readers.formats import open_source
from leanric.scenario.readers.scan import Column, scan
from leanric.scenario.readers.source import MAX_BYTES, Source
from leanric.scenario.schema import TableFile

MAX_ROWS = 50_000_000
_MOST_TITLES = 8


@dataclass(frozen=True)
class Table:
    path: Path
    file: TableFile
    section: str
    """What the settings of this file start with, such as `sites`."""
    source: Source
    columns: dict[str, Column]
    """The fields that the file has."""
    position: Ints | range
    """[rows]: where each row is in the source, from which empty rows and repeated headers have been dropped."""

    def __len__(self) -> int:
        return len(self.position)

    def __contains__(self, key: str) -> bool:
        return key in self.columns

    def title(self, key: str) -> str:
        return self.columns[key].match.title

    def describe(self, unused: Container[str] = ()) -> str:
        """Which column was taken for what."""
        titles = {key: self.title(key) for key in self.columns if key not in unused}
        return ", ".join(title if title.casefold() == key else f"{title} as {key}" for key, title in titles.items())

    def notes(self) -> list[str]:
        """What the user may have meant otherwise: the encoding, and the columns that were passed over."""
        notes = []
        if self.file.encoding != "utf-8":
            notes.append(f"{self.path.name} is read as {self.file.encoding} text ({self.section}.encoding).")
        taken = {column.match.index for column in self.columns.values()}
        left = [
            f"{title:.40}" for at, title in enumerate(map(str.strip, self.source.header)) if title and at not in taken
        ]
        if left:
            more = f" and {len(left) - _MOST_TITLES:,} more" if left[_MOST_TITLES:] else ""
            notes.append(f"Columns not used: {', '.join(left[:_MOST_TITLES])}{more} ({self.section}.columns).")
        return notes

    def quote(self, row: int, *keys: str) -> str:
        """A row's place and some of its values as the user wrote them: `row 7: load '250%'`."""
        place, values = self.source.locate(int(self.position[row]))
        written = dict(enumerate(values))
        quoted = [f"{self.title(key)} {written.get(self.columns[key].match.index, '')[:60]!r}" for key in keys]
        return f"{place}: {', '.join(quoted)}" if keys else place

    def error(self, row: int, key: str, problem: str) -> UserError:
        return UserError(f"{self.path}, {self.quote(row, key)} {problem}")

    def refuse(self, wrong: Bools, key: str, problem: str) -> None:
        """Report the first of the wrong rows, if there are any."""
        if count := np.count_nonzero(wrong):
            raise self.error(int(wrong.argmax()), key, problem + (f" ({count:,} such rows)" if count > 1 else ""))


def read_table(
    file: TableFile,
    section: str,
    fields: Mapping[str, Field],
    required: Iterable[str] = (),
    max_rows: int = MAX_ROWS,
) -> Table:
    """Read the fields that the file has. Each of `required` is a field, or alternatives such as `latitude|y`."""
    path = file.file
    if path is None or not path.is_file():
        raise UserError(f"no {section} file {path}" + (", which is a folder" if path and path.is_dir() else ""))
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than a {section} file may be ({MAX_BYTES >> 30} GB)")
    try:
        with connect() as database, tempfile.TemporaryDirectory(prefix="leanric-") as scratch:
            source = open_source(
                file, path, section, lambda row: len(match_header(row, fields)), database, Path(scratch)
            )
            matches = match_header(source.header, fields)
            _check_header(path, section, source, fields, matches, required)
            try:
                columns, position = scan(database, path, source, fields, matches, max_rows)
            except duckdb.Error:
                if source.serial is None:
                    raise
                columns, position = scan(database, path, source.serial, fields, matches, max_rows)
    except (UnicodeError, duckdb.Error, OSError, EOFError, csv.Error, zlib.error, zipfile.BadZipFile) as error:
        if isinstance(error, UnicodeError) or "encoded" in str(error):
            if file.encoding == "utf-8":  # Excel's plain "CSV", in western Europe and the Americas
                return read_table(
                    file.model_copy(update={"encoding": "windows-1252"}), section, fields, required, max_rows
                )
            raise UserError(
                f"{path} is not {file.encoding} text; save it as UTF-8, or set {section}.encoding, such as to gbk"
            ) from None
        raise UserError(f"cannot read {path}: {str(error).splitlines()[0]:.200}") from None
    return Table(path, file, section, source, columns, position)


def _check_header(
    path: Path,
    section: str,
    source: Source,
    fields: Mapping[str, Field],
    matches: dict[str, Match],
    required: Iterable[str],
) -> None:
    titles = [title.strip() for title in source.header if title.strip()]
    if not titles:
        raise UserError(f"{path} has no header: it is empty, or not a table")
    listed = f"its columns are {', '.join(map(repr, titles)):.400}"
    for key, field in fields.items():
        if field.chosen is not None and key not in matches:
            raise UserError(f"{path} has no column {field.chosen!r} for {section}.columns.{key}; {listed}")
    for keys in (alternatives.split("|") for alternatives in required):
        if not matches.keys() & keys:
            raise UserError(
                f"{path} has no {' or '.join(keys)} column; name it in {section}.columns.{keys[0]}; {listed}"
            )
