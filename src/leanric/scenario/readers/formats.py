"""Opens a file as a source: Parquet, a workbook or GeoJSON here, and text in `delimited`."""

import json
import zipfile
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from leanric.errors import UserError
from leanric.scenario.readers.delimited import open_delimited
from leanric.scenario.readers.engine import connect, literal_path
from leanric.scenario.readers.source import HEADER_WITHIN_ROWS, MAX_COLUMNS, Score, Source, header_row
from leanric.scenario.schema import TableFile

MAX_GEOJSON_BYTES = 64 << 20
MAX_WORKBOOK_BYTES = 1 << 30

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""A ZIP archive, and the container of .xls. The name does not tell: many a tool exports text, or .xlsx, as .xls."""


def open_source(
    file: TableFile, path: Path, section: str, score: Score, database: DuckDBPyConnection, scratch: Path
) -> Source:
    suffix = path.suffix.lower()
    with path.open("rb") as raw:
        start = raw.read(4)
    if start in _WORKBOOK_STARTS:
        return _workbook(path, file.sheet, section, score)
    if suffix in {".parquet", ".pq"}:
        return _parquet(path, database)
    if suffix in {".geojson", ".json"}:
        return _geojson(path)
    return open_delimited(path, file.encoding, score, scratch)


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
        with path.open("rb") as raw, CalamineWorkbook.from_filelike(raw) as book:
            names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
            if not names:
                raise UserError(f"{path} has no sheet {sheet!r}; set {section}.sheet to one of {book.sheet_names}")
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except CalamineError as error:
        advice = "unpack an archive, and save a workbook without a password"
        raise UserError(f"{path} is not a workbook that can be read ({error}); {advice}") from None
    found = {}
    for name, cells in sheets.items():
        head = cells.to_python(skip_empty_area=False, nrows=HEADER_WITHIN_ROWS)
        found[name] = header_row([[_text(value) for value in row] for row in head], score)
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
    if value == date(1900, 1, 1):
        return "24:00"  # a spreadsheet's day 1
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)
