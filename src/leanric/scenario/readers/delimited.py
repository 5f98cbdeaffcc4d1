"""Text files: CSV with any of the usual separators, in any encoding, and perhaps compressed."""

import codecs
import csv
import gzip
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from leanric.errors import UserError
from leanric.scenario.readers.engine import literal_path
from leanric.scenario.readers.source import HEADER_WITHIN_ROWS, MAX_BYTES, Score, Source, header_row

HEAD_CHARACTERS = 1 << 20
PARALLEL_FROM_BYTES = 16 << 20
MAX_ROW_BYTES = 2 << 20
GZIP_CHECKED_LINES = 500_000

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def open_delimited(path: Path, encoding: str, score: Score, scratch: Path) -> Source:
    """A byte-order mark overrules `encoding`. DuckDB reads UTF-8, so other text is copied into the folder `scratch`."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as raw:
        start = raw.read(4096)
    encoding = next((name for mark, name in _MARKS.items() if start.startswith(mark)), encoding)
    codec = "utf-8-sig" if encoding == "utf-8" else encoding

    def text(errors: str = "strict") -> IO[str]:
        return opener(path, "rt", encoding=codec, errors=errors)

    if "\0" in start.decode(codec, "ignore"):
        raise UserError(f"{path} is not text; save it as CSV in UTF-8, or as .xlsx")
    if start.decode(codec, "ignore").lstrip().lower().startswith(("<?xml", "<html", "<!doctype", "<table")):
        raise UserError(f"{path} is HTML or XML, whatever its name says; save it as CSV or .xlsx")
    readable = path
    if encoding != "utf-8":
        readable = scratch / "utf-8.csv"
        with text() as stream, readable.open("w", encoding="utf-8") as copy:
            while block := stream.read(HEAD_CHARACTERS):
                if copy.write(block) and copy.tell() > MAX_BYTES:
                    raise UserError(f"{path} holds more text than a file may ({MAX_BYTES >> 30} GB)")
    compressed = readable.suffix.lower() == ".gz"
    with text() as stream:
        head = stream.read(HEAD_CHARACTERS)
    lines = [line + "\n" for line in head.split("\n")]
    heads = {mark: [*csv.reader(lines[:HEADER_WITHIN_ROWS], delimiter=mark)] for mark in ",;\t|"}
    separator = max(heads, key=lambda mark: header_row(heads[mark], score)[0])
    at = header_row(heads[separator], score)[1]
    header = heads[separator][at]
    if compressed or _unclosed_quote(_tail(readable), separator):
        with text() as stream:
            if number := _unclosed_quote(islice(stream, GZIP_CHECKED_LINES if compressed else None), separator):
                raise UserError(f"{path}, row {number}: a quote is opened and never closed")

    def query(_: list[int], parallel: bool = True) -> tuple[str, list[Any]]:
        # One column more than the header has shows the rows that a stray separator has shifted.
        columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(len(header) + 1))
        return (
            f"""(SELECT *, c{len(header)} AS surplus FROM read_csv(?, columns = {{{columns}}}, delim = ?, skip = ?,
            compression = ?, parallel = ?, quote = '"', escape = '"', header = false, auto_detect = false,
            null_padding = true, strict_mode = false, hive_partitioning = false))""",
            [literal_path(readable), separator, at + 1, "gzip" if compressed else "none", parallel],
        )

    def records() -> Iterator[tuple[str, Sequence[str]]]:
        with text("replace") as stream:
            for number, row in islice(enumerate(csv.reader(stream, delimiter=separator), 1), at + 1, None):
                if row:  # DuckDB passes over empty lines
                    yield f"row {number}", row

    def locate(index: int) -> tuple[str, Sequence[str]]:
        return next(islice(records(), index, None), (f"data row {index + 1}", []))

    size = readable.stat().st_size
    rows = None if compressed else (len(lines) - lines.count("\n")) * size // max(1, len(head.encode()))
    serial = Source(header, partial(query, parallel=False), locate, rows, decimal_point=separator == ",")
    return serial if size < PARALLEL_FROM_BYTES else replace(serial, query=query, serial=serial)


def _unclosed_quote(lines: Iterable[str], separator: str) -> int | None:
    """The row of a quote that is never closed. DuckDB would take the rows after it for one value, and so lose them."""
    number, row = 0, [""]
    try:
        for row in csv.reader(chain(lines, "\n"), delimiter=separator):  # noqa: B007
            number += 1
    except csv.Error:  # the value has outgrown the reader's limit
        return number + 1
    return number if row else None


def _tail(path: Path) -> list[str]:
    """The last lines, as far back as DuckDB lets one row reach."""
    with path.open("rb") as stream:
        start = stream.seek(max(0, path.stat().st_size - MAX_ROW_BYTES))
        text = stream.read().decode(errors="replace")
    return io.StringIO(text, newline=None).readlines()[start > 0 :] if '"' in text else []
