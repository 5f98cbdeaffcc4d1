"""Reads a CSV, Excel, Parquet or GeoJSON file as named, typed columns.

DuckDB converts the plain values. Whatever else a column holds comes back once for each distinct spelling, for
`numbers` and `times` to read, so that Python's share of the work does not grow with the rows.
"""

import csv
import zipfile
import zlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

from leanric.arrays import Bools, Floats, Ints
from leanric.errors import UserError
from leanric.scenario.readers.engine import connect
from leanric.scenario.readers.fields import Field, Match, match_header
from leanric.scenario.readers.formats import Source, open_source
from leanric.scenario.schema import TableFile

MAX_BYTES = 8 << 30
MAX_ROWS = 50_000_000


@dataclass(frozen=True)
class Column:
    field: Field
    match: Match
    plain: Floats | None
    """[rows]: the values that needed no interpretation, and NaN elsewhere. None for text."""
    spellings: list[str]
    """The other values, trimmed. The first is empty."""
    spelling: Ints
    """[rows]: an index into the spellings."""

    @property
    def filled(self) -> Bools:
        written: Bools = self.spelling != 0
        return written if self.plain is None else written | ~np.isnan(self.plain)

    def first_row(self, spelling: int) -> int:
        return int(np.argmax(self.spelling == spelling))


@dataclass(frozen=True)
class Table:
    path: Path
    file: TableFile
    section: str
    """What the settings of this file start with, such as `sites`."""
    source: Source
    columns: dict[str, Column]
    """The fields that the file has."""
    position: Ints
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
        raise UserError(f"no {section} file {path}")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than a {section} file may be ({MAX_BYTES >> 30} GB)")
    try:
        with connect() as database:
            source = open_source(file, path, section, lambda row: len(match_header(row, fields)), database)
            matches = match_header(source.header, fields)
            _check_header(path, section, source, fields, matches, required)
            if (rows := _scan(database, source, fields, matches, max_rows + 1)) > max_rows:
                raise UserError(f"{path} has more rows than a {section} file may have ({max_rows:,})")
            if shifted := database.execute("SELECT rowid FROM scanned WHERE shifted LIMIT 1").fetchone():
                raise UserError(
                    f"{path}, {source.locate(shifted[0])[0]}: there are more values than the header has names;"
                    " put quotes around a value that holds the separator"
                )
            columns = {key: _fetch(database, fields[key], match, rows) for key, match in matches.items()}
    except (UnicodeError, duckdb.Error, OSError, EOFError, csv.Error, zlib.error, zipfile.BadZipFile) as error:
        if isinstance(error, UnicodeError) or "encoded" in str(error):
            raise UserError(
                f"{path} is not {file.encoding} text; save it as UTF-8, or set {section}.encoding to latin-1 or utf-16"
            ) from None
        raise UserError(f"cannot read {path}: {str(error).splitlines()[0]:.200}") from None
    kept = _data_rows(columns.values(), rows)
    if not kept.any():
        raise UserError(f"{path} has no rows below its header")
    if not kept.all():
        columns = {key: _keep(column, kept) for key, column in columns.items()}
    return Table(path, file, section, source, columns, np.flatnonzero(kept))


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


def _scan(
    database: duckdb.DuckDBPyConnection,
    source: Source,
    fields: Mapping[str, Field],
    matches: dict[str, Match],
    limit: int,
) -> int:
    """Read the file once, into a table with each column's plain values (pN) and other spellings (sN)."""
    selected = ["trim(surplus) <> '' AS shifted"]
    for key, match in matches.items():
        field, n = fields[key], match.index
        text = f"c{n}::VARCHAR"
        if field.kind == "text":
            plain = None
            text = f"regexp_replace({text}, '\\.0$', '')" if n in source.doubles else text
        elif field.kind == "time":
            # LIKE keeps out times with a zone, and other orders of year, month and day.
            iso = f"strlen({text}) IN (16, 19) AND {text} LIKE '____-__-_____:__%' AND ({text})[17] IN ('', ':')"
            plain = f"CASE WHEN {iso} THEN epoch(try_cast({text} AS TIMESTAMP)) END"
        elif n in source.doubles:
            plain = f"c{n}"
        else:
            plain = "NULL::DOUBLE" if field.thousands else f"try_cast(replace(c{n}, ',', '.') AS DOUBLE)"
        if plain:
            selected += [f"{plain} AS p{n}", f"CASE WHEN p{n} IS NULL THEN {text} END AS s{n}"]
        else:
            selected += [f"{text} AS s{n}"]
    relation, parameters = source.query([match.index for match in matches.values()])
    # A limit makes the scan serial, so only a small one is worth it.
    bound = f"LIMIT {limit}" if limit < MAX_ROWS else ""
    database.execute(f"CREATE TABLE scanned AS SELECT {', '.join(selected)} FROM {relation} {bound}", parameters)
    return int(database.fetchall()[0][0])


def _fetch(database: duckdb.DuckDBPyConnection, field: Field, match: Match, rows: int) -> Column:
    n, plain = match.index, None
    if field.kind != "text":
        plain = np.asarray(database.execute(f"SELECT coalesce(p{n}, 'NaN') AS p FROM scanned").fetchnumpy()["p"])
    database.execute(f"CREATE TYPE e{n} AS ENUM (SELECT DISTINCT s{n} FROM scanned WHERE s{n} IS NOT NULL)")
    written = [text.strip() for text in database.execute(f"SELECT enum_range(NULL::e{n})").fetchall()[0][0]]
    if not written:
        return Column(field, match, plain, [""], np.zeros(rows, np.int32))
    spellings = sorted({"", *written})
    order = {text: index for index, text in enumerate(spellings)}
    codes = database.execute(f"SELECT coalesce(enum_code(s{n}::e{n})::INT + 1, 0) AS c FROM scanned").fetchnumpy()["c"]
    return Column(field, match, plain, spellings, np.array([0, *map(order.get, written)], np.int32)[codes])


def _data_rows(columns: Iterable[Column], rows: int) -> Bools:
    """Not the empty rows, nor the headers that remain where exports were joined."""
    filled, header = np.zeros(rows, bool), np.ones(rows, bool)
    for column in columns:
        filled |= column.filled
        title = column.match.title
        header &= title in column.spellings and column.spelling == column.spellings.index(title)
    return filled & ~header


def _keep(column: Column, kept: Bools) -> Column:
    spelling = column.spelling[kept]
    used = np.bincount(spelling, minlength=len(column.spellings)) > 0
    used[0] = True
    return Column(
        column.field,
        column.match,
        None if column.plain is None else column.plain[kept],
        [text for text, wanted in zip(column.spellings, used, strict=True) if wanted],
        (np.cumsum(used, dtype=np.int32) - 1)[spelling],
    )
