"""Overlapping classes: where noise hides the valleys, but is simple enough to model.

A gene is `strength * direction of its class + noise`, with normal strengths and the same normal
noise for all genes. Where the data bear that out, its likelihood can count the classes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .calibration import Ballot
from .continuum import merge_costs
from .features import Profiles
from .mean_field import Cloud, unit_rows
from .whitening import whitener

_MOST_CLASSES = 48
_DISTINCT = 0.87  # classes more alike than this correlation are slices of a continuum
_WHITENINGS = 3
_LENIENT = 2.0  # log likelihood that each parameter must gain


class Mixture(NamedTuple):
    directions: np.ndarray
    shares: np.ndarray
    strength: float
    strength_variance: float
    noise_variance: float


class Classes(NamedTuple):
    directions: np.ndarray
    ballot: Ballot
    score: float  # penalised log likelihood per gene


def has_plain_noise(genes: Profiles) -> bool:
    """Whether the weakest axes of the responses hold equal noise, alike in all genes."""
    complete = genes.coverage == 1
    responses = genes.shape[complete] * genes.amplitude[complete, None]
    n_genes, n_free = len(responses), responses.shape[1] - 1
    if n_free < 4 or n_genes < 5 * n_free:
        return False
    n_axes = n_free // 3
    variances, axes = np.linalg.eigh(responses.T @ responses)  # centring leaves the first empty
    edge = np.sqrt(n_free / n_genes)
    white = variances[n_axes] < 1.25 * variances[1] * (1 + edge) / (1 - edge)
    energy = ((responses @ axes[:, 1 : n_axes + 1]) ** 2).sum(axis=1)
    return bool(white and energy.var() < 1.3 * (2 / n_axes) * energy.mean() ** 2)


def find_classes(cloud: Cloud, centres: np.ndarray, n_free: int) -> Classes | None:
    """Count the classes among the vote's `centres`; None if they are not distinct."""
    white = cloud.shapes * (cloud.amplitude / cloud.half_amplitude)[:, None].astype(np.float32)
    whitening, strict = np.eye(cloud.n_features), np.log(cloud.n_genes) / 2  # BIC
    mixture, score = _count(
        white, unit_rows(centres[:_MOST_CLASSES, : cloud.n_features]), n_free, strict
    )
    for attempt in range(_WHITENINGS):
        further = whitener(white, mixture.directions, _expect(white, mixture, n_free)[0])
        if further is None:
            if attempt == 0:
                # The model holds as it is, so weaker evidence counts. In this much noise the vote
                # can miss a class, and some genes get the chance to found one.
                founders = cloud.shapes[: mixture.shares.size // 2 + 3]
                mixture, score = _count(
                    white, np.vstack([mixture.directions, founders]), n_free, _LENIENT
                )
            break
        whitening, white = whitening @ further, white @ further.astype(np.float32)
        mixture, score = _count(white, unit_rows(mixture.directions @ further), n_free, strict)
    directions = unit_rows(mixture.directions @ np.linalg.inv(whitening))
    # With one class left, whitening may have taken all structure for noise.
    if len(directions) < 2 or np.triu(directions @ directions.T, 1).max() > _DISTINCT:
        return None
    return Classes(directions, _posterior(mixture, whitening, cloud.half_amplitude), score)


def _posterior(mixture: Mixture, whitening: np.ndarray, unit: float) -> Ballot:
    """Its exponent is quadratic in the response along a direction."""
    directions, shares, strength, variance, noise = mixture
    sharpness, curvature = strength / (variance + noise), variance / (2 * strength * noise)
    return Ballot(
        directions @ whitening.T,
        np.zeros(shares.size),
        np.log(shares),
        sharpness / unit,
        curvature / unit,
    )


def _count(
    responses: np.ndarray, directions: np.ndarray, n_free: int, per_parameter: float
) -> tuple[Mixture, float]:
    """The mixture with the best score as the `directions` are merged, and that score."""
    scale = _mean_square(responses)
    shares = np.full(len(directions), 1 / len(directions))
    mixture = Mixture(directions, shares, np.sqrt(scale / 2), scale / 20, scale / 2 / n_free)
    penalty = per_parameter * n_free / len(responses)
    best, best_score = mixture, -np.inf
    while True:
        mixture, likelihood = _refine(responses, mixture, n_free, steps=8)
        score = likelihood - penalty * mixture.shares.size
        if score > best_score:
            best, best_score = mixture, score
        if mixture.shares.size == 1 or score < best_score - 5 * penalty:
            return _refine(responses, best, n_free, steps=20)[0], best_score
        mixture = _merge_cheapest(mixture)


def _mean_square(responses: np.ndarray) -> float:
    return float(np.einsum("gf,gf->", responses, responses) / len(responses))


def _expect(
    responses: np.ndarray, mixture: Mixture, n_free: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Classes x genes: each class's probability and the gene's strength in it; the likelihood."""
    directions, shares, strength, variance, noise = mixture
    doubt = 1 / (1 / noise + 1 / variance)
    along = directions.astype(np.float32) @ responses.T
    strengths = along * np.float32(doubt / noise) + np.float32(doubt * strength / variance)
    logits = strengths**2 * np.float32(0.5 / doubt) + np.log(shares).astype(np.float32)[:, None]
    top = logits.max(axis=0)
    weights = np.exp(np.maximum(logits - top, -30))
    mass = weights.sum(axis=0)
    constant = _mean_square(responses) / noise + n_free * np.log(noise)
    constant += strength**2 / variance + np.log(variance / doubt)
    return (
        weights / mass,
        strengths,
        float(np.mean(top + np.log(mass), dtype=np.float64) - constant / 2),
    )


def _refine(
    responses: np.ndarray, mixture: Mixture, n_free: int, steps: int
) -> tuple[Mixture, float]:
    """Expectation-maximisation. Also returns the log likelihood per gene before the last step."""
    n_genes, total = len(responses), _mean_square(responses)
    for _ in range(steps):
        weights, strengths, likelihood = _expect(responses, mixture, n_free)
        weighted = weights * strengths
        pulled = (weighted @ responses).astype(np.float64) / n_genes
        doubt = 1 / (1 / mixture.noise_variance + 1 / mixture.strength_variance)
        mean, second = (
            float(weighted.sum()) / n_genes,
            float((weighted * strengths).sum()) / n_genes + doubt,
        )
        noise = (total - 2 * np.linalg.norm(pulled, axis=1).sum() + second) / n_free
        variance = max(second - mean**2, 1e-3 * second)
        shares = weights.mean(axis=1, dtype=np.float64)
        mixture = Mixture(unit_rows(pulled), shares, mean, variance, max(noise, 1e-6 * total))
    return mixture, likelihood


def _merge_cheapest(mixture: Mixture) -> Mixture:
    costs = merge_costs(mixture.directions, mixture.shares)
    kept, absorbed = divmod(int(costs.argmin()), len(costs))
    sums, shares = mixture.directions * mixture.shares[:, None], mixture.shares.copy()
    sums[kept] += sums[absorbed]
    shares[kept] += shares[absorbed]
    return mixture._replace(
        directions=unit_rows(np.delete(sums, absorbed, axis=0)), shares=np.delete(shares, absorbed)
    )
