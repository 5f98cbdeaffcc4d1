"""File formats. Each finds its header, gives DuckDB the rows below it, and finds a row again for a message."""

import csv
import gzip
import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from duckdb import DuckDBPyConnection

from leanric.errors import UserError
from leanric.scenario.readers.engine import connect, literal_path
from leanric.scenario.schema import TableFile

HEADER_WITHIN_ROWS = 50
HEAD_CHARACTERS = 1 << 20
MAX_COLUMNS = 4096
MAX_GEOJSON_BYTES = 64 << 20
MAX_WORKBOOK_BYTES = 1 << 30
PARALLEL_FROM_BYTES = 16 << 20
MAX_ROW_BYTES = 2 << 20
GZIP_CHECKED_LINES = 500_000
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}

Score = Callable[[Sequence[str]], int]
"""How much a row looks like the header."""


@dataclass(frozen=True)
class Source:
    header: Sequence[str]
    query: Callable[[list[int]], tuple[str, list[Any]]]
    """SQL and its parameters, for a relation that holds these columns as c0, c1 and so on."""
    locate: Callable[[int], tuple[str, Sequence[str]]]
    """For a row of that relation: its place as the user sees it, and its values."""
    rows: int | None
    """About how many there are, if that can be told without reading them."""
    types: Mapping[int, str] = field(default_factory=dict)
    """DuckDB's type of each column that may be other than text."""
    decimal_point: bool = True
    """False where the separator suggests that the decimal mark may be a comma."""
    serial: "Source | None" = None
    """The same, read on one core: only then does DuckDB take both short rows and line breaks within quotes."""


def open_source(file: TableFile, path: Path, section: str, score: Score, database: DuckDBPyConnection) -> Source:
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        return _workbook(path, file.sheet, section, score)
    if suffix in {".parquet", ".pq"}:
        return _parquet(path, database)
    if suffix in {".geojson", ".json"}:
        return _geojson(path)
    return _delimited(path, file.encoding, score)


def _header_row(rows: Sequence[Sequence[str]], score: Score) -> tuple[tuple[int, int], int]:
    """The merit and the index of the first row that knows most names or, if none knows any, of the fullest."""
    merits = [(score(row), sum(map(bool, row))) if len(row) <= MAX_COLUMNS else (0, 0) for row in rows] or [(0, 0)]
    return max(merits), merits.index(max(merits))


def _delimited(path: Path, encoding: str, score: Score) -> Source:
    compressed = path.suffix.lower() == ".gz"

    def text() -> IO[str]:
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        return gzip.open(path, "rt", encoding=codec) if compressed else path.open(encoding=codec)

    with text() as stream:
        head = stream.read(HEAD_CHARACTERS)
    lines = [line + "\n" for line in head.split("\n")]
    heads = {mark: [*csv.reader(lines[:HEADER_WITHIN_ROWS], delimiter=mark)] for mark in ",;\t|"}
    separator = max(heads, key=lambda mark: _header_row(heads[mark], score)[0])
    at = _header_row(heads[separator], score)[1]
    header = heads[separator][at]
    if compressed or _unclosed_quote(_tail(path, encoding), separator):
        with text() as stream:
            if number := _unclosed_quote(islice(stream, GZIP_CHECKED_LINES if compressed else None), separator):
                raise UserError(f"{path}, row {number}: a quote is opened and never closed")

    def query(_: list[int], parallel: bool = True) -> tuple[str, list[Any]]:
        # One column more than the header has shows the rows that a stray separator has shifted.
        columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(len(header) + 1))
        return (
            f"""(SELECT *, c{len(header)} AS surplus FROM read_csv(?, columns = {{{columns}}}, delim = ?, skip = ?,
            encoding = ?, compression = ?, parallel = ?, quote = '"', escape = '"', header = false, auto_detect = false,
            null_padding = true, strict_mode = false, hive_partitioning = false))""",
            [literal_path(path), separator, at + 1, encoding, "gzip" if compressed else "none", parallel],
        )

    def records() -> Iterator[tuple[str, Sequence[str]]]:
        with text() as stream:
            for number, row in islice(enumerate(csv.reader(stream, delimiter=separator), 1), at + 1, None):
                if row:  # DuckDB passes over empty lines
                    yield f"row {number}", row

    def locate(index: int) -> tuple[str, Sequence[str]]:
        return next(islice(records(), index, None), (f"data row {index + 1}", []))

    size = len(head.encode(encoding))
    rows = None if compressed else (len(lines) - lines.count("\n")) * path.stat().st_size // max(1, size)
    serial = Source(header, partial(query, parallel=False), locate, rows, decimal_point=separator == ",")
    return serial if path.stat().st_size < PARALLEL_FROM_BYTES else replace(serial, query=query, serial=serial)


def _unclosed_quote(lines: Iterable[str], separator: str) -> int | None:
    """The row of a quote that is never closed. DuckDB would take the rows after it for one value, and so lose them."""
    number, row = 0, [""]
    try:
        for row in csv.reader(chain(lines, "\n"), delimiter=separator):  # noqa: B007
            number += 1
    except csv.Error:  # the value has outgrown the reader's limit
        return number + 1
    return number if row else None


