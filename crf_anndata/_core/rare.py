"""Rare classes can miss the sample that votes, so the genes that fit nowhere vote again."""

from __future__ import annotations

import numpy as np

from .calibration import fences
from .classes import join_pieces, smallest_class
from .ladder import Ladder
from .mean_field import BY_SHAPE, Cloud, Partition, Rule
from .separation import compare_pairs

_MOST_MISFITS = 500
_ROUNDS = 3


def add_rare_classes(cloud: Cloud, partition: Partition, rule: Rule, seed: int) -> Partition:
    """Add each cluster of misfits that is large enough and has a valley on every side."""
    for _ in range(_ROUNDS):
        candidates = _clusters_of_misfits(cloud, partition, seed)
        if not len(candidates):
            break
        trial = cloud.start(np.vstack([partition.centres, candidates]), rule, sweeps=2)
        is_class = compare_pairs(cloud, trial).valley.all(axis=1)
        is_class &= trial.sizes >= smallest_class(cloud.n_genes)
        is_class[: partition.n_clusters] = True
        if is_class.sum() <= partition.n_clusters:
            break
        partition = trial if is_class.all() else cloud.start(trial.centres[is_class], rule, 2)
    return partition


def _clusters_of_misfits(cloud: Cloud, partition: Partition, seed: int) -> np.ndarray:
    residuals = _residuals(cloud, partition)
    fence = fences(residuals[:4000])[1] + 1e-3 * cloud.half_amplitude
    misfits = np.flatnonzero(residuals > fence)
    least = smallest_class(cloud.n_genes)
    if misfits.size < max(least, 6):
        return np.empty((0, cloud.width))
    misfits = np.sort(misfits[np.argsort(-residuals[misfits], kind="stable")[:_MOST_MISFITS]])
    apart = cloud.take(misfits)
    pieces = apart.start(Ladder(apart, seed, 1).vote([0.05])[0].centres, BY_SHAPE, sweeps=3)
    rescued = np.bincount(pieces.labels, _residuals(apart, pieces) < 0.8 * fence)
    if rescued.max() < least / 3:
        return np.empty((0, cloud.width))
    found, _ = join_pieces(apart, pieces.centres)
    rescued = np.bincount(found.labels, _residuals(apart, found) < fence)
    return found.centres[rescued >= least]


def _residuals(cloud: Cloud, partition: Partition) -> np.ndarray:
    scores = cloud.scores(partition.directions)
    return cloud.residuals(scores[partition.labels, np.arange(cloud.n_genes)])
