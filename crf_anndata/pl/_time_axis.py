"""Where each point of a course lies across a panel, with conditions side by side."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._core.settings import one_of
from ..get._courses import Courses
from ._canvas import GREY
from ._text import SMALL, fitted, width_of

TimeScale = Literal["auto", "linear", "log", "even"]

_CRAMPED = 1 / 30  # of the axis, for an interval
_GAP = 0.3  # between conditions, as a share of the whole time span
_NARROWEST = 0.5
_TICK_SPACE = 0.06  # inches between tick labels


class Stretch(NamedTuple):
    """One condition's part of the axis."""

    name: str
    points: np.ndarray
    times: np.ndarray
    x: np.ndarray
    left: float
    right: float


@dataclass(frozen=True)
class TimeAxis:
    stretches: list[Stretch]
    scale: str
    unit: str

    @property
    def limits(self) -> tuple[float, float]:
        return self.stretches[0].left, self.stretches[-1].right

    @property
    def has_conditions(self) -> bool:
        return len(self.stretches) > 1

    @property
    def label(self) -> str:
        notes = [fitted(self.unit, 0.8), "log scale" if self.scale == "log" else ""]
        return f"Time ({', '.join(filter(None, notes))})" if any(notes) else "Time"

    def mark(self, ax: Axes, width: float, *, labelled: bool = True) -> None:
        """Set the limits and as many ticks as fit in `width` inches."""
        ax.set_xlim(self.limits)
        inches = width / np.ptp(self.limits)
        ticks = [tick for part in self.stretches for tick in self._ticks(part, inches)]
        ticks = _spaced(ticks, inches)
        ax.set_xticks([x for x, _ in ticks], [text if labelled else "" for _, text in ticks])

    def name_conditions(self, ax: Axes, width: float) -> None:
        """Just above the panel."""
        inches = width / np.ptp(self.limits)
        for part in self.stretches if self.has_conditions else []:
            ax.annotate(
                fitted(part.name, (part.right - part.left) * inches - 0.04),
                ((part.left + part.right) / 2, 1),
                (0, 2),
                xycoords=ax.get_xaxis_transform(),
                textcoords="offset points",
                ha="center",
                va="bottom",
                fontsize=SMALL,
                color=GREY,
            )

    def _ticks(self, part: Stretch, inches: float) -> list[tuple[float, str]]:
        """The sampled times; if they crowd a linear axis, round times."""
        ticks = list(zip(part.x, _time_labels(part.times), strict=True))
        if self.scale == "linear":
            for n_bins in range(min(len(ticks), 8), 0, -1):
                if _spaced(ticks, inches) == ticks:
                    break
                locator = MaxNLocator(n_bins, steps=[1, 2, 3, 4, 5, 6, 10])
                times = np.asarray(locator.tick_values(part.times[0], part.times[-1]))
                times = times[(times >= part.times[0]) & (times <= part.times[-1])]
                x = np.interp(times, part.times, part.x)
                ticks = list(zip(x, _time_labels(times), strict=True))
        elif np.unique(np.diff(part.times)).size == 1:
            strides = (ticks[::stride] for stride in range(1, len(ticks) + 1))
            ticks = next(some for some in strides if _spaced(some, inches) == some)
        return _spaced(ticks, inches)


def _time_labels(times: np.ndarray) -> list[str]:
    """Whole numbers in full, and fractions with as few digits as tell them apart."""
    for digits in range(2, 16):
        labels = [
            f"{time + 0:.{max(digits, len(str(int(abs(time)))) + 1)}g}" for time in times.round(12)
        ]
        if len(set(labels)) == len(labels):
            break
    return labels


def _spaced(ticks: list[tuple[float, str]], inches: float) -> list[tuple[float, str]]:
    """Leave out each tick whose label would touch the one before."""
    kept, end, digit = [], -np.inf, width_of("00") / 2
    for x, text in ticks:
        half = digit * (len(text) - text.count(".") / 2) / 2
        if x * inches - half >= end + _TICK_SPACE:
            kept.append((x, text))
            end = x * inches + half
    return kept


def _positions(times: np.ndarray, scale: str) -> np.ndarray:
    """From 0 to 1, for sorted distinct times."""
    if scale == "even" or times.size == 1:
        return np.linspace(0, 1, times.size)
    if scale == "log":
        elapsed = times - np.clip(0, times[0], times[-1])  # from a stimulus at 0, both ways
        times = np.sign(elapsed) * np.log1p(abs(elapsed) / abs(elapsed[elapsed != 0]).min())
    return (times - times[0]) / np.ptp(times)


def _best_scale(times: np.ndarray) -> str:
    """Log, where the shorter intervals would be cramped and a log scale gives them room."""
    if times.size < 3:
        return "linear"
    intervals = [np.diff(_positions(times, scale)) for scale in ("linear", "log")]
    linear, log = np.quantile(intervals, 0.1, axis=1, method="lower")
    return "log" if linear < _CRAMPED and log > 2 * linear else "linear"


def condition_points(courses: Courses) -> dict[str, np.ndarray]:
    """Each condition's points in time order. A time zero that they share starts them all."""
    codes, names = pd.factorize(courses.result.points["condition"])
    groups = {str(name): np.flatnonzero(codes == code) for code, name in enumerate(names)}
    origin = courses.shared_origin
    if origin is None or len(groups) == 1:
        return groups
    return {name: np.append(origin, own) for name, own in groups.items() if own[0] != origin}


def time_axis(courses: Courses, scale: TimeScale) -> TimeAxis:
    one_of("time_scale", scale, get_args(TimeScale))
    all_times = courses.result.points["time"].to_numpy(float)
    distinct, place = np.unique(all_times, return_inverse=True)
    chosen = _best_scale(distinct) if scale == "auto" else scale
    position = _positions(distinct, chosen)[place]
    groups = condition_points(courses)
    stretches, left = [], 0.0
    for name, points in groups.items():
        x = position[points] - position[points[0]]
        width = max(x[-1], _NARROWEST) + (_GAP if len(groups) > 1 else 0.06)
        x = x + left + (width - x[-1]) / 2
        stretches.append(Stretch(name, points, all_times[points], x, left, left + width))
        left += width
    return TimeAxis(stretches, chosen, courses.result.time_unit)


def column_axis(courses: Courses) -> TimeAxis:
    """A heat map's columns: equally wide, but a short condition gets room for its name."""
    all_times = courses.result.points["time"].to_numpy(float)
    groups = condition_points(courses)
    gap = 0.015 * sum(map(len, groups.values()))
    stretches, left = [], 0.0
    for name, points in groups.items():
        width = max(points.size, 0.6 * max(map(len, groups.values())))
        x = left + (0.5 + np.arange(points.size)) * width / points.size
        stretches.append(Stretch(name, points, all_times[points], x, left, left + width))
        left += width + gap
    return TimeAxis(stretches, "even", courses.result.time_unit)
