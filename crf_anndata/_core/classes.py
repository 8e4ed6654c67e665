"""Separated classes: join the vote's clusters until a density valley lies between any two."""

from __future__ import annotations

import numpy as np

from .calibration import Ballot
from .continuum import merge_costs, spread
from .labelling import cluster_means
from .mean_field import BY_SHAPE, Cloud, Partition, Rule, unit_rows
from .separation import Pairs, compare_pairs
from .whitening import whitener

_SAME_SHAPE = 0.9  # correlations between mean profiles
_SIMILAR_SHAPE = 0.75
_MINOR_SHARE = 0.03  # of the variance between all genes
_SMALL_SHARE = 0.25  # of the size of the average gene's cluster
_RARE_SHARE = 0.01
_NOISE_GENES = 1500
_ELONGATED = 3.0  # times the variance of the average axis


def smallest_class(n_genes: int) -> int:
    return int(min(max(np.sqrt(n_genes) / 4, 3), 20))


def join_pieces(cloud: Cloud, centres: np.ndarray) -> tuple[Partition, Pairs]:
    """Merge pieces of one class, and dissolve clusters too small to be one."""
    partition = cloud.start(centres, BY_SHAPE, sweeps=3)
    while True:
        pairs = compare_pairs(cloud, partition)
        kept, absorbed = _disjoint_pairs(pairs.correlation, _one_class(cloud, partition, pairs))
        if kept.size:
            partition = cloud.settle(partition.joined(kept, absorbed), BY_SHAPE, sweeps=3)
        elif not (keep := _worth_keeping(cloud, partition)).all():
            partition = cloud.start(partition.sums[keep], BY_SHAPE, sweeps=3)
        else:
            return partition, pairs


def split_hidden(cloud: Cloud, partition: Partition) -> Partition:
    """Halve each cluster along its widest axis, and keep the halves that do not join again.

    Two small or similar classes can come out of the vote as one cluster.
    """
    labels, directions = partition.labels, partition.directions[:, : cloud.n_features]
    own = directions.astype(np.float32)[labels]
    across = cloud.shapes - np.einsum("gf,gf->g", cloud.shapes, own)[:, None] * own
    across *= cloud.weights[:, None]
    axes = across[np.unique(labels, return_index=True)[1]]
    for _ in range(4):  # power iteration
        along = np.einsum("gf,gf->g", across, unit_rows(axes).astype(np.float32)[labels])
        axes = cluster_means(across * along[:, None], labels, partition.n_clusters)
    widths = np.linalg.norm(axes, axis=1)
    usual = np.bincount(labels, np.einsum("gf,gf->g", across, across)) / partition.sizes
    wide = widths > _ELONGATED * usual / max(cloud.n_features - 2, _ELONGATED * 1.5)
    if not wide.any():
        return partition
    step = 0.1 * unit_rows(axes[wide])
    seeds = np.vstack([directions[~wide], directions[wide] + step, directions[wide] - step])
    finer, _ = join_pieces(cloud, seeds)
    is_better = class_score(cloud, finer) > class_score(cloud, partition)
    return finer if is_better and finer.n_clusters > partition.n_clusters else partition


def _one_class(cloud: Cloud, partition: Partition, pairs: Pairs) -> np.ndarray:
    typical_length = np.sqrt(partition.explained / cloud.n_genes)
    costs = merge_costs(partition.directions * typical_length, partition.sizes)
    minor = costs < _MINOR_SHARE * spread(cloud, partition)
    same = (pairs.correlation > _SAME_SHAPE) & ~pairs.valley
    similar = (pairs.correlation > _SIMILAR_SHAPE) & minor & ~pairs.clear
    return pairs.noise_only | same | similar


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


def _disjoint_pairs(affinity: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Disjoint allowed pairs, the most alike first."""
    first, second = np.nonzero(np.triu(allowed, 1))
    order = np.argsort(-affinity[first, second], kind="stable")
    chosen: list[tuple[int, int]] = []
    seen: set[int] = set()
    for pair in zip(first[order].tolist(), second[order].tolist(), strict=True):
        if seen.isdisjoint(pair):
            chosen.append(pair)
            seen.update(pair)
    kept, absorbed = np.array(chosen, np.int64).reshape(-1, 2).T
    return kept, absorbed


def separated_share(partition: Partition, pairs: Pairs) -> float:
    """The share of genes whose cluster stands clear of all others."""
    return float(partition.sizes[pairs.clear.all(axis=1)].sum() / partition.labels.size)


def class_score(cloud: Cloud, partition: Partition) -> float:
    """Log likelihood per gene and feature of the labelled genes; cutting noise lowers it."""
    shares = partition.sizes / cloud.n_genes
    unexplained = max(1 - partition.explained / cloud.total, 1e-9)
    return float(shares @ np.log(shares) / max(cloud.n_features - 1, 1) - np.log(unexplained) / 2)


def ballot(cloud: Cloud, partition: Partition) -> Ballot:
    """Classes compete by shape and by size, and discount the axes along which noise is large."""
    if partition.sizes.min() < _RARE_SHARE * cloud.n_genes:
        # Until sizes count, strays from large classes swell a rare one and pull at its centre.
        prior = 1 / (max(cloud.n_features - 1, 1) * np.sqrt(partition.explained / cloud.n_genes))
        partition = cloud.settle(
            partition, Rule(by_direction=True, size_bias=float(prior)), sweeps=3
        )
    directions = partition.directions[:, : cloud.n_features]
    labels = partition.labels[:_NOISE_GENES]
    responses = cloud.shapes[:_NOISE_GENES] * cloud.weights[:_NOISE_GENES, None]
    whitening = whitener(responses, directions, np.arange(len(directions))[:, None] == labels)
    if whitening is not None and len(directions) > 1:
        directions = unit_rows(directions @ whitening) @ whitening
    return Ballot(directions, np.zeros(len(directions)), np.log(partition.sizes / cloud.n_genes))
