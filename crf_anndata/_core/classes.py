"""Separated classes: join the vote's clusters until a density valley lies between any two."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .continuum import merge_costs, spread
from .mean_field import BY_SHAPE, Cloud, Partition
from .runtime import kernel

# Separation is 0.73 for a bell curve cut in two, 1 for a uniform cut in two, and 1.25 for two
# equal bell curves 4 standard deviations apart.
_VALLEY = 1.25
_CLEAR = 1.1
_SAME_SHAPE = 0.9  # correlations between mean profiles
_SIMILAR_SHAPE = 0.75
_MINOR_SHARE = 0.03  # of the variance between all genes
_SMALL_SHARE = 0.25  # of the size of the average gene's cluster
_NOISE_MARGIN = 1.5


class Pairs(NamedTuple):
    """Clusters x clusters."""

    correlation: np.ndarray
    separation: np.ndarray  # what telling the two apart gains in likelihood, over what it costs
    valley: np.ndarray  # whether the separation is more than small clusters reach by chance
    noise_only: np.ndarray  # whether cutting one class through its noise would look like this


def smallest_class(n_genes: int) -> int:
    return int(min(max(np.sqrt(n_genes) / 4, 3), 20))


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
    valley = separation > _VALLEY + _chance(sizes)
    np.fill_diagonal(separation, np.inf)
    np.fill_diagonal(valley, True)
    return Pairs(correlation, separation, valley, noise_only | (correlation > 1 - 1e-5))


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


def join_pieces(cloud: Cloud, centres: np.ndarray) -> tuple[Partition, Pairs]:
    """Merge pieces of one class, and dissolve clusters too small to be one."""
    partition = cloud.start(centres, BY_SHAPE, sweeps=3)
    while True:
        pairs = compare_pairs(cloud, partition)
        kept, absorbed = _mutual_best(pairs.correlation, _one_class(cloud, partition, pairs))
        if kept.size:
            partition = cloud.settle(partition.joined(kept, absorbed), BY_SHAPE, sweeps=3)
        elif not (keep := _worth_keeping(cloud, partition)).all():
            partition = cloud.start(partition.sums[keep], BY_SHAPE, sweeps=3)
        else:
            return partition, pairs


def _one_class(cloud: Cloud, partition: Partition, pairs: Pairs) -> np.ndarray:
    typical_length = np.sqrt(partition.explained / cloud.n_genes)
    costs = merge_costs(partition.directions * typical_length, partition.sizes)
    minor = costs < _MINOR_SHARE * spread(cloud, partition)
    alike = (pairs.correlation > _SAME_SHAPE) | ((pairs.correlation > _SIMILAR_SHAPE) & minor)
    return pairs.noise_only | (alike & ~pairs.valley)


def _worth_keeping(cloud: Cloud, partition: Partition) -> np.ndarray:
    """A cluster needs enough genes; a small one, also genes that fit badly anywhere else.

    Otherwise the noisiest genes of a large class would pass for a class of their own.
    """
    sizes = partition.sizes
    keep = sizes >= min(smallest_class(cloud.n_genes), sizes.max())
    small = keep & (sizes < _SMALL_SHARE * (sizes @ sizes) / cloud.n_genes)
    if small.any():
        scores = cloud.scores(partition.directions)[:, : cloud.n_genes]
        usual = np.quantile(cloud.residuals(scores.max(axis=0)), 0.9)
        misfits = cloud.residuals(scores[keep & ~small].max(axis=0)) > usual
        keep &= ~small | (np.bincount(partition.labels, misfits) > 0.6 * sizes)
    return keep


def _mutual_best(affinity: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Disjoint allowed pairs, the most alike first."""
    first, second = np.nonzero(np.triu(allowed, 1))
    order = np.argsort(-affinity[first, second], kind="stable")
    chosen, seen = [], set()
    for pair in zip(first[order].tolist(), second[order].tolist(), strict=True):
        if seen.isdisjoint(pair):
            chosen.append(pair)
            seen.update(pair)
    kept, absorbed = np.array(chosen, np.int64).reshape(-1, 2).T
    return kept, absorbed


def separated_share(partition: Partition, pairs: Pairs) -> float:
    """The share of genes whose cluster stands clear of all others, if less so than by a valley."""
    clear = (pairs.separation > _CLEAR + _chance(partition.sizes)).all(axis=1)
    return float(partition.sizes[clear].sum() / partition.labels.size)


def _chance(sizes: np.ndarray) -> np.ndarray:
    """What small clusters gain in separation by having been picked to differ."""
    return 1.5 / np.sqrt(np.minimum(sizes[:, None], sizes))


def class_score(cloud: Cloud, partition: Partition) -> float:
    """Log likelihood per gene and feature of the labelled genes; cutting noise lowers it."""
    shares = partition.sizes / cloud.n_genes
    unexplained = max(1 - partition.explained / cloud.total, 1e-9)
    return float(shares @ np.log(shares) / max(cloud.n_features - 1, 1) - np.log(unexplained) / 2)
