"""The fitted default model: each gene's label and memberships from the averaged vote."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .course import Course
from .features import Profiles, observed_shapes
from .flat import Noise
from .labelling import Labelling, Status
from .mean_field import Cloud, unit_rows
from .runtime import kernel

_CALIBRATION_GENES = 3000
_GOOD_FIT = 0.6  # a gene that correlates this well with its cluster is never an outlier


class Ballot(NamedTuple):
    """A gene prefers the cluster with the highest inner product, plus offset and log prior."""

    centres: np.ndarray  # clusters x points
    offsets: np.ndarray
    log_prior: np.ndarray
    sharpness: float | None = None  # where a likelihood has already estimated it


@dataclass(frozen=True)
class CentreModel:
    centres: np.ndarray
    offsets: np.ndarray
    log_prior: np.ndarray
    half_amplitude: float = 1.0
    sharpness: float = 1.0  # the inverse temperature of the Gibbs distribution
    typical_residual: float = 1.0
    noise_variance: float = 0.0
    noise_df: float = 0.0
    # The rest is in units of each gene's noise where there are replicates.
    min_strength: float = 0.0  # of the response along the cluster's shape; below it a gene is flat
    max_residual: float = np.inf  # a gene is an outlier above this...
    min_correlation: float = 0.0  # ...if it is also below this

    @property
    def n_clusters(self) -> int:
        return len(self.centres)

    def select(self, clusters: np.ndarray) -> CentreModel:
        return replace(
            self,
            centres=self.centres[clusters],
            offsets=self.offsets[clusters],
            log_prior=self.log_prior[clusters],
        )

    def weigh_up(self, profiles: Profiles) -> tuple[Labelling, np.ndarray]:
        """Every gene as if assigned, and its correlation with its cluster."""
        n_genes = profiles.amplitude.size
        labelling = Labelling(
            np.empty(n_genes, np.int32),
            np.zeros(n_genes, np.int8),
            np.empty((n_genes, self.n_clusters), np.float32),
        )
        correlation, lengths = np.empty(n_genes), np.linalg.norm(self.centres, axis=1) + 1e-30
        _gibbs(
            self._scores(profiles, lengths), lengths, self.offsets, self.log_prior / self.sharpness,
            profiles.amplitude, profiles.coverage,
            self.half_amplitude, self.sharpness, self.typical_residual,
            np.empty(self.n_clusters), labelling.nearest, labelling.membership, correlation,
        )  # fmt: skip
        return labelling, correlation

    def _scores(self, profiles: Profiles, lengths: np.ndarray) -> np.ndarray:
        """Correlations times `lengths`. A gene with gaps is compared only where it was observed."""
        scores = Cloud(profiles.shape, np.ones(profiles.amplitude.size), 0.0).scores(self.centres)
        gappy = np.flatnonzero(profiles.measured & (profiles.coverage < 1))
        if gappy.size:
            part = profiles.take(gappy)
            seen, n_seen = part.observed.astype(np.float32), part.observed.sum(axis=1)
            totals = np.einsum("kp,gp->kg", self.centres, seen)
            squares = np.einsum("kp,gp->kg", self.centres**2, seen) - totals**2 / n_seen
            inner = np.einsum("kp,gp->kg", self.centres, observed_shapes(part))
            floor = 0.05 * lengths[:, None] ** 2  # a shape that lies in the gaps matches nothing
            scores[:, gappy] = inner * lengths[:, None] / np.sqrt(np.maximum(squares, floor))
        return scores

    def label(self, profiles: Profiles, course: Course) -> Labelling:
        if self.n_clusters == 0:
            labelling = Labelling.blank(profiles.amplitude.size, 0, Status.FLAT)
        else:
            labelling, correlation = self.weigh_up(profiles)
            noise = Noise(self.noise_variance, self.noise_df)
            response = profiles.amplitude / noise.of_means(profiles, course)
            outlier = correlation < self.min_correlation
            outlier &= _residual(response, correlation) > self.max_residual
            labelling.status[outlier] = Status.OUTLIER
            weak = response * np.abs(correlation) < self.min_strength
            labelling.set_aside(weak & ~outlier, Status.FLAT)
        labelling.set_aside_unusable(profiles)
        return labelling


def _residual(response: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    return response * np.sqrt(1 - correlation.clip(0, 1) ** 2)


@kernel
def _gibbs(
    scores: np.ndarray,
    lengths: np.ndarray,
    offsets: np.ndarray,
    priors: np.ndarray,
    amplitude: np.ndarray,
    coverage: np.ndarray,
    half_amplitude: float,
    sharpness: float,
    typical_residual: float,
    gains: np.ndarray,
    nearest: np.ndarray,
    membership: np.ndarray,
    correlation: np.ndarray,
) -> None:
    """P(label) in proportion to exp(-U / T), where T is higher for a gene that fits badly."""
    for gene in range(amplitude.size):
        size = amplitude[gene]
        reach = np.sqrt(size**2 + half_amplitude**2)
        best, top = 0, -np.inf
        for cluster in range(len(scores)):
            gain = size * scores[cluster, gene] + reach * offsets[cluster] + priors[cluster]
            gains[cluster] = gain
            best, top = cluster if gain > top else best, max(gain, top)
        nearest[gene] = best
        correlation[gene] = scores[best, gene] / lengths[best]
        misfit = size**2 * max(1 - correlation[gene] ** 2, 0.0) / typical_residual**2
        coldness = sharpness * coverage[gene] / (0.75 + 0.25 * misfit)
        total = 0.0
        for cluster in range(len(scores)):
            exponent = (gains[cluster] - top) * coldness
            gains[cluster] = np.exp(np.float32(exponent)) if exponent > -17 else 0.0
            total += gains[cluster]
        for cluster in range(len(scores)):
            membership[gene, cluster] = gains[cluster] / total


def calibrate(
    ballot: Ballot,
    half_amplitude: float,
    profiles: Profiles,
    changing: np.ndarray,
    course: Course,
    noise: Noise,
) -> CentreModel:
    """Fit the temperature and the bounds for flat genes and outliers.

    `profiles` are genes that vary, in random order; `changing` marks those that were clustered.
    """
    model = CentreModel(
        ballot.centres.astype(np.float32),
        ballot.offsets.astype(np.float64),
        ballot.log_prior,
        half_amplitude,
        sharpness=ballot.sharpness or 1e3 / half_amplitude,
        noise_variance=noise.variance,
        noise_df=noise.df,
    )
    sample = profiles.take(np.flatnonzero(changing)[:_CALIBRATION_GENES])
    labelling, correlation = model.weigh_up(sample)
    floor = 1e-3 * half_amplitude  # noise-free data must not freeze the model
    typical = max(float(np.sqrt(np.mean(_residual(sample.amplitude, correlation) ** 2))), floor)
    variance = max(_noise_between(model, sample, labelling.nearest, correlation), floor**2)
    strength = (
        np.mean(sample.amplitude * correlation) / np.linalg.norm(model.centres, axis=1).mean()
    )
    error = noise.of_means(sample, course)
    low, high = np.quantile(
        _residual(sample.amplitude, correlation).clip(floor) / error, [0.25, 0.75]
    )
    worse, better = np.quantile(correlation, [0.25, 0.75])
    model = replace(
        model,
        sharpness=ballot.sharpness or max(float(strength), floor) / variance,
        typical_residual=typical,
        max_residual=float(high + 1.5 * (high - low)),
        min_correlation=float(np.clip(worse - 1.5 * (better - worse), 0.0, _GOOD_FIT)),
    )
    response = profiles.amplitude / noise.of_means(profiles, course)
    if changing.all():  # no gene here is flat, but a new one that is weaker than all of them is
        weakest = np.argpartition(response, response.size // 20)[: response.size // 20 + 1]
        strengths = response[weakest] * np.abs(model.weigh_up(profiles.take(weakest))[1])
        least = min(strengths.min(), (sample.amplitude / error * np.abs(correlation)).min())
        return replace(model, min_strength=0.8 * float(least))
    # The screen counted the flat genes; the response along a cluster's shape picks them better.
    strengths = response * np.abs(model.weigh_up(profiles)[1])
    return replace(model, min_strength=float(np.quantile(strengths, 1 - changing.mean())))


def _noise_between(
    model: CentreModel, sample: Profiles, labels: np.ndarray, correlation: np.ndarray
) -> float:
    """The residual variance along the axes that tell clusters apart, which is what misleads."""
    directions = unit_rows(model.centres)
    residuals = sample.shape - correlation[:, None].astype(np.float32) * directions[labels]
    residuals *= sample.amplitude[:, None]
    overall = (
        np.einsum("gf,gf->", residuals, residuals) / len(residuals) / max(residuals.shape[1] - 2, 1)
    )
    axes = directions - directions.mean(axis=0)
    open_axes = (axes**2).sum() - ((directions @ axes.T) ** 2).sum(axis=1)[labels].mean()
    along = ((residuals @ axes.T) ** 2).sum(axis=1).mean() / max(open_axes, 1e-3)
    return float(max(overall, along))
