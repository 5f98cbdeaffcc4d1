"""Learning curves, as a table and as a picture. A point is a round's number and any values recorded in it."""

import csv
import io
from collections.abc import Mapping, Sequence

import numpy as np

from leanric.arrays import Floats

Points = Sequence[Mapping[str, float]]


def to_csv(points: Points) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, ["round", *_names(points)], lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: f"{value:.9g}" for name, value in point.items()} for point in points)
    return text.getvalue().encode()


def to_png(points: Points, title: str) -> bytes:
    from matplotlib.figure import Figure

    names = _names(points)
    figure = Figure(figsize=(7, 0.8 + 1.9 * len(names)), layout="constrained")
    figure.suptitle(title, parse_math=False)
    for row, name in enumerate(names, start=1):
        rounds, values = np.array([(point["round"], point[name]) for point in points if name in point]).T
        axes = figure.add_subplot(len(names), 1, row, ylabel=name, xlabel="round" if row == len(names) else "")
        axes.plot(rounds, values, color="C0", alpha=0.3, linewidth=0.8)
        axes.plot(rounds, moving_average(values, 1 + len(values) // 30), color="C0")
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()


def moving_average(values: Floats, window: int) -> Floats:
    """The mean of each value and those before it, up to `window` in all."""
    sums = np.convolve(values, np.ones(window))[: len(values)]
    return np.asarray(sums / np.minimum(np.arange(len(values)) + 1, window))


def _names(points: Points) -> list[str]:
    return list({name: None for point in points for name in point if name != "round"})
