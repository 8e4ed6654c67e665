"""Telling changing genes from flat ones, whose z-scores are random shapes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .course import Course
from .features import Profiles, observed_shapes

_TESTED_GENES = 6000
_BINS = 12
_SMALLEST_BIN = 50
_FEWEST_TESTED = 8
_NEAR_SHARE = 0.05  # of the pairs of random shapes
_SIGNIFICANT = 4.0  # standard deviations
_MAX_PRIOR_DF = 100.0
_CLEAR_RESPONSE = 3.0  # standard deviations


class Noise(NamedTuple):
    """The prior that replicate variances are moderated towards (Smyth 2004)."""

    variance: float  # 0 without replicates
    df: float

    def of_means(self, profiles: Profiles, course: Course) -> np.ndarray:
        """Each gene's standard error of a replicate mean; all 1 without replicates."""
        if self.variance == 0:
            return np.ones(profiles.amplitude.size)
        squares = self.df * self.variance + profiles.replicate_ss
        samples = (profiles.replicate_df + profiles.coverage * course.n_points + 1).clip(1)
        lost = np.maximum(
            (course.replicate_df + course.n_points + 1) / samples * profiles.coverage, 1
        )
        variance = squares / (self.df + profiles.replicate_df) * np.mean(1 / course.replicates)
        return np.sqrt(variance * lost)


NO_REPLICATES = Noise(0.0, 0.0)


class Screen(NamedTuple):
    noise: Noise
    changing: np.ndarray
    may_be_noise: bool  # nothing stood out: only well separated clusters would show otherwise


def screen(profiles: Profiles, course: Course) -> Screen:
    """Judge genes that vary and are in random order."""
    noise = replicate_noise(profiles)
    if noise.variance > 0:
        return Screen(noise, _exceeds_replicates(profiles, course, noise), False)
    if course.n_points < 3:
        return Screen(noise, profiles.varies, False)
    cutoff = _amplitude_of_noise(profiles.take(slice(_TESTED_GENES)), profiles)
    if cutoff is None:
        return Screen(noise, profiles.varies, True)
    return Screen(noise, profiles.amplitude > cutoff, False)


def replicate_noise(profiles: Profiles) -> Noise:
    """Match the mean and spread of the log variances to those of a scaled F distribution."""
    informative = (profiles.replicate_df > 0) & (
        profiles.replicate_ss > 1e-20 * profiles.amplitude**2
    )
    if informative.mean() < 0.5:
        return NO_REPLICATES
    from scipy.special import digamma, polygamma

    half_df = profiles.replicate_df[informative][:_TESTED_GENES] / 2
    distinct, which = np.unique(half_df, return_inverse=True)
    logs = np.log(profiles.replicate_ss[informative][:_TESTED_GENES] / 2) - digamma(distinct)[which]
    excess = logs.var() - polygamma(1, distinct)[which].mean()
    grid = np.geomspace(_MAX_PRIOR_DF / 2, 0.5, 64)
    half_prior = float(np.interp(excess, polygamma(1, grid), grid))
    return Noise(float(np.exp(logs.mean() + digamma(half_prior)) / half_prior), 2 * half_prior)


def _exceeds_replicates(profiles: Profiles, course: Course, noise: Noise) -> np.ndarray:
    """The genes that a moderated F test makes more likely to change than not."""
    from scipy.special import ndtr

    between_df = np.maximum(profiles.coverage * course.n_points - 1, 1)
    ratio = (profiles.amplitude / noise.of_means(profiles, course)) ** 2 / (course.n_points - 1)
    # Paulson's cube-root approximation to F, far quicker than the exact tail.
    top, bottom = 2 / (9 * between_df), 2 / (9 * (noise.df + profiles.replicate_df))
    root = np.cbrt(ratio)
    p_values = ndtr(((1 - top) - (1 - bottom) * root) / np.sqrt(top + bottom * root**2))
    flat_genes = min(2 * np.count_nonzero(p_values > 0.5), p_values.size)
    ranked = np.sort(p_values)
    false = flat_genes * ranked
    surplus = np.arange(1, ranked.size + 1) - 2 * false
    cut = int(surplus.argmax())
    if cut + 1 - false[cut] < _SIGNIFICANT * np.sqrt(false[cut] + 1):
        return np.zeros(ranked.size, bool)
    return p_values <= ranked[cut]


