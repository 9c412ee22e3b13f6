"""Accuracy against coverage as `min_confidence` rises, and the layout of its chart."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from .analysis import Results

THRESHOLDS = [step / 20 for step in range(20)] + [0.98, 0.99]
LABELLED = (0.9, 0.5, 0.7)  # Where there is no room for all, the first ones get it.
# In the units of coverage.html's viewBox.
LEFT, RIGHT, TOP, BOTTOM = 50, 460, 30, 310
LABEL_WIDTH, LABEL_HEIGHT = 24, 16


class Coverage(NamedTuple):
    """At one `min_confidence`. An accuracy is None where no mention is left to measure it on."""

    threshold: float
    full: float  # The share of mentions that keep every predicted type,
    full_accuracy: float | None  # and their strict accuracy.
    typed: float  # The share that keep at least one,
    typed_accuracy: float | None  # and how many of those keep no wrong one.


class ChartPoint(NamedTuple):
    line: str  # "full" or "typed"
    threshold: float
    x: float
    y: float


def coverage_curve(results: Results) -> list[Coverage]:
    lowest = np.array([min(each.predicted.values(), default=-1) for each in results])
    highest = np.array([max(each.predicted.values(), default=-1) for each in results])
    highest_wrong = np.array(
        [
            max((each.predicted[path] for path in each.predicted.keys() - each.gold), default=-1)
            for each in results
        ]
    )
    exact = np.array([each.gold == each.predicted.keys() for each in results])
    curve = []
    for threshold in THRESHOLDS:
        full, typed = lowest >= threshold, highest >= threshold
        curve.append(
            Coverage(
                threshold,
                float(full.mean()),
                float(exact[full].mean()) if full.any() else None,
                float(typed.mean()),
                float((highest_wrong < threshold)[typed].mean()) if typed.any() else None,
            )
        )
    return curve


class CoverageChart:
    def __init__(self, curve: Sequence[Coverage]) -> None:
        measured = [
            (line, point.threshold, share, accuracy)
            for point in curve
            for line, share, accuracy in (
                ("full", point.full, point.full_accuracy),
                ("typed", point.typed, point.typed_accuracy),
            )
            if accuracy is not None
        ]
        # The accuracy at the foot of the chart.
        self.floor = min(int(10 * min((row[-1] for row in measured), default=0)), 9) / 10
        self.points = [
            ChartPoint(line, threshold, self.x(share), self.y(accuracy))
            for line, threshold, share, accuracy in measured
        ]
        self.labels: list[ChartPoint] = []
        for threshold, point in product(LABELLED, self.points):
            if point.threshold == threshold and (label := next(self._free_places(point), None)):
                self.labels.append(label)

    def x(self, coverage: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * coverage, 1)

    def y(self, accuracy: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (accuracy - self.floor) / (1 - self.floor), 1)

    def _free_places(self, point: ChartPoint) -> Iterator[ChartPoint]:
        """Centres for a label beside the point, clear of the axes, the dots and other labels."""
        for right, down in ((-1, 1), (1, -1), (0, -1), (0, 1), (-1, -1), (1, 1)):
            x, y = point.x + 14 * right, point.y + 11 * down
            label = point._replace(x=x, y=y)
            inside = LEFT + 6 <= x <= RIGHT + 6 and y <= BOTTOM - 3
            if inside and _is_clear(label, self.labels, 1) and _is_clear(label, self.points, 0.5):
                yield label


def _is_clear(label: ChartPoint, others: Sequence[ChartPoint], scale: float) -> bool:
    width, height = scale * LABEL_WIDTH, scale * LABEL_HEIGHT
    return all(abs(label.x - each.x) >= width or abs(label.y - each.y) >= height for each in others)
