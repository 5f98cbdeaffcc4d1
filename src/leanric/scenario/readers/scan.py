"""One pass over a file's rows, into arrays.

DuckDB converts the plain values. Whatever else a column holds comes back once for each distinct spelling, so that
Python's share of the work does not grow with the rows.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection

from leanric.arrays import Array, Bools, Floats, Ints
from leanric.errors import UserError
from leanric.scenario.readers.fields import Field, Match
from leanric.scenario.readers.source import Source

ESTIMATE_MARGIN = 1.25


@dataclass(frozen=True)
class Column:
    field: Field
    match: Match
    plain: Floats | None
    """[rows]: the values that needed no interpretation, and NaN elsewhere. None if none can be."""
    spellings: list[str]
    """The other values, trimmed. The first is empty."""
    spelling: Ints
    """[rows]: an index into the spellings."""
    counted: bool
    """Whether plain times are counts of some unit, and not yet seconds."""

    @property
    def filled(self) -> Bools:
        written: Bools = self.spelling != 0
        return written if self.plain is None else written | ~np.isnan(self.plain)

    def first_row(self, spelling: int) -> int:
        return int(np.argmax(self.spelling == spelling))


def scan(
    database: DuckDBPyConnection,
    path: Path,
    source: Source,
    fields: Mapping[str, Field],
    matches: dict[str, Match],
    max_rows: int,
) -> tuple[dict[str, Column], Ints | range]:
    """The columns, and where each of their rows is in the source."""
    too_many = UserError(f"{path} has more rows than the limit of {max_rows:,}")
    if (source.rows or 0) > max_rows * ESTIMATE_MARGIN:
        raise too_many
    relation, parameters = source.query([match.index for match in matches.values()])
    # Any number in the file may show which mark is the decimal one, so all are then kept as they are spelled.
    spelled = any(fields[key].thousands for key in matches)
    plain, counted = {}, set()
    for key, match in matches.items():
        n, stored = match.index, source.types.get(match.index, "VARCHAR")
        if fields[key].kind == "number":
            plain[n] = _number(n, stored, spelled)
        elif fields[key].kind == "time":
            query = f"SELECT c{n}::VARCHAR FROM {relation} WHERE c{n} IS NOT NULL LIMIT 1"
            [(first,)] = database.execute(query, parameters).fetchall() or [("",)]
            # Without a unit, only a time since 1970 is sure not to be a date such as 20240331.
            if re.fullmatch(r"[\d.,]+" if match.unit else r"1[0-8]\d{8,17}([.,]\d+)?", first):
                plain[n] = _number(n, stored, spelled)
                counted.add(key)
            elif re.match(r"\d{4}-", first):
                plain[n] = _time(n, stored)
    # Converting in a query of its own does it once, though the result is used twice.
    converted = ", ".join(["*", *(f"({value})::DOUBLE AS p{n}" for n, value in plain.items())])
    selected = ["trim(surplus) <> '' AS shifted"] + [
        f"p{n}, CASE WHEN p{n} IS NULL THEN c{n}::VARCHAR END AS s{n}" if n in plain else f"c{n}::VARCHAR AS s{n}"
        for n in (match.index for match in matches.values())
    ]
    query = f"SELECT {', '.join(selected)} FROM (SELECT {converted} FROM {relation})"
    # A limit makes the scan serial, so it is only for a source of unknown size.
    limit = f"LIMIT {max_rows + 1}" if source.rows is None else ""
    database.execute(f"CREATE TABLE scanned AS {query} {limit}", parameters)
    if (rows := database.fetchall()[0][0]) > max_rows:
        raise too_many
    if shifted := database.execute("SELECT min(rowid) + 1 FROM scanned WHERE shifted").fetchall()[0][0]:
        raise UserError(
            f"{path}, {source.locate(shifted - 1)[0]}: there are more values than the header has names;"
            " put quotes around a value that holds the separator"
        )
    columns = {
        key: Column(fields[key], match, *_fetch(database, match.index, rows, match.index in plain), key in counted)
        for key, match in matches.items()
    }
    kept = _data_rows(columns.values(), rows)
    if not kept.any():
        raise UserError(f"{path} has no rows below its header")
    if kept.all():
        return columns, range(rows)
    return {key: _keep(column, kept) for key, column in columns.items()}, np.flatnonzero(kept)


def _number(n: int, stored: str, spelled: bool) -> str:
    """SQL for a number that needs no interpretation, or NULL."""
    if stored == "DOUBLE" or stored.startswith("DECIMAL") or "INT" in stored:
        return f"try_cast(c{n} AS DOUBLE)"
    if spelled:
        return "NULL"
    # A 32-bit 0.1 goes through text too, which makes it the same 0.1 as in any other file.
    text = f"c{n}::VARCHAR"
    # replace() copies even a value that has no comma, which costs more than the cast.
    return f"try_cast(CASE WHEN contains({text}, ',') THEN replace({text}, ',', '.') ELSE {text} END AS DOUBLE)"


def _time(n: int, stored: str) -> str:
    """SQL for the seconds of a time that needs no interpretation, or NULL."""
    if stored.startswith(("TIMESTAMP", "DATE")):
        return f"epoch(c{n}::TIMESTAMP)"
    # Text that sorts between these starts with a whole year, and these lengths leave no room for a zone.
    iso = f"strlen(c{n}::VARCHAR) IN (16, 19) AND c{n}::VARCHAR BETWEEN '2000' AND '2099'"
    return f"CASE WHEN {iso} THEN epoch(try_cast(c{n}::VARCHAR AS TIMESTAMP)) END"


def _fetch(database: DuckDBPyConnection, n: int, rows: int, has_plain: bool) -> tuple[Floats | None, list[str], Ints]:
    def array(expression: str) -> Array:
        return np.asarray(database.sql(f"SELECT {expression} AS a FROM scanned").fetchnumpy()["a"])

    plain = array(f"coalesce(p{n}, 'NaN')") if has_plain else None
    database.execute(f"CREATE TYPE e{n} AS ENUM (SELECT DISTINCT s{n} FROM scanned WHERE s{n} IS NOT NULL)")
    written = [text.strip() for text in database.execute(f"SELECT enum_range(NULL::e{n})").fetchall()[0][0]]
    spellings = sorted({"", *written})
    order = {text: index for index, text in enumerate(spellings)}
    spelling = np.zeros(rows, np.int32)
    if written:
        codes = array(f"coalesce(enum_code(s{n}::e{n})::INT + 1, 0)")
        spelling = np.array([0, *map(order.get, written)], np.int32)[codes]
    return plain, spellings, spelling


def _data_rows(columns: Iterable[Column], rows: int) -> Bools:
    """Not the empty rows, nor the headers that remain where exports were joined."""
    filled, header = np.zeros(rows, bool), np.ones(rows, bool)
    for column in columns:
        filled |= column.filled
        title = column.match.title
        if title in column.spellings:
            header &= column.spelling == column.spellings.index(title)
        else:
            header.fill(False)
    return filled & ~header


def _keep(column: Column, kept: Bools) -> Column:
    spelling = column.spelling[kept]
    used = np.bincount(spelling, minlength=len(column.spellings)) > 0
    used[0] = True
    return replace(
        column,
        plain=None if column.plain is None else column.plain[kept],
        spellings=[text for text, wanted in zip(column.spellings, used, strict=True) if wanted],
        spelling=(np.cumsum(used, dtype=np.int32) - 1)[spelling],
    )