def _amplitude_of_noise(sample: Profiles, profiles: Profiles) -> float | None:
    """The amplitude up to which shapes are like noise: 0 if none are, None if all are.

    Noise points in every direction alike, while real responses favour a few. Genes are binned by
    amplitude, and the bins below the first that favours any direction are flat.
    """
    order = np.argsort(sample.amplitude, kind="stable")
    shapes = observed_shapes(sample.take(order))
    bins = np.array_split(shapes, np.clip(len(shapes) // _SMALLEST_BIN, 1, _BINS))
    strongest = _strongest(profiles)
    top, top_error = _order_in(strongest)
    whole, whole_error = _order_in(shapes)
    if top < _SIGNIFICANT * top_error and whole < _SIGNIFICANT * whole_error:
        return 0.0 if _bunched(strongest) else None
    n_flat = 0
    for genes in bins:
        found, error = _order_in(genes)
        if found > max(_SIGNIFICANT * error, 0.02 * top):
            break
        n_flat += len(genes)
    n_flat = max(n_flat - len(bins[0]), 0)
    n_flat += _change_point(shapes[n_flat:], strongest) + 1
    amplitude = sample.amplitude[order]
    if n_flat < _FEWEST_TESTED:
        return 0.0
    # The last genes below the change may be weak responses.
    found, error = _order_in(shapes[: n_flat - min(len(bins[0]) // 2, n_flat // 5)])
    contrast = _order_in(shapes[n_flat:])[0] if n_flat < 0.9 * len(shapes) else top
    # A few genes cannot prove that they favour no direction, unless they are far weaker as well.
    far_weaker = amplitude[n_flat // 2] < 0.45 * amplitude[(n_flat + len(shapes) - 1) // 2]
    proven = found + 2 * error < 0.06 * contrast or (
        far_weaker and found < 2.5 * error < 0.5 * contrast
    )
    return float(amplitude[n_flat - 1]) if proven else 0.0


def _strongest(profiles: Profiles) -> np.ndarray:
    """The shapes of the largest responses, which show structure even if few genes respond."""
    n_genes = profiles.amplitude.size
    count = min(n_genes // 2 + 1, int(np.clip(n_genes // _BINS, 2 * _SMALLEST_BIN, 400)))
    return observed_shapes(profiles.take(np.argpartition(-profiles.amplitude, count - 1)[:count]))


def _excess_moments(shapes: np.ndarray) -> np.ndarray:
    """Second moments beyond those of centred noise, whose samples may be half or twice as noisy."""
    n_points = shapes.shape[1]
    moments = (shapes.T @ shapes).astype(np.float64) / len(shapes)
    variances = np.full(n_points, 1 / (n_points - 1))
    if n_points > 4:  # with fewer, unequal variances could mimic nearly any structure
        variances = (moments.diagonal() - variances / n_points) * n_points / (n_points - 2)
        variances = variances.clip(0.25 / (n_points - 1), 4 / (n_points - 1))
        variances *= n_points / (n_points - 1) / variances.sum()
    expected = np.diag(variances) - (variances[:, None] + variances - variances.mean()) / n_points
    return moments - expected


def _order_in(shapes: np.ndarray) -> tuple[float, float]:
    """Bingham's statistic as an effect size that is near 0 for noise, and its standard error."""
    free = shapes.shape[1] - 1
    df, scale = (free - 1) * (free + 2) / 2, len(shapes) * free * (free + 2) / 2
    # The added 1 allows for the long right tail of a chi-squared with few degrees of freedom.
    return float((_excess_moments(shapes) ** 2).sum() - df / scale), (np.sqrt(2 * df) + 1) / scale


def _bunched(shapes: np.ndarray) -> bool:
    """With 3 or 4 points, shapes lie on a circle or a sphere, where classes may balance out."""
    n_genes, n_points = shapes.shape
    if n_points > 4:
        return False
    near = np.cos(np.pi * _NEAR_SHARE) if n_points == 3 else 1 - 2 * _NEAR_SHARE
    pairs = (np.count_nonzero(shapes @ shapes.T > near) - n_genes) / 2
    by_chance = _NEAR_SHARE * n_genes * (n_genes - 1) / 2
    return bool(pairs > 1.2 * by_chance + _SIGNIFICANT * np.sqrt(by_chance))


def _change_point(shapes: np.ndarray, strongest: np.ndarray) -> int:
    """The last of the genes, in order of amplitude, that do not share the strong ones' shapes."""
    favoured = _excess_moments(strongest).astype(np.float32)
    along = np.einsum("gf,gf->g", shapes @ favoured, shapes) - favoured.trace() / shapes.shape[1]
    return int(np.cumsum(0.4 * (favoured**2).sum() - along).argmax())


def clear_response(response: np.ndarray, correlation: np.ndarray, n_points: int) -> float:
    """The strength along a cluster's shape that the noise about the clusters seldom reaches."""
    residual = np.median(response * np.sqrt(1 - correlation.clip(-1, 1) ** 2))
    return _CLEAR_RESPONSE * float(residual) / np.sqrt(max(n_points - 2, 1))
