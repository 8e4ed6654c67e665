"""From samples to one profile a gene, and from profiles to the features that are compared."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .course import Course
from .runtime import kernel

MAX_MISSING_SHARE = 0.5
_ROUNDING = 1e-12  # relative change that averaging replicates can cause in a constant gene


class Profiles(NamedTuple):
    """Replicate means, as `level + amplitude * shape`. One row a gene."""

    shape: np.ndarray  # genes x points, float32; centred, of length 1 (0 if constant or unusable)
    amplitude: np.ndarray
    level: np.ndarray
    observed: np.ndarray  # genes x points; False where the value is interpolated
    measured: np.ndarray  # whether enough points were observed to use the gene
    coverage: np.ndarray  # share of the points that were observed
    replicate_ss: np.ndarray  # sum of squares about the replicate means, less each series' offset
    replicate_df: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Profiles:
        return Profiles(*(field[rows] for field in self))

    @property
    def varies(self) -> np.ndarray:
        return self.measured & (self.amplitude > 0)


def summarize(values: np.ndarray, course: Course) -> Profiles:
    """Average replicates, bridge gaps and scale. Infinities count as missing."""
    n_genes, n_points = len(values), course.n_points
    profiles = Profiles(
        shape=np.zeros((n_genes, n_points), np.float32),
        amplitude=np.zeros(n_genes),
        level=np.full(n_genes, np.nan),
        observed=np.empty((n_genes, n_points), np.bool_),
        measured=np.empty(n_genes, np.bool_),
        coverage=np.empty(n_genes),
        replicate_ss=np.zeros(n_genes),
        replicate_df=np.zeros(n_genes),
    )
    needed = max(min(3, n_points), int(np.ceil(n_points * (1 - MAX_MISSING_SHARE))))
    _summarize(
        np.require(values, np.float64, ["C", "W"]),
        course.point_of_sample,
        course.series_of_sample,
        course.times,
        course.conditions,
        needed,
        np.empty(n_points),
        np.empty(n_points),
        np.empty((2, course.series_of_sample.max() + 1)),
        *profiles,
    )
    return profiles


@kernel
def _summarize(
    values: np.ndarray,
    point_of_sample: np.ndarray,
    series_of_sample: np.ndarray,
    times: np.ndarray,
    conditions: np.ndarray,
    needed: int,
    means: np.ndarray,
    counts: np.ndarray,
    series_totals: np.ndarray,
    shape: np.ndarray,
    amplitude: np.ndarray,
    level: np.ndarray,
    observed: np.ndarray,
    measured: np.ndarray,
    coverage: np.ndarray,
    replicate_ss: np.ndarray,
    replicate_df: np.ndarray,
) -> None:
    n_points = means.size
    for gene in range(len(values)):
        _average_replicates(values[gene], point_of_sample, means, counts)
        n_observed = 0
        for point in range(n_points):
            observed[gene, point] = counts[point] > 0
            n_observed += counts[point] > 0
        coverage[gene], measured[gene] = n_observed / n_points, n_observed >= needed
        if not measured[gene]:
            continue
        if values.shape[1] > n_points:
            replicate_ss[gene], n_free = _scatter(
                values[gene], point_of_sample, series_of_sample, means, series_totals
            )
            replicate_df[gene] = max(n_free - n_observed, 0)
        if n_observed < n_points:
            _bridge_gaps(means, counts, times, conditions)
        level[gene], amplitude[gene] = _standardize(means, shape[gene])


@kernel
def _average_replicates(
    row: np.ndarray, point_of_sample: np.ndarray, means: np.ndarray, counts: np.ndarray
) -> None:
    for point in range(means.size):
        means[point] = 0.0
        counts[point] = 0.0
    for sample in range(row.size):
        if abs(row[sample]) < np.inf:
            means[np.uint64(point_of_sample[sample])] += row[sample]
            counts[np.uint64(point_of_sample[sample])] += 1.0
    if row.size > means.size:
        for point in range(means.size):
            means[point] /= max(counts[point], 1.0)


@kernel
def _scatter(
    row: np.ndarray,
    point_of_sample: np.ndarray,
    series_of_sample: np.ndarray,
    means: np.ndarray,
    series_totals: np.ndarray,
) -> tuple[float, int]:
    """Squares about the means, and the samples left free once each series has its own offset."""
    for series in range(series_totals.shape[1]):
        series_totals[0, series] = series_totals[1, series] = 0.0
    squares, n_free = 0.0, 1
    for sample in range(row.size):
        if abs(row[sample]) < np.inf:
            residual = row[sample] - means[point_of_sample[sample]]
            squares += residual * residual
            series_totals[0, series_of_sample[sample]] += residual
            series_totals[1, series_of_sample[sample]] += 1.0
            n_free += 1
    for series in range(series_totals.shape[1]):
        if series_totals[1, series] > 0:
            squares -= series_totals[0, series] ** 2 / series_totals[1, series]
            n_free -= 1
    return max(squares, 0.0), n_free


@kernel
def _bridge_gaps(
    means: np.ndarray, counts: np.ndarray, times: np.ndarray, conditions: np.ndarray
) -> None:
    """Linear in real time inside a condition, level past its ends, else the gene's mean."""
    total, n_observed = 0.0, 0
    for point in range(means.size):
        total += means[point]
        n_observed += counts[point] > 0
    for point in range(means.size):
        if counts[point] > 0:
            continue
        before, after = point - 1, point + 1
        while before >= 0 and counts[before] == 0:
            before -= 1
        while after < means.size and counts[after] == 0:
            after += 1
        has_before = before >= 0 and conditions[before] == conditions[point]
        has_after = after < means.size and conditions[after] == conditions[point]
        if has_before and has_after:
            share = (times[point] - times[before]) / (times[after] - times[before])
            means[point] = means[before] + share * (means[after] - means[before])
        elif has_before or has_after:
            means[point] = means[before if has_before else after]
        else:
            means[point] = total / n_observed


