"""The fitted default model: each gene's label and memberships from the averaged vote."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .course import Course
from .features import Profiles, observed_shapes, without_point
from .flat import Noise
from .labelling import Labelling, Status
from .mean_field import Cloud, unit_rows
from .runtime import kernel

_BEYOND_NOISE = 1.5  # a response this many times the largest usual residual is not flat
_POINTS_TO_SPARE_ONE = 8
_SPIKE_FIT = 0.75  # the correlation that a gene must reach without its worst point


@dataclass(frozen=True)
class CentreModel:
    centres: np.ndarray
    offsets: np.ndarray
    log_prior: np.ndarray
    half_amplitude: float = 1.0
    sharpness: float = 1.0  # the inverse temperature of the Gibbs distribution
    curvature: float = 0.0
    typical_residual: float = 0.0  # if set, a gene that fits worse gets a higher temperature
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
            self.half_amplitude, self.sharpness, self.curvature, self.typical_residual,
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
            error = Noise(self.noise_variance, self.noise_df).of_means(profiles, course)
            response = profiles.amplitude / error
            misfits = np.flatnonzero(residual(response, correlation) > self.max_residual)
            self._forgive_spikes(profiles, misfits, error, labelling, correlation)
            outliers = misfits[correlation[misfits] < self.min_correlation]
            weak = response * np.abs(correlation) < self.min_strength
            labelling.status[outliers] = Status.OUTLIER
            weak[outliers] &= response[outliers] < _BEYOND_NOISE * self.max_residual
            labelling.set_aside(weak, Status.FLAT)
        labelling.set_aside_unusable(profiles)
        return labelling

    def _forgive_spikes(
        self,
        profiles: Profiles,
        misfits: np.ndarray,
        error: np.ndarray,
        labelling: Labelling,
        correlation: np.ndarray,
    ) -> None:
        """Relabel each misfit that fits well once its worst point counts as missing."""
        misfits = misfits[profiles.observed[misfits].sum(axis=1) >= _POINTS_TO_SPARE_ONE]
        genes = profiles.take(misfits)
        expected = correlation[misfits, None] * unit_rows(self.centres)[labelling.nearest[misfits]]
        genes = without_point(
            genes, (np.abs(genes.shape - expected) * genes.observed).argmax(axis=1)
        )
        again, fit = self.weigh_up(genes)
        response = genes.amplitude / error[misfits]
        mended = (fit > _SPIKE_FIT) & (response * fit > self.min_strength)
        mended &= residual(response, fit) < self.max_residual
        labelling.put(misfits[mended], again.take(mended))
        correlation[misfits[mended]] = fit[mended]


def residual(response: np.ndarray, correlation: np.ndarray) -> np.ndarray:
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
    curvature: float,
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
            along = size * scores[cluster, gene]
            gain = along * (1 + curvature * abs(along)) + reach * offsets[cluster] + priors[cluster]
            gains[cluster] = gain
            best, top = cluster if gain > top else best, max(gain, top)
        nearest[gene] = best
        correlation[gene] = scores[best, gene] / lengths[best]
        coldness = sharpness * coverage[gene]
        if typical_residual > 0:
            misfit = size**2 * max(1 - correlation[gene] ** 2, 0.0) / typical_residual**2
            coldness /= 0.75 + 0.25 * misfit
        total = 0.0
        for cluster in range(len(scores)):
            exponent = (gains[cluster] - top) * coldness
            gains[cluster] = np.exp(np.float32(exponent)) if exponent > -17 else 0.0
            total += gains[cluster]
        for cluster in range(len(scores)):
            membership[gene, cluster] = gains[cluster] / total
