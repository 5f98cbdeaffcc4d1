"""The report's figures. Each is 7.16 inches wide, the two columns of an IEEE page, with 8-point type."""

import io
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from leanric.study.compare.parts import Part
from leanric.study.compare.result import Comparison, Row
from leanric.study.report.series import Series, hours
from leanric.summary import EQUAL_SERVICE_POINTS

_WIDTH_IN = 7.16
_MOST_MAPS = 6
_LONGEST_NAME = 44
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A900")
_DASHES = ("-", "--", "-.", ":")
_WARNING = "#B3261E"
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "0.9",
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_CURVES = {
    "offered_mbps": "Traffic offered (Mbit/s)",
    "power_kw": "Power (kW)",
    "cells_asleep": "Cells asleep",
    "cpu_reserved_cores": "CPU reserved (cores)",
    "served_pct": "Traffic served (%)",
    "qos_met_pct": "QoS met (%)",
}
_SERVICE = {"served_pct": "Δ served", "outage_pct": "Δ outage", "qos_met_pct": "Δ QoS met"}
_NO_DATES = {"svg": {"Date": None, "Creator": None, "Format": None, "Type": None}, "pdf": {"CreationDate": None}}


def draw_figures(whole: Part, comparison: Comparison, series: list[Series]) -> dict[str, bytes]:
    """Each figure as NAME.svg, NAME.pdf and NAME.png. The same comparison gives the same bytes."""
    files = {}
    with matplotlib.rc_context(STYLE):
        for name, figure in _figures(whole, comparison, series):
            figure.draw_without_rendering()
            figure.set_layout_engine("none")  # one layout serves all three formats
            matplotlib.rcParams["svg.hashsalt"] = name
            for kind in ("svg", "pdf", "png"):
                picture = io.BytesIO()
                figure.savefig(picture, format=kind, dpi=300, metadata=_NO_DATES.get(kind))
                files[f"{name}.{kind}"] = picture.getvalue()
    return files


def _figures(whole: Part, comparison: Comparison, series: list[Series]) -> Iterator[tuple[str, Figure]]:
    if rows := [one.row for one in series[1:]]:
        looks = _looks(comparison)
        yield "savings", _savings(rows, looks)
        yield "service", _service(rows, looks)
        yield "day", _day(whole, series, looks)
        yield "map", _maps(whole, series[1:])


def _looks(comparison: Comparison) -> dict[str, dict[str, Any]]:
    """Where both kinds of policy vary, the colour is the energy policy's and the dashes are the vRAN policy's."""
    study, looks = comparison.study, {}
    for index, row in enumerate(comparison.rows):
        colour, dash = divmod(index, len(study.vran)) if study.es[1:] else (index, 0)
        dash += colour // len(_COLOURS)
        looks[row.name] = {"color": _COLOURS[colour % len(_COLOURS)], "linestyle": _DASHES[dash % len(_DASHES)]}
    return looks


def _label(row: Row) -> str:
    half = _LONGEST_NAME // 2
    name = row.name if len(row.name) <= _LONGEST_NAME else f"{row.name[:half]}…{row.name[-half:]}"
    return name if row.equal_service else f"{name} †"


def _panels(rows: list[Row], count: int, extra_in: float) -> tuple[Figure, list[Axes]]:
    """Panels side by side, with one line for each candidate."""
    figure = Figure(figsize=(_WIDTH_IN, extra_in + 0.24 * len(rows)), layout="constrained")
    panels = list(figure.subplots(1, count, sharey=True))
    panels[0].set_yticks(range(len(rows)), map(_label, rows))
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
    for axes in panels:
        axes.grid(axis="x")
        axes.tick_params(axis="y", length=0)
    return figure, panels


def _savings(rows: list[Row], looks: dict[str, dict[str, Any]]) -> Figure:
    unequal = not all(row.equal_service for row in rows)
    figure, panels = _panels(rows, 2, 0.65 + 0.25 * unequal)
    hatched: dict[str, Any] = {"facecolor": "white", "edgecolor": _WARNING, "hatch": "////", "linewidth": 0.8}
    for axes, key, title in zip(panels, ("energy_saved_pct", "cpu_saved_pct"), ("Energy", "Reserved CPU"), strict=True):
        reach = [0.0, 1.0]
        for line, row in enumerate(rows):
            saving = row.figures[key]
            fill = {"color": looks[row.name]["color"]} if row.equal_service else hatched
            axes.barh(line, saving.mean, 0.66, xerr=saving.ci95, error_kw={"capsize": 2, "linewidth": 0.8}, **fill)
            reach += [saving.mean - (saving.ci95 or 0), saving.mean + (saving.ci95 or 0)]
            place = (max(reach[-1], 0), line)
            axes.annotate(f"{saving.mean:z.1f}", place, (4, 0), textcoords="offset points", va="center")
        axes.set(xlabel=f"{title} saved (%)", xlim=(1.05 * min(reach), max(reach) + 0.14 * np.ptp(reach)))
    if unequal:
        figure.legend([Patch(**hatched)], ["† not at equal service"], loc="outside lower right")
    return figure


