"""Times as people write them, read as seconds since 1970 on the clock of the file."""

import re
from datetime import date
from functools import lru_cache

import numpy as np

from leanric.arrays import Bools, Floats, Ints
from leanric.scenario.readers.table import Table

DAY_S = 86_400
SECONDS = {"s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600}
TIME_UNITS = {unit: (lambda value, scale=scale: value * scale) for unit, scale in SECONDS.items()}

_EPOCH = date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH = 25_569
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_COUNT = re.compile(r"-?\d+([.,]\d+)?(e\+?\d+)?", re.IGNORECASE)
_COMPACT = re.compile(r"((?:19|20)\d\d[01]\d[0-3]\d)(?:[T _]?([0-2]\d)([0-5]\d)?([0-5]\d)?)?Z?")
_CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|[a-z]{2,3}[tz])?\s*"  # CET, MESZ
    r"(?:([-+])\s*(\d\d?)(?::?(\d\d)(?::\d\d)?)?)?(?:\[[\w/+-]+\])?"
    r"(?:\s*[~–].*)?",  # an interval counts from its start
    re.IGNORECASE,
)
_WESTERNMOST_S = -12 * 3600
_SUMMER_TIME_ENDS = ((10, 25, 1, 4), (11, 1, 1, 2), (4, 1, 2, 3))
"""In Europe, North America and Australasia: the month, the Sunday's earliest date, and from which hour to which."""


def read_times(table: Table, date_order: str | None) -> tuple[Floats, list[str]]:
    """The `time` column, the `date` column, or the one added to the other; and notes on what was assumed."""
    notes: list[str] = []
    keys = [key for key in ("time", "date") if key in table]
    seconds = _read(table, keys[0], date_order, notes)
    if len(keys) == 2 and seconds.max() <= DAY_S:
        seconds = seconds + _read(table, "date", date_order, notes) // DAY_S * DAY_S
    return seconds, notes


def comes_twice(seconds: Ints) -> Bools:
    """Which of these times a local clock may show twice, because summer time ends."""
    days, hour = seconds // DAY_S, seconds % DAY_S // 3600
    dates = days.astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    month, day = months.astype(int) % 12 + 1, (dates - months).astype(int) + 1
    twice = np.zeros(len(seconds), bool)
    for its_month, earliest, start, end in _SUMMER_TIME_ENDS:
        twice |= (month == its_month) & (earliest <= day) & (day < earliest + 7) & (start <= hour) & (hour < end)
    return twice & np.is_busday(dates, weekmask="Sun")


def _read(table: Table, key: str, date_order: str | None, notes: list[str]) -> Floats:
    column = table.columns[key]
    table.refuse(~column.filled, key, "is empty")
    texts = column.spellings[1:]
    if "ZONE" in table.source.types.get(column.match.index, ""):
        notes.append("Parquet stores times with a zone as UTC, so the time of day is UTC.")
    seconds = np.full(1, np.nan) if column.plain is None else column.plain
    has_plain = not np.isnan(seconds).all()
    if column.counted and has_plain:
        table.refuse(column.spelling != 0, key, "is not a number, like the other times")
        seconds = _counted(table, key, seconds, notes)
    elif texts:
        if all(compact := [_COMPACT.fullmatch(text) for text in texts]) and not column.counted:
            texts = ["{} {}:{}:{}".format(*match.groups("00")) for match in compact if match]
        if all(map(_COUNT.fullmatch, texts)) and not has_plain:
            spelled = _counted(table, key, np.array([float(text.replace(",", ".")) for text in texts]), notes)
        else:
            spelled = _written(table, key, texts, date_order, notes)
        spelled = np.append(np.nan, spelled)[column.spelling]
        seconds = np.fmax(seconds, spelled) if has_plain else spelled
    table.refuse(~((seconds > -1e11) & (seconds < 1e11)), key, "is not a time")
    return seconds


