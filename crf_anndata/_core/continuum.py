"""A continuum has no true number of clusters: keep those that repay a price per cluster."""

from __future__ import annotations

import numpy as np

from .mean_field import Cloud, Partition, Rule
from .runtime import kernel

_PRICE = 1.8
_HIGHEST_PRICE = 0.042
_GENES_PER_CLUSTER = 175
_MOST_CLUSTERS = (6, 24)
_SIZE_BIAS = 0.4
_SETTLED_FULLY = 5000  # more genes than this would keep a boundary creeping for long
_LOOK_ALIKE = 0.1  # one less the correlation, where the genes point in all directions
_SEARCH_EFFORT = 12_000  # tries x genes


def rule(n_genes: int) -> Rule:
    """Like the paper's summed vote, this lets a large cluster keep its fringe.

    The pull is weaker where clusters are many and close, or it would starve the small ones.
    """
    return Rule(by_direction=False, size_bias=_SIZE_BIAS / most_clusters(n_genes))


def spread(cloud: Cloud, partition: Partition) -> float:
    """The genes' sum of squares about their common mean."""
    overall = partition.sums.sum(axis=0)
    return max(cloud.total - float(overall @ overall) / cloud.n_genes, 1e-12)


def cluster_price(cloud: Cloud, partition: Partition, n_genes: int) -> float:
    """The squares that one more cluster must explain. More genes support finer clusters."""
    return min(_PRICE / n_genes**0.75, _HIGHEST_PRICE) * spread(cloud, partition)


def _alike(cloud: Cloud, partition: Partition) -> float:
    """The correlation above which two clusters look the same beside the variety of all genes."""
    return 1 - _LOOK_ALIKE * spread(cloud, partition) / cloud.total


def most_clusters(n_genes: int) -> int:
    return min(max(n_genes // _GENES_PER_CLUSTER, _MOST_CLUSTERS[0]), _MOST_CLUSTERS[1])


def merge_costs(centres: np.ndarray, sizes: np.ndarray, alike: float = 2.0) -> np.ndarray:
    """Clusters x clusters: the squares left unexplained by merging the two (Ward 1963).

    A pair whose centres correlate above `alike` gets -1.
    """
    costs = np.full((sizes.size, sizes.size), np.inf)
    _merge_costs(np.ascontiguousarray(centres), sizes, alike, costs)
    return costs


@kernel
def _merge_costs(centres: np.ndarray, sizes: np.ndarray, alike: float, costs: np.ndarray) -> None:
    for first in range(sizes.size):
        for second in range(first):
            inner, square, other_square = 0.0, 0.0, 0.0
            for feature in range(centres.shape[1]):
                inner += centres[first, feature] * centres[second, feature]
                square += centres[first, feature] ** 2
                other_square += centres[second, feature] ** 2
            cost = (square + other_square - 2 * inner) / (1 / sizes[first] + 1 / sizes[second])
            look_alike = inner > alike * np.sqrt(square * other_square)
            costs[first, second] = costs[second, first] = -1.0 if look_alike else cost


def coarsen(
    cloud: Cloud,
    partition: Partition,
    rule: Rule,
    *,
    most: int,
    price: float = 0.0,
    alike: float = 2.0,
) -> Partition:
    """Merge the cheapest pair while there are more than `most` clusters or it saves the price.

    A pair whose shapes correlate above `alike` is merged at any cost.
    """
    settled, sweeps = False, 60 if cloud.n_genes <= _SETTLED_FULLY else 15
    while True:
        costs = merge_costs(partition.centres, partition.sizes, alike)
        kept, absorbed = divmod(int(costs.argmin()), partition.n_clusters)
        if partition.n_clusters > most or costs[kept, absorbed] < price:
            partition, settled = cloud.settle(partition.joined(kept, absorbed), rule, 3), False
        elif settled:
            return partition
        else:
            partition, settled = cloud.settle(partition, rule, sweeps), True


def cut(cloud: Cloud, centres: np.ndarray, n_genes: int) -> tuple[Partition, float]:
    """Clusters from a rung's `centres` and their score. `cloud` is a sample of `n_genes`."""
    most, vote = most_clusters(n_genes), rule(n_genes)
    partition = cloud.start(centres[: most + 6], vote, sweeps=5)
    price = cluster_price(cloud, partition, n_genes)
    partition = coarsen(
        cloud, partition, vote, most=most, price=price, alike=_alike(cloud, partition)
    )
    residual = cloud.total - partition.explained
    shares = partition.sizes / cloud.n_genes
    energy = residual * np.exp(-2 * vote.size_bias * shares @ np.log(shares))
    return partition, float(1 - (energy + price * partition.n_clusters) / spread(cloud, partition))


def improve(
    cloud: Cloud, found: tuple[Partition, float], n_genes: int, rng: np.random.Generator
) -> Partition:
    """Let a few random genes try to found clusters, and keep each outcome that scores better.

    A continuum has many nearly equal cuts; this brings different seeds to the same one.
    """
    for _ in range(_SEARCH_EFFORT // max(cloud.n_genes, 1000)):
        founders = rng.integers(cloud.n_genes, size=3)
        seeds = cloud.shapes[founders] * cloud.weights[founders, None] * 0.6
        centres = np.vstack([found[0].centres[:, : cloud.n_features], seeds])
        found = max(found, cut(cloud, centres, n_genes), key=lambda outcome: outcome[1])
    return found[0]


def extend(cloud: Cloud, sample: Partition) -> Partition:
    """From a sample's clusters to those of all genes."""
    if sample.labels.size == cloud.n_genes:
        return sample
    vote = rule(cloud.n_genes)
    partition = cloud.start(sample.centres, vote, sweeps=3)
    return coarsen(cloud, partition, vote, most=sample.n_clusters, alike=_alike(cloud, partition))


def make_room(cloud: Cloud, cut: Partition, with_rare: Partition) -> Partition:
    """Rare classes, which come last in `with_rare`, count towards the most clusters allowed."""
    if with_rare.n_clusters <= _MOST_CLUSTERS[1]:
        return with_rare
    vote, rare = rule(cloud.n_genes), with_rare.centres[cut.n_clusters :]
    coarser = coarsen(cloud, cut, vote, most=max(_MOST_CLUSTERS[1] - len(rare), _MOST_CLUSTERS[0]))
    return cloud.start(np.vstack([coarser.centres, rare]), vote, sweeps=2)
