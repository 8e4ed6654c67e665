"""Whether two clusters are two classes, or one class or continuum cut in two."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .mean_field import Cloud, Partition
from .runtime import kernel

# Separation is what telling two clusters apart gains in likelihood, over what their labels cost.
# It is 0.73 for a bell curve cut in two, 1 for a uniform cut in two, and 1.25 for two equal bell
# curves 4 standard deviations apart.
_VALLEY = 1.25
_CLEAR = 1.1
_CHANCE = 1.5  # over the root of the size: what a cluster gains by having been picked to differ
_NOISE_MARGIN = 1.5


class Pairs(NamedTuple):
    """Clusters x clusters."""

    correlation: np.ndarray
    valley: np.ndarray
    clear: np.ndarray  # a weaker test: more than any cut through one class or a continuum gives
    noise_only: np.ndarray  # whether cutting one class through its noise would look like this


def compare_pairs(cloud: Cloud, partition: Partition) -> Pairs:
    """Judge each pair of clusters along the line that joins their directions."""
    directions, sizes = partition.directions, partition.sizes
    margins, squares = np.zeros((2, sizes.size, sizes.size))
    residuals = np.zeros(sizes.size)
    _moments(cloud.scores(directions), cloud.squares, partition.labels, margins, squares, residuals)
    margins /= sizes[:, None]
    squares -= sizes[:, None] * margins**2
    both = sizes[:, None] + sizes
    share = sizes[:, None] / both
    entropy = -share * np.log(share)
    entropy = entropy + entropy.T
    between = share * sizes * (margins + margins.T) ** 2
    separation = np.log1p(between / np.maximum(squares + squares.T, 1e-9)) / (2 * entropy)
    correlation = np.einsum("af,bf->ab", directions, directions)
    # The widest axis of pure noise follows the Marchenko-Pastur edge; a cut gains 2/pi of it.
    free = max(cloud.n_features - 2, 1)
    noise = (residuals[:, None] + residuals) / (np.maximum(both - 2, 1) * free)
    by_chance = noise * (np.sqrt(both) + np.sqrt(free)) ** 2 * entropy * (2 / np.pi / np.log(2))
    noise_only = between <= _NOISE_MARGIN * by_chance * (2 - 2 * correlation)
    separation -= _CHANCE / np.sqrt(np.minimum(sizes[:, None], sizes))
    np.fill_diagonal(separation, np.inf)
    noise_only |= correlation > 1 - 1e-5
    return Pairs(correlation, separation > _VALLEY, separation > _CLEAR, noise_only)


@kernel
def _moments(
    scores: np.ndarray,
    lengths: np.ndarray,
    labels: np.ndarray,
    margins: np.ndarray,
    squares: np.ndarray,
    residuals: np.ndarray,
) -> None:
    for gene in range(labels.size):
        own = np.uint32(labels[gene])
        residuals[own] += lengths[gene] - scores[own, gene] ** 2
        for other in range(len(scores)):
            margin = scores[own, gene] - scores[other, gene]
            margins[own, other] += margin
            squares[own, other] += margin * margin