@kernel
def _standardize(means: np.ndarray, shape: np.ndarray) -> tuple[float, float]:
    level = 0.0
    for point in range(means.size):
        level += means[point]
    level /= means.size
    squares = 0.0
    for point in range(means.size):
        squares += (means[point] - level) ** 2
    amplitude = np.sqrt(squares)
    if not _ROUNDING * abs(level) < amplitude < np.inf:
        return level, 0.0
    for point in range(means.size):
        shape[point] = (means[point] - level) / amplitude
    return level, amplitude


def observed_shapes(profiles: Profiles) -> np.ndarray:
    """Shapes over the observed points alone; interpolated ones would make noise look smooth."""
    if profiles.observed.all():
        return profiles.shape
    return _rescaled(profiles.shape, profiles.observed)[0]


def without_point(profiles: Profiles, points: np.ndarray) -> Profiles:
    """As if each gene had not been observed at the given point."""
    observed = profiles.observed & (np.arange(profiles.shape.shape[1]) != points[:, None])
    shape, length = _rescaled(profiles.shape, observed)
    return profiles._replace(
        shape=shape,
        amplitude=profiles.amplitude * length,
        observed=observed,
        coverage=observed.mean(axis=1),
    )


def _rescaled(shape: np.ndarray, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    seen = observed.astype(np.float32)
    kept = shape * seen
    kept -= kept.sum(axis=1, keepdims=True) / seen.sum(axis=1, keepdims=True) * seen
    length = np.maximum(np.linalg.norm(kept, axis=1), 1e-6)
    return kept / length[:, None], length


def levels(profiles: Profiles) -> np.ndarray:
    """Per-gene z-scores."""
    return profiles.shape * np.float32(np.sqrt(profiles.shape.shape[1]))


def values(profiles: Profiles) -> np.ndarray:
    """Replicate means on the scale of the data."""
    return profiles.level[:, None] + profiles.amplitude[:, None] * profiles.shape


def slopes(profiles: Profiles, course: Course) -> np.ndarray:
    """The paper's features: change per unit of time over each interval."""
    starts, ends = course.steps()
    change = profiles.amplitude[:, None] * (profiles.shape[:, ends] - profiles.shape[:, starts])
    return change / (course.times[ends] - course.times[starts])


def of_kind(kind: str, profiles: Profiles, course: Course) -> np.ndarray:
    if kind == "slopes":
        return slopes(profiles, course)
    return levels(profiles) if kind == "levels" else values(profiles)
