"""Moving from the clusters that were found to more, or fewer, of them."""

from __future__ import annotations

import numpy as np

from .continuum import coarsen
from .ladder import Ladder
from .mean_field import Cloud, Partition, Rule

_FEWEST_TO_SPLIT = 6


def to_count(cloud: Cloud, partition: Partition, rule: Rule, target: int, seed: int) -> Partition:
    """Merge the cheapest pairs, or vote again inside the loosest clusters, until `target`."""
    while partition.n_clusters < target:
        loose = np.bincount(partition.labels, cloud.squares) - (
            partition.sums * partition.centres
        ).sum(axis=1)
        loose[partition.sizes < _FEWEST_TO_SPLIT] = 0
        chosen = np.argsort(-loose, kind="stable")[: target - partition.n_clusters]
        chosen = chosen[loose[chosen] > max(loose.max() / 2, 1e-6 * cloud.total)]
        halves = [
            _halves(cloud.take(partition.labels == cluster), rule, seed) for cluster in chosen
        ]
        centres = np.vstack([np.delete(partition.centres, chosen, axis=0), *halves])
        finer = cloud.start(centres, rule, sweeps=10)
        if finer.n_clusters <= partition.n_clusters:
            break
        partition = finer
    return coarsen(cloud, partition, rule, most=target)


def _halves(members: Cloud, rule: Rule, seed: int) -> np.ndarray:
    pieces = Ladder(members, seed, 1).vote([0.05])[0].centres[:8]
    if len(pieces) < 2:  # the vote keeps them together: start from the two least alike
        pieces = members.shapes[[0, int((members.shapes @ members.shapes[0]).argmin())]]
    return coarsen(members, members.start(pieces, rule, 5), rule, most=2).centres
