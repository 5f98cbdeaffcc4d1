"""The report as one HTML page, which loads nothing and runs no script."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from leanric.study.compare import table
from leanric.study.compare.result import Comparison, Row
from leanric.study.report.yearly import Prices, yearly
from leanric.summary import EQUAL_SERVICE_POINTS

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_SERVED, _OUTAGE, _QOS = (abs(EQUAL_SERVICE_POINTS[key]) for key in ("served_pct", "outage_pct", "qos_met_pct"))
_BOUNDS = f"traffic served within {_SERVED:g} points of it, outage within {_OUTAGE:g}, and QoS met within {_QOS:g}"
_CAPTIONS = {
    "savings": "Savings against the same seed with no xApp and the whole CPU pool, with 95% confidence intervals.",
    "service": f"Service less the baseline's. A saving counts only if every seed has {_BOUNDS}.",
    "day": "The course of the run, as means over the seeds. All networks are offered the same traffic.",
    "map": "How much of the run each site's cells slept, as means over the seeds.",
}
_DETAILS = (
    ("Energy (kWh)", "energy_kwh", ",.1f"),
    ("CPU reserved (core-hours)", "cpu_core_hours", ",.1f"),
    ("Cells asleep", "cells_off_mean", ".1f"),
    ("Switches", "switches", ",.0f"),
    ("Handovers", "handovers", ",.0f"),
    ("Decoding errors (%)", "decode_error_pct", ".2f"),
    ("vrAIn reward", "vran_reward", ".4f"),
)


def render_page(
    comparison: Comparison, figures: Mapping[str, bytes], prices: Prices, command: str, scenario: str
) -> str:
    title, study = escape(table.caption(comparison)), comparison.study
    problems = [f"{row.name}, {problem}" for row in comparison.rows for problem in row.problems]
    rows = [row for row in (comparison.baseline, *comparison.rows) if not row.failed]
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{title}</title><style>{Path(__file__).with_name('page.css').read_text()}</style>",
        f"<h1>{title}</h1>",
        _text(f"A simulated comparison by leanric {study.leanric}. {table.baseline_sentence(comparison)}", "faint"),
        *(_text(line, "finding") for line in comparison.conclusions()),
        "<h2>Savings and service</h2>",
        _table(table.HEADINGS, ((row, table.cells(row)) for row in comparison.rows)),
        *(_text(line, "warning") for line in comparison.warnings),
        _text(table.LEGEND, "faint"),
        *_figures(figures, "savings", "service"),
        "<h2>Over a year</h2>",
        *_year(rows, prices),
        "<h2>When and where</h2>",
        *_figures(figures, "day", "map"),
        "<h2>In detail</h2>",
        _table(
            [heading for heading, _, _ in _DETAILS],
            ((row, [row.figures[key].text(style) for _, key, style in _DETAILS]) for row in rows),
        ),
        *_list("What was read and assumed", comparison.notes),
        *_list("Errors, refused controls and remarks", problems),
        "<h2>To repeat it</h2>",
        _text(f"With leanric {study.leanric}, and the scenario below as scenario.yaml in the report's folder:"),
        f"<pre>{escape(command)}</pre>",
        f"<details><summary>scenario.yaml</summary><pre>{escape(scenario)}</pre></details>",
    ]
    if study.sha256:
        digests = "\n".join(f"{digest}  {name}" for name, digest in study.sha256.items())
        parts.append(f"<details><summary>SHA-256 of the files read</summary><pre>{escape(digests)}</pre></details>")
    return "\n".join([*parts, "</html>\n"])


def _text(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _list(heading: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"<h2>{heading}</h2><ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"


def _table(headings: Sequence[str], rows: Iterable[tuple[Row, Sequence[str]]]) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in ("Policy", *headings))
    body = "".join(
        f'<tr class="{"" if row.equal_service else "unequal"}"><th scope="row">{escape(row.name)}</th>'
        + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        + "</tr>"
        for row, cells in rows
    )
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _figures(figures: Mapping[str, bytes], *names: str) -> Iterator[str]:
    for name in names:
        if svg := figures.get(f"{name}.svg"):
            image = f'<img alt="Figure: {name}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'
            yield f"<figure>{image}<figcaption>{escape(_CAPTIONS[name])}</figcaption></figure>"


def _year(rows: list[Row], prices: Prices) -> Iterator[str]:
    if not yearly(rows[0], prices):
        yield _text("A run shorter than a day says little about a year. Use --duration 24h or more.")
        return

    def cells(row: Row) -> list[str]:
        used, *saved = yearly(row, prices).values()
        mark = "" if row.equal_service else " †"
        texts = [figure.text(style) + mark for figure, style in zip(saved, ("z,.0f", "z,.0f", "z,.2f"), strict=True)]
        return [used.text(",.0f"), *(["–"] * len(saved) if row is rows[0] else texts)]

    headings = ("Energy used (kWh)", "Energy saved (kWh)", f"Cost saved ({prices.currency})", "CO₂ saved (t)")
    yield _table(headings, ((row, cells(row)) for row in rows))
    yield _text(
        f"This assumes 365 days like the run's, {prices.per_kwh:g} {prices.currency} a kWh and "
        f"{prices.co2_kg_per_kwh:g} kg of CO₂ a kWh. Give your own with --price, --currency and --co2.",
        "faint",
    )