def _service(rows: list[Row], looks: dict[str, dict[str, Any]]) -> Figure:
    figure, panels = _panels(rows, len(_SERVICE), 0.9)
    for axes, (key, title) in zip(panels, _SERVICE.items(), strict=True):
        for line, row in enumerate(rows):
            change = row.against_baseline[key]
            axes.errorbar(change.mean, line, xerr=change.ci95, fmt="o", ms=4, capsize=2, c=looks[row.name]["color"])
        axes.axvline(0, color="0.4", linewidth=0.8)
        bound = axes.axvline(-EQUAL_SERVICE_POINTS[key], color=_WARNING, linestyle="--", linewidth=0.9)
        axes.set_xlabel(f"{title} (points)")
        axes.margins(x=0.1)
        axes.xaxis.set_major_locator(MaxNLocator(4))
    figure.legend([bound], ["bound of equal service"], loc="outside lower right")
    return figure


def _day(whole: Part, series: list[Series], looks: dict[str, dict[str, Any]]) -> Figure:
    columns = 2 if max(len(_label(one.row)) for one in series) > 24 else 4
    figure = Figure(figsize=(_WIDTH_IN, 4.9 + 0.17 * -(-len(series) // columns)), layout="constrained")
    panels, time_h = figure.subplots(3, 2, sharex=True), hours(whole)
    marker = "." if len(time_h) < 10 else ""
    for axes, (key, title) in zip(panels.flat, _CURVES.items(), strict=True):
        axes.plot(time_h, series[0].curves[key], color="0.25", linewidth=1.6, marker=marker, label="baseline")
        for one in series[1:] if key != "offered_mbps" else ():
            axes.plot(time_h, one.curves[key], marker=marker, **looks[one.row.name])
        axes.set_title(title, loc="left")
        axes.grid()
        axes.margins(x=0)
        if key.endswith("_pct"):
            lowest = min(99.0, *(one.curves[key].min() for one in series))
            axes.set_ylim(lowest - (100 - lowest) / 20, 100 + (100 - lowest) / 20)
        else:
            axes.set_ylim(0, 1.06 * max(one.curves[key].max() for one in series) or 1)
    for axes in panels[-1]:
        axes.set_xlabel("Hours from midnight")
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 1.2, 2, 2.4, 3, 6, 10]))
    labels = [_label(one.row) for one in series]
    figure.legend(panels[0, 1].get_lines(), labels, loc="outside lower center", ncols=columns)
    return figure


def _maps(whole: Part, series: list[Series]) -> Figure:
    """One map for each energy policy, and one dot for each site."""
    shown = list({one.row.es: one for one in sorted(series, key=lambda one: one.row.equal_service)}.values())
    shown = [one for one in series if any(one is other for other in shown)][:_MOST_MAPS]
    places, site = np.unique(np.stack([whole.inputs.x_m, whole.inputs.y_m], axis=1), axis=0, return_inverse=True)
    x_km, y_km = places.T / 1000
    columns = 2 if len(shown) == 4 else min(len(shown), 3)
    lines = -(-len(shown) // columns)
    figure = Figure(figsize=(_WIDTH_IN, 0.5 + lines * (2.0 if columns == 3 else 2.8)), layout="compressed")
    panels = figure.subplots(lines, columns, sharex=True, sharey=True, squeeze=False).ravel()
    reach_km = 0.55 * max(np.ptp(x_km), np.ptp(y_km), 0.1)
    size = float(np.clip(9000 / len(places) / columns, 2, 70))
    for axes, one in zip(panels, shown, strict=False):
        asleep_pct = 100 * np.bincount(site, one.asleep) / np.bincount(site)
        dots = axes.scatter(x_km, y_km, size, asleep_pct, cmap="YlGnBu", vmin=0, vmax=100, ec="0.3", lw=0.3)
        axes.set(title=_label(one.row), xlabel="East (km)", ylabel="North (km)", aspect="equal")
        axes.set_xlim(np.array([-reach_km, reach_km]) + (x_km.min() + x_km.max()) / 2)
        axes.set_ylim(np.array([-reach_km, reach_km]) + (y_km.min() + y_km.max()) / 2)
        axes.label_outer()
    for axes in panels[len(shown) :]:
        axes.set_visible(False)
    figure.colorbar(dots, ax=list(panels), label="Time asleep (%)", aspect=25 * lines)
    return figure