def _tail(path: Path, encoding: str) -> list[str]:
    """The last lines, as far back as DuckDB lets one row reach."""
    with path.open("rb") as stream:
        start = stream.seek(max(0, path.stat().st_size - MAX_ROW_BYTES) // 2 * 2)
        text = stream.read().decode(encoding, "replace")
    return io.StringIO(text, newline=None).readlines()[start > 0 :] if '"' in text else []


def _parquet(path: Path, database: DuckDBPyConnection) -> Source:
    table, parameters = "read_parquet(?, hive_partitioning = false)", [literal_path(path)]
    described = database.execute(f"DESCRIBE FROM {table}", parameters).fetchall()
    columns = ", ".join(f"#{index + 1} AS c{index}" for index in range(len(described)))
    relation = f"(SELECT {columns}, NULL::VARCHAR AS surplus FROM {table})"

    def locate(index: int) -> tuple[str, Sequence[str]]:
        with connect() as again:
            query = f"SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM {relation} LIMIT 1 OFFSET {index}"
            return f"row {index + 1}", again.execute(query, parameters).fetchall()[0]

    rows = database.execute(f"SELECT count(*) FROM {table}", parameters).fetchall()[0][0]
    header, types, *_ = zip(*described, strict=True)
    return Source(header, lambda _: (relation, parameters), locate, rows, dict(enumerate(types)))


def _workbook(path: Path, sheet: str | None, section: str, score: Score) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise UserError(f"{path} unpacks to more than {MAX_WORKBOOK_BYTES >> 20} MB; save it as CSV or Parquet")
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
            if not names:
                raise UserError(f"{path} has no sheet {sheet!r}; set {section}.sheet to one of {book.sheet_names}")
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except CalamineError as error:
        raise UserError(f"{path} is not a workbook that can be read: {error}") from None
    found = {}
    for name, cells in sheets.items():
        head = cells.to_python(skip_empty_area=False, nrows=HEADER_WITHIN_ROWS)
        found[name] = _header_row([[_text(value) for value in row] for row in head], score)
    best = max(found, key=lambda name: found[name][0])
    (known, _), at = found[best]
    if known and len(rivals := [name for name in found if found[name][0][0] == known]) > 1:
        raise UserError(f"{path}: the sheets {rivals} all have the columns; set {section}.sheet to one of them")
    rows = sheets[best].to_python(skip_empty_area=False)[at:] or [[]]
    return _in_memory(rows[0], rows[1:], lambda index: f"sheet {best!r} row {at + index + 2}")


def _geojson(path: Path) -> Source:
    if path.stat().st_size > MAX_GEOJSON_BYTES:
        raise UserError(f"{path} is larger than a GeoJSON file may be ({MAX_GEOJSON_BYTES >> 20} MB)")
    try:
        tree = json.loads(path.read_bytes())
        features = [tree] if tree["type"] == "Feature" else tree["features"]
        properties = [dict(feature.get("properties") or {}) for feature in features]
        header = list(dict.fromkeys(key for one in properties for key in one))
        if len(header) > MAX_COLUMNS:
            raise UserError(f"{path} has more than {MAX_COLUMNS} different properties")
        rows = []
        for number, (feature, values) in enumerate(zip(features, properties, strict=True), 1):
            geometry = feature["geometry"] or {"type": "null"}
            if geometry["type"] != "Point":
                raise UserError(f"{path}, feature {number}: the geometry is {geometry['type']!r:.40}, not a Point")
            longitude, latitude, *_ = geometry["coordinates"]
            rows.append([longitude, latitude, *map(values.get, header), feature.get("id")])
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid GeoJSON: {error}") from None
    except (KeyError, TypeError, AttributeError):
        raise UserError(f"{path} is not a GeoJSON FeatureCollection of points") from None
    return _in_memory(["longitude", "latitude", *header, "id"], rows, lambda index: f"feature {index + 1}")


def _in_memory(header: Sequence[Any], rows: Sequence[Sequence[Any]], place: Callable[[int], str]) -> Source:
    def query(wanted: list[int]) -> tuple[str, list[Any]]:
        # DuckDB takes one JSON text far faster than it takes a list of Python objects.
        columns = ", ".join(f"""unnest(from_json(?, '["VARCHAR"]')) AS c{index}""" for index in wanted)
        texts = [json.dumps([_text(row[index]) for row in rows]) for index in wanted]
        return f"(SELECT {columns}, NULL::VARCHAR AS surplus)", texts

    return Source([*map(_text, header)], query, lambda index: (place(index), [*map(_text, rows[index])]), len(rows))


def _text(value: Any) -> str:
    if isinstance(value, float):
        # Whole numbers may be names. A fourth decimal keeps 1.234 from looking like a thousand and more.
        text = str(value).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    return "" if value is None else str(value)
