"""Numbers as people write them: with either decimal mark, grouped digits, and a unit."""

import re
from dataclasses import dataclass

import numpy as np

from leanric.arrays import Bools, Floats
from leanric.scenario.readers.fields import simplify
from leanric.scenario.readers.table import Table

UNKNOWN = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "n.a.", "nan", "nil", "null", "none", "\\n", "/0"}
UNKNOWN |= {"#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"}  # a spreadsheet's errors

_NUMBER = re.compile(r"([-+]?[\d.,]*\d[.,]?(?:e[-+]?\d+)?)(\D*)")
_TWO_READINGS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DMS = re.compile(
    r"([nsew-]?) ?(\d+) ?[°º] ?([0-5]?\d(?:[.,]\d+)?) ?['′’] ?(?:([0-5]?\d(?:[.,]\d+)?)[\"″”' ]*)?([nsew]?)"
)
_TIDY = str.maketrans({"−": "-", "–": "-"} | dict.fromkeys(" '’\u00a0\u202f\u2009"))


@dataclass(frozen=True)
class Numbers:
    values: Floats
    """[rows], NaN where unknown."""
    converted: Bools
    """[rows]: whether the value carried a unit of its own, which has been applied."""


def read_numbers(table: Table, key: str) -> Floats:
    """A column in its field's own unit. NaN where it is unknown, or where the file has no such column."""
    if key not in table:
        return np.full(len(table), np.nan)
    column, numbers = table.columns[key], read_as_written(table, key)
    if column.match.unit is None:
        return numbers.values
    with np.errstate(all="ignore"):
        return np.where(numbers.converted, numbers.values, column.field.units[column.match.unit](numbers.values))


def read_as_written(table: Table, key: str) -> Numbers:
    """A column without regard to the unit in its title. The values may be the table's own array, and no copy."""
    column = table.columns[key]
    assert column.plain is not None
    parts = {}
    for index, text in enumerate(column.spellings):
        if text.casefold() not in UNKNOWN:
            match = _NUMBER.fullmatch(_decimal_degrees(text.casefold()).translate(_TIDY))
            if not match or simplify(match[2]) not in {"", *column.field.units}:
                raise table.error(column.first_row(index), key, "is not a number")
            parts[index] = match[1], simplify(match[2])
    if not parts:
        return Numbers(column.plain, np.zeros(len(table), bool))
    values, converted = np.full(len(column.spellings), np.nan), np.zeros(len(column.spellings), bool)
    column_mark = None
    for index, (digits, unit) in parts.items():
        if column.field.thousands and _TWO_READINGS.fullmatch(digits):
            mark = column_mark = column_mark or _file_mark(table, key, index)
        else:
            mark = _own_mark(digits) or "."
        whole, _, fraction = digits.partition(mark)
        try:
            if not re.fullmatch(r"[^.,]*|[-+]?\d{1,3}([.,]\d{2,3})*[.,]\d{3}", whole):
                raise ValueError
            value = float(re.sub("[.,]", "", whole) + ("." + fraction if fraction else ""))
        except ValueError:
            raise table.error(column.first_row(index), key, "is not a number") from None
        with np.errstate(all="ignore"):
            values[index], converted[index] = (column.field.units[unit](value) if unit else value), bool(unit)
    return Numbers(np.where(column.spelling == 0, column.plain, values[column.spelling]), converted[column.spelling])


def _decimal_degrees(text: str) -> str:
    """48°08'13"N as 48.1369…n. Any other text stays as it is."""
    if not (match := _DMS.fullmatch(text)):
        return text
    before, *parts, after = match.groups("0")
    degrees = sum(float(part.replace(",", ".")) / 60**place for place, part in enumerate(parts))
    return f"-{degrees:.9f}{after}" if before == "-" else f"{degrees:.9f}{before}{after}"


def _own_mark(digits: str) -> str | None:
    """The decimal mark, given that a last, single mark is one."""
    marks = re.findall("[.,]", digits)
    if not marks:
        return None
    return str(marks[-1]) if marks.count(marks[-1]) == 1 else {".": ",", ",": "."}[marks[-1]]


def _file_mark(table: Table, key: str, spelling: int) -> str:
    """The decimal mark for a value such as 1,234, from the settings, the file's other numbers, or its separator."""
    if table.file.decimal:
        return {"point": ".", "comma": ","}[table.file.decimal]
    marks = {
        _own_mark(match[1])
        for column in table.columns.values()
        if column.field.kind == "number"
        for text in column.spellings
        if (match := _NUMBER.fullmatch(text.translate(_TIDY))) and not _TWO_READINGS.fullmatch(match[1])
    } - {None}
    if len(marks) == 1:
        return str(marks.pop())
    column = table.columns[key]
    if not marks and table.source.decimal_point and "." in column.spellings[spelling]:
        return "."
    raise table.error(
        column.first_row(spelling),
        key,
        f"may hold a decimal mark or a thousands mark; set {table.section}.decimal to point or comma",
    )
