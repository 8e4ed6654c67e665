"""Overlapping classes: where noise hides the valleys, but is simple enough to model.

A gene is `strength * direction of its class + noise`, with normal strengths and white noise of
one size. Where the data bear that out, its likelihood can count the classes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .calibration import Ballot
from .continuum import merge_costs
from .features import Profiles
from .mean_field import unit_rows

_MOST_CLASSES = 48
_DISTINCT = 0.87  # classes more alike than this correlation are slices of a continuum


class Mixture(NamedTuple):
    directions: np.ndarray
    shares: np.ndarray
    strength: float
    strength_variance: float
    noise_variance: float

    def ballot(self) -> Ballot:
        """The exact posterior, whose exponent is quadratic in the response along a direction."""
        total = self.strength_variance + self.noise_variance
        curvature = self.strength_variance / (2 * self.strength * self.noise_variance)
        offsets = np.zeros(self.shares.size)
        return Ballot(
            self.directions, offsets, np.log(self.shares), self.strength / total, curvature
        )


def find_classes(
    genes: Profiles, centres: np.ndarray, axes: np.ndarray | None
) -> tuple[Mixture, float] | None:
    """The classes and their score, or None where the model does not hold.

    `centres` and the result lie in the space of `axes`, where those are given.
    """
    profiles = genes.shape * genes.amplitude[:, None].astype(np.float32)
    n_free = profiles.shape[1] - 1
    if not has_plain_noise(profiles[genes.coverage == 1], n_free):
        return None
    if axes is None:
        return count_classes(profiles, centres, n_free)
    counted = count_classes(profiles, centres @ axes.T, n_free)
    if counted is None:
        return None
    return counted[0]._replace(directions=unit_rows(counted[0].directions @ axes)), counted[1]


def has_plain_noise(profiles: np.ndarray, n_free: int) -> bool:
    """Whether the weakest axes of the centred `profiles` hold equal noise, alike in all genes."""
    n_genes, n_axes = len(profiles), max(2, n_free // 3)
    if n_free < 4 or n_genes < 5 * n_free:
        return False
    variances, axes = np.linalg.eigh(profiles.T @ profiles)
    weakest = slice(variances.size - n_free, variances.size - n_free + n_axes)
    edge = np.sqrt(n_free / n_genes)
    white = variances[weakest][-1] < 1.1 * variances[weakest][0] * (1 + edge) / (1 - edge)
    energy = ((profiles @ axes[:, weakest]) ** 2).sum(axis=1)
    return bool(white and energy.var() < 1.3 * (2 / n_axes) * energy.mean() ** 2)


def count_classes(
    profiles: np.ndarray, centres: np.ndarray, n_free: int
) -> tuple[Mixture, float] | None:
    """The mixture with the best BIC as the vote's `centres` are merged, and that BIC per gene."""
    scale = float(np.einsum("gf,gf->", profiles, profiles) / len(profiles))
    directions = unit_rows(centres[:_MOST_CLASSES, : profiles.shape[1]])
    shares = np.full(len(directions), 1 / len(directions))
    mixture = Mixture(directions, shares, np.sqrt(scale / 2), scale / 20, scale / 2 / n_free)
    penalty = n_free * np.log(len(profiles)) / (2 * len(profiles))
    best, best_score = mixture, -np.inf
    while True:
        mixture, likelihood = refine(profiles, mixture, n_free, steps=8)
        score = likelihood - penalty * mixture.shares.size
        if score > best_score:
            best, best_score = mixture, score
        if mixture.shares.size == 1 or score < best_score - 3 * penalty:
            break
        mixture = _merge_cheapest(mixture)
    best, _ = refine(profiles, best, n_free, steps=20)
    correlation = np.triu(best.directions @ best.directions.T, 1)
    return None if correlation.max() > _DISTINCT else (best, best_score)


def refine(
    profiles: np.ndarray, mixture: Mixture, n_free: int, steps: int
) -> tuple[Mixture, float]:
    """Expectation-maximisation. Also returns the log likelihood per gene before the last step."""
    total = float(np.einsum("gf,gf->", profiles, profiles) / len(profiles))
    for _ in range(steps):
        directions, shares, strength, variance, noise = mixture
        doubt = 1 / (1 / noise + 1 / variance)
        along = directions.astype(np.float32) @ profiles.T
        expected = along * np.float32(doubt / noise) + np.float32(doubt * strength / variance)
        logits = expected**2 * np.float32(0.5 / doubt) + np.log(shares, dtype=np.float32)[:, None]
        top = logits.max(axis=0)
        weights = np.exp(np.maximum(logits - top, -30))
        mass = weights.sum(axis=0)
        weights /= mass * len(profiles)
        likelihood = float(np.mean(top + np.log(mass), dtype=np.float64)) - 0.5 * (
            total / noise
            + n_free * np.log(noise)
            + strength**2 / variance
            + np.log(variance / doubt)
        )
        weighted = weights * expected
        pulled = (weighted @ profiles).astype(np.float64)
        strength, second = float(weighted.sum()), float((weighted * expected).sum()) + doubt
        residual = total - 2 * np.linalg.norm(pulled, axis=1).sum() + second
        variance = max(second - strength**2, 1e-3 * second)
        shares = weights.sum(axis=1, dtype=np.float64)
        mixture = Mixture(unit_rows(pulled), shares, strength, variance, residual / n_free)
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
