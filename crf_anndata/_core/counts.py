"""From counts and other linear abundances to a log scale free of sequencing depth."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .course import Course

Transform = Literal["auto", "normalize", "log", "none"]
TRANSFORMS = ("auto", "normalize", "log", "none")
SHORT_LIST = 1000  # with fewer genes, they may have been chosen because they respond
_LARGEST_LOG_VALUE = 40
_LARGE_INTENSITY = 500
_INSPECTED_GENES = 2000
_FEWEST_COMPLETE = 50


@dataclass(frozen=True)
class Scaling:
    """log2(value / size factor + pseudocount)."""

    size_factors: np.ndarray
    pseudocount: float
    depth: str  # how the size factors were found

    def __call__(self, values: np.ndarray) -> np.ndarray:
        scaled = values / self.size_factors
        np.maximum(scaled, 0, out=scaled, where=scaled > -np.inf)
        scaled += self.pseudocount
        with np.errstate(invalid="ignore"):  # an infinity counts as missing either way
            return np.log2(scaled, out=scaled)


MEDIAN_OF_RATIOS = "median-of-ratios size factors"
KEEPING_TREND = "median-of-ratios size factors, less their trend over time"
NO_FACTORS = "no size factors"


def looks_linear(values: np.ndarray) -> bool:
    """Counts are whole numbers; other abundances are large, and vary more the larger they are."""
    values = values[:: max(len(values) // _INSPECTED_GENES, 1)]
    finite = np.isfinite(values)
    seen = values[finite]
    if seen.size == 0:
        return False
    if seen.min() >= 0 and (seen == np.rint(seen)).all():
        return True
    # Intensities can dip below zero once a background is taken off.
    is_intensity = seen.max() > _LARGE_INTENSITY and np.mean(seen < 0) < 0.1
    if seen.max() <= _LARGEST_LOG_VALUE or (seen.min() < 0 and not is_intensity):
        return False
    genes = np.ma.masked_invalid(values[finite.sum(axis=1) > 1])
    level, spread = genes.mean(axis=1).filled(), genes.std(axis=1).filled()
    both = (level > 0) & (spread > 0)
    if both.sum() < 3 or np.ptp(level[both]) == 0:
        return False
    covariance = np.cov(np.log(level[both]), np.log(spread[both]))
    steep = covariance[0, 1] > 0.3 * covariance[0, 0]
    close = covariance[0, 1] > 0.5 * np.sqrt(covariance.diagonal().prod())
    wide = np.sqrt(covariance[0, 0]) > 0.4
    swings = is_intensity and np.median(spread[both] / level[both]) > 0.25
    return bool((steep and close and wide) or swings)


def beyond_log(values: np.ndarray) -> bool:
    return bool(((values > _LARGEST_LOG_VALUE) & (values < np.inf)).any())


def median_of_ratios(counts: np.ndarray) -> np.ndarray:
    """Size factors as in DESeq2 (Anders and Huber 2010).

    If hardly any gene is above zero in every sample, each is compared where it is.
    """
    positive = np.isfinite(counts) & (counts > 0)
    complete = positive.all(axis=1)
    if complete.sum() >= min(_FEWEST_COMPLETE, max(len(counts) / 4, 1)):
        logs = np.log(counts[complete], dtype=np.float64)
        return np.exp(np.median(logs - logs.mean(axis=1, keepdims=True), axis=0))
    usable = positive.mean(axis=1) >= np.quantile(positive.mean(axis=1), 0.9).clip(1e-9)
    logs = np.ma.log(np.ma.masked_array(counts, ~positive)[usable])
    return np.exp(np.ma.median(logs - logs.mean(axis=1)[:, None], axis=0).filled(0.0))


def empty_samples(counts: np.ndarray) -> np.ndarray:
    """Samples that were measured but hold nothing, and so have no depth to correct for."""
    return np.flatnonzero(~(counts > 0).any(axis=0) & np.isfinite(counts).any(axis=0))


def is_short_list(counts: np.ndarray) -> bool:
    return int(np.count_nonzero((counts > 0).any(axis=1))) < SHORT_LIST


def fit_scaling(counts: np.ndarray, course: Course | None, transform: Transform) -> Scaling:
    """With `"auto"`, what a short list of genes does together over time is not taken for depth."""
    factors, depth = np.ones(counts.shape[1]), NO_FACTORS
    if transform != "log":
        factors, depth = median_of_ratios(counts), MEDIAN_OF_RATIOS
    if transform == "auto" and course is not None and is_short_list(counts):
        trend = _trend_over_time(np.log(factors), course)
        if trend is not None:
            factors, depth = factors / np.exp(trend), KEEPING_TREND
    return Scaling(factors, pseudocount(counts, factors, course), depth)


def _trend_over_time(log_factors: np.ndarray, course: Course) -> np.ndarray | None:
    """The part of the log size factors that follows time too closely to be chance, if any."""
    groups = [log_factors[course.point_of_sample == point] for point in range(course.n_points)]
    typical = np.array([np.median(group) for group in groups])
    if np.ptp(typical) < np.log(1.3):
        return None
    spare = log_factors.size - course.n_points
    if spare >= 3:
        from scipy.special import fdtrc

        # Medians, so that one deep library does not hide a rise that the others agree on.
        deviations = np.abs(log_factors - typical[course.point_of_sample])
        within = (1.48 * np.median(np.sort(deviations)[-spare:])) ** 2
        between = course.replicates @ (typical - typical.mean()) ** 2 / (course.n_points - 1)
        if fdtrc(course.n_points - 1, spare, between / max(within, 1e-12)) < 1e-3:
            return typical[course.point_of_sample]
    starts, ends = course.steps()
    steps = typical[ends] - typical[starts]
    # Depth jumps about from one time to the next; a response moves in few, short, steps.
    direct = np.abs(steps).sum() < 1.25 * np.ptp(typical) and np.abs(steps).max() < 0.8 * np.ptp(
        typical
    )
    if steps.size > 1 and (direct or np.mean(steps**2) < 0.6 * typical.var(ddof=1)):
        return typical[course.point_of_sample]
    return None


def pseudocount(counts: np.ndarray, size_factors: np.ndarray, course: Course | None) -> float:
    """The offset at which the log has about the same variance for weak and strong genes.

    For negative binomial counts of dispersion a, that is near 1 / (2a). Other abundances have no
    natural unit, and take the level of a weakly expressed gene.
    """
    counts = counts[:: max(len(counts) // _INSPECTED_GENES, 1)]
    counts = np.where(np.isfinite(counts), counts, 0.0)
    scaled = counts / size_factors
    level = scaled.mean(axis=1)
    if not (level > 0).any():
        return 1.0
    if (counts != np.rint(counts)).any() or counts.min() < 0:
        return float(np.quantile(level[level > 0], 0.1))
    strong = level >= np.median(level[level > 0])
    points = np.arange(counts.shape[1]) if course is None else course.point_of_sample
    # Neighbours in time stand in for replicates where there are none.
    ordered = scaled[strong][:, np.argsort(points, kind="stable")]
    replicated = course is not None and course.replicate_df > 0
    if replicated:
        deviations = ordered - _point_means(ordered, np.sort(points))
        variance = (deviations**2).sum(axis=1) / (points.size - points.max() - 1)
    else:
        variance = (np.diff(ordered, axis=1) ** 2).sum(axis=1) / max(2 * (points.size - 1), 1)
    poisson = level[strong] * np.mean(1 / size_factors)
    dispersion = np.median((variance - poisson) / level[strong] ** 2)
    return float(np.clip(0.5 / max(dispersion, 1e-6), 1, 32))


def _point_means(ordered: np.ndarray, points: np.ndarray) -> np.ndarray:
    sizes = np.bincount(points)
    return (np.add.reduceat(ordered, sizes.cumsum() - sizes, axis=1) / sizes)[:, points]
