"""From clusters to a model: its temperature, and its bounds for flat genes and outliers."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .centre_model import CentreModel, residual
from .course import Course
from .features import Profiles
from .flat import Noise, clear_response
from .mean_field import unit_rows

_CALIBRATION_GENES = 3000
_FINEST = 1e-3  # the least noise assumed, relative to a response, so that none is divided by
_WEAK_RESPONSE = 0.07  # the gain in correlation, over chance, of genes that do change
_GOOD_FIT = 0.6  # a gene that correlates this well with its cluster is never an outlier


class Ballot(NamedTuple):
    """A gene prefers the cluster with the highest inner product, plus offset and log prior."""

    centres: np.ndarray  # clusters x points
    offsets: np.ndarray
    log_prior: np.ndarray
    # Where a likelihood has been fitted, it gives the Gibbs distribution as well.
    sharpness: float | None = None
    curvature: float = 0.0


def fences(values: np.ndarray) -> tuple[float, float]:
    """Tukey's bounds for outliers."""
    ranks = [values.size // 4, 3 * values.size // 4]
    low, high = np.partition(values, ranks)[ranks].tolist()
    return low - 1.5 * (high - low), high + 1.5 * (high - low)


def calibrate(
    ballot: Ballot,
    half_amplitude: float,
    profiles: Profiles,
    changing: np.ndarray,
    course: Course,
    noise: Noise,
    *,
    is_genome: bool = False,
) -> CentreModel:
    """Fit the temperature and the bounds for flat genes and outliers.

    `profiles` are genes that vary, in random order; `changing` marks those that were clustered.
    """
    model = CentreModel(
        ballot.centres.astype(np.float32),
        ballot.offsets.astype(np.float64),
        ballot.log_prior,
        half_amplitude,
        sharpness=ballot.sharpness or 1 / (_FINEST * half_amplitude),
        curvature=ballot.curvature,
        noise_variance=noise.variance,
        noise_df=noise.df,
    )
    rows = np.flatnonzero(changing)[:_CALIBRATION_GENES]
    sample = profiles.take(rows)
    labelling, correlation = model.weigh_up(sample)
    if ballot.sharpness is None:
        model = _with_temperature(model, sample, labelling.nearest, correlation)
    response = profiles.amplitude / noise.of_means(profiles, course)
    residuals = np.maximum(residual(response[rows], correlation), _FINEST * response[rows])
    clear = clear_response(response[rows], correlation, course.n_points)
    strengths = response[rows] * correlation
    flat_share = 1 - changing.mean()
    if not is_genome and 0 < flat_share < 0.5 and _follow_clusters(model, profiles.take(~changing)):
        flat_share = 0.0
    if is_genome:  # real noise favours directions too, and so passes the screen
        flat_share += changing.mean() * np.mean(strengths < clear)
    return replace(
        model,
        max_residual=fences(residuals)[1],
        min_correlation=float(np.clip(fences(correlation)[0], 0.0, _GOOD_FIT)),
        min_strength=_flat_below(
            model, profiles, response, flat_share, min(clear, np.abs(strengths).min())
        ),
    )


def _follow_clusters(model: CentreModel, doubtful: Profiles) -> bool:
    """Whether genes too weak to pass one by one fit the clusters better than when shuffled."""
    doubtful = doubtful.take(slice(_CALIBRATION_GENES))
    order = np.random.default_rng(0).random(doubtful.shape.shape).argsort(axis=1)
    shuffled = doubtful._replace(
        shape=np.take_along_axis(doubtful.shape, order, 1),
        observed=np.take_along_axis(doubtful.observed, order, 1),
    )
    gain = model.weigh_up(doubtful)[1] - model.weigh_up(shuffled)[1]
    return bool(gain.mean() > _WEAK_RESPONSE + 1.5 * gain.std() / np.sqrt(gain.size))


def _flat_below(
    model: CentreModel, profiles: Profiles, response: np.ndarray, flat_share: float, at_most: float
) -> float:
    """The strength, along a cluster's shape, under which a gene counts as flat."""
    if flat_share == 0:  # no gene here is flat, but a new one that is weaker than all of them is
        weakest = np.argpartition(response, response.size // 20)[: response.size // 20 + 1]
        strengths = response[weakest] * np.abs(model.weigh_up(profiles.take(weakest))[1])
        margin = 0.85 * response.size / (response.size + 40)  # few genes show less of the range
        return margin * float(min(strengths.min(), at_most))
    # The flat genes have been counted; now that shapes are known, these pick them better.
    return float(np.quantile(response * np.abs(model.weigh_up(profiles)[1]), flat_share))


def _with_temperature(
    model: CentreModel, sample: Profiles, labels: np.ndarray, correlation: np.ndarray
) -> CentreModel:
    """The log odds of two clusters are strength x difference in response / noise variance."""
    floor = _FINEST * model.half_amplitude
    typical = np.sqrt(np.mean(residual(sample.amplitude, correlation) ** 2))
    variance = max(_noise_between(model, sample, labels, correlation), floor**2)
    strength = (
        np.mean(sample.amplitude * correlation) / np.linalg.norm(model.centres, axis=1).mean()
    )
    return replace(
        model,
        sharpness=max(float(strength), floor) / variance,
        typical_residual=max(float(typical), floor),
    )


def _noise_between(
    model: CentreModel, sample: Profiles, labels: np.ndarray, correlation: np.ndarray
) -> float:
    """The residual variance along the axes that tell clusters apart, which is what misleads."""
    directions = unit_rows(model.centres)
    residuals = sample.shape - correlation[:, None].astype(np.float32) * directions[labels]
    residuals = residuals * sample.amplitude[:, None]
    overall = (
        np.einsum("gf,gf->", residuals, residuals) / len(residuals) / max(residuals.shape[1] - 2, 1)
    )
    axes = directions - directions.mean(axis=0)
    open_axes = (axes**2).sum() - ((directions @ axes.T) ** 2).sum(axis=1)[labels].mean()
    along = ((residuals @ axes.T) ** 2).sum(axis=1).mean() / max(open_axes, 1e-3)
    return float(max(overall, along))