def _counted(table: Table, key: str, counts: Floats, notes: list[str]) -> Floats:
    match, typical = table.columns[key].match, float(np.median(counts[:: len(counts) // 1000 + 1]))
    if match.unit:
        if typical * SECONDS[match.unit] > 1e8:
            notes.append("Times count from 1970, so the time of day is UTC.")
        return counts * SECONDS[match.unit]
    if match.title.casefold() in {"hour", "hours"}:
        return counts * 3600
    if match.title.casefold() == "day" and counts.max() < 10_000:
        return counts * DAY_S
    for unit in ("s", "ms", "us", "ns"):
        if 1e8 < typical * SECONDS[unit] < 1e10:
            notes.append(f"Times are read as {unit} since 1970, so the time of day is UTC.")
            return counts * SECONDS[unit]
    if 36_526 <= counts.min() <= counts.max() < 60_000 and (key == "date" or (counts % 1).any()):
        notes.append("Times are read as a spreadsheet's day numbers.")
        return np.round((counts - _SPREADSHEET_EPOCH) * DAY_S)
    raise table.error(0, key, f"has no unit; title the column '{match.title} (s)', or likewise with ms, min or h")


def _written(table: Table, key: str, texts: list[str], date_order: str | None, notes: list[str]) -> Floats:
    column = table.columns[key]
    dates, clocks = [], []
    for index, text in enumerate(texts, 1):
        colon = text.find(":")
        cut = len(text) if colon < 0 else max(0, colon - 1 - text[max(0, colon - 2)].isdigit())
        if (clock := _clock(text[cut:])) is None:
            raise table.error(column.first_row(index), key, "is not a time, such as 2024-03-31 18:45")
        dates.append(text[:cut])
        clocks.append(clock)
    of_day, offset = np.array(clocks).T
    if _are_intervals(of_day, offset):
        offset = np.zeros_like(offset)
    distinct, dateless = set(dates), 2 * dates.count("") > len(dates)
    readings = {}
    for order in [date_order] if date_order else ["day-first", "month-first"]:
        days = {"": 0} if dateless else {text: _day(text, order == "day-first") for text in distinct}
        readings[order] = np.array([days.get(text) for text in dates], float)
    valid = {order: days for order, days in readings.items() if not np.isnan(days).any()}
    if not valid:
        order = min(readings, key=lambda order: np.isnan(readings[order]).sum())
        wrong = np.append(False, np.isnan(readings[order]))[column.spelling]
        hint = f" with {table.section}.date_order={order}" if date_order else " like the others, or like 2024-03-31"
        problem = "is not a time of day, like the others" if dateless else f"is not a date{hint}"
        raise table.error(int(wrong.argmax()), key, problem)
    order = next(iter(valid))
    if len(valid) == 2 and np.ptp(valid["day-first"] - valid["month-first"]) > 0:
        # Samples within the day are taken on days that follow each other, and not on one day of each month.
        runs = [order for order, days in valid.items() if np.mean(np.diff(np.unique(days)) == 1) > 0.5]
        if len(runs) != 1 or (key == "time" and np.ptp(of_day) == 0):
            row = column.first_row(1 + int(np.argmax(valid["day-first"] != valid["month-first"])))
            setting = f"set {table.section}.date_order to day-first or month-first"
            raise table.error(row, key, f"may have the day or the month first; {setting}")
        order = runs[0]
        notes.append(f"Dates are read {order}, which makes the days consecutive ({table.section}.date_order).")
    # Where the offset changes, as with summer time, the clock of the first sample holds throughout.
    universal: Floats = valid[order] * DAY_S + of_day - offset
    return universal + float(offset[universal.argmin()])


def _are_intervals(of_day: Floats, offset: Floats) -> bool:
    """Whether what was read as an offset from UTC is an interval's end, as in 10:00-10:15, which follows its start."""
    length = (-offset - of_day) % DAY_S
    follows = np.ptp(of_day) > 0 and np.ptp(length) <= 60
    return bool(offset.max() <= 0 and (follows or offset.min() < _WESTERNMOST_S))


@lru_cache(maxsize=1 << 17)
def _clock(text: str) -> tuple[float, float] | None:
    """Seconds since midnight, and the offset from UTC."""
    if not text:
        return 0, 0
    if not (match := _CLOCK.fullmatch(text)):
        return None
    hour, minute, second = int(match[1]), int(match[2]), float((match[3] or "0").replace(",", "."))
    if match[4]:
        if hour > 12:
            return None
        hour = hour % 12 + 12 * (match[4].lower() == "p")
    of_day = hour * 3600 + minute * 60 + second
    offset = int(match[6] or 0) * 3600 + int(match[7] or 0) * 60
    return (of_day, -offset if match[5] == "-" else offset) if minute < 60 and second < 61 and of_day <= DAY_S else None


def _day(text: str, day_first: bool) -> int | None:
    """Days since 1970."""
    numbers = re.findall(r"\d+", text)
    named = [_MONTHS.index(word[:3]) + 1 for word in re.findall("[a-z]+", text.lower()) if word[:3] in _MONTHS]
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if len(numbers) + len(named) != 3 or len(named) > 1 or max(map(len, numbers)) > 4:
        return None
    if len(numbers[0]) == 4:
        year, month, day = int(numbers[0]), *named, *map(int, numbers[1:])
    elif named:
        month, day, year = named[0], int(numbers[0]), int(numbers[1])
    else:
        day, month, year = map(int, numbers)
        day, month = (day, month) if day_first else (month, day)
    try:
        return date(year + 2000 * (year < 100), month, day).toordinal() - _EPOCH
    except ValueError:
        return None
