"""The vote with whole clusters as the pool.

Averaged over a cluster's members, a squared-distance potential depends on them only through
their centre. So every gene can hear every other at a cost that is linear in genes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .runtime import kernel

TILE = 128  # genes scored at a time, so that their scores stay in the fastest cache
_UNROLL = 4  # features added in one pass over a tile
_GENES_PER_TOLERATED_CHANGE = 2000


class Partition(NamedTuple):
    labels: np.ndarray  # int32, 0 to K - 1
    sums: np.ndarray  # clusters x padded features
    sizes: np.ndarray

    @property
    def n_clusters(self) -> int:
        return self.sizes.size

    @property
    def centres(self) -> np.ndarray:
        return self.sums / self.sizes[:, None]

    @property
    def directions(self) -> np.ndarray:
        return unit_rows(self.sums)

    @property
    def explained(self) -> float:
        """The part of the genes' sum of squares that the centres account for."""
        return float(np.einsum("kf,kf,k->", self.sums, self.sums, 1 / self.sizes))

    def joined(self, kept: np.ndarray | int, absorbed: np.ndarray | int) -> Partition:
        """Merge disjoint pairs of clusters."""
        target = np.arange(self.n_clusters, dtype=np.int32)
        target[absorbed] = kept
        sums, sizes = self.sums.copy(), self.sizes.copy()
        sums[kept] += sums[absorbed]
        sizes[kept] += sizes[absorbed]
        sizes[absorbed] = 0
        return Partition(target[self.labels], sums, sizes).without_empty()

    def without_empty(self) -> Partition:
        held = self.sizes > 0
        if held.all():
            return self
        renumbered = held.cumsum(dtype=np.int32) - 1
        return Partition(renumbered[self.labels], self.sums[held], self.sizes[held])


class Rule(NamedTuple):
    """How a gene weighs the clusters."""

    by_direction: bool  # ignore how strongly a cluster responds, and compare shapes alone
    size_bias: float  # a cluster's pull per log of its size, in mean squared residuals


BY_SHAPE = Rule(by_direction=True, size_bias=0.0)


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt(np.einsum("kf,kf->k", rows, rows) + 1e-30)[:, None]


def weigh(amplitude: np.ndarray, half_amplitude: float) -> np.ndarray:
    """How far to trust a shape: near 0 for the weakest responses, near 1 for the strongest."""
    return amplitude / np.sqrt(amplitude**2 + half_amplitude**2)


class Cloud:
    """Genes' shapes times their weights, laid out as tiles x features x TILE for scoring."""

    def __init__(self, shapes: np.ndarray, amplitude: np.ndarray, half_amplitude: float) -> None:
        self.shapes = np.require(shapes, np.float32, ["C", "W"])
        self.amplitude, self.half_amplitude = amplitude, half_amplitude
        self.weights = weigh(amplitude, half_amplitude)
        self.n_genes, self.n_features = shapes.shape
        self.width = -(-self.n_features // _UNROLL) * _UNROLL
        self.tiles = np.zeros((-(-self.n_genes // TILE), self.width, TILE), np.float32)
        self.squares = np.empty(self.n_genes)
        _lay_out(self.shapes, self.weights, self.tiles, self.squares)
        self.total = float(self.squares.sum())

    def take(self, rows: np.ndarray | slice) -> Cloud:
        return Cloud(self.shapes[rows], self.amplitude[rows], self.half_amplitude)

    def residuals(self, along: np.ndarray) -> np.ndarray:
        """Each response less its part `along` a shape, as a length on the scale of the data."""
        left = np.maximum(self.squares - np.maximum(along, 0) ** 2, 0)
        return np.sqrt(left) * self.amplitude / self.weights

    def scores(self, centres: np.ndarray) -> np.ndarray:
        """Clusters x genes (padded to whole tiles): inner products with the centres."""
        padded = np.zeros((len(centres), self.width), np.float32)
        padded[:, : centres.shape[1]] = centres
        scores = np.empty((len(centres), len(self.tiles) * TILE), np.float32)
        _score_tiles(self.tiles, padded, np.empty((len(centres), TILE), np.float32), scores)
        return scores

    def start(self, centres: np.ndarray, rule: Rule, sweeps: int) -> Partition:
        """Give each gene to the nearest centre, then settle."""
        n_clusters = len(centres)
        empty = Partition(
            np.full(self.n_genes, -1, np.int32),
            np.zeros((n_clusters, self.width)),
            np.zeros(n_clusters),
        )
        seeds = np.zeros((n_clusters, self.width))
        seeds[:, : centres.shape[1]] = centres
        return self._run(empty, seeds, rule, sweeps)

    def settle(self, partition: Partition, rule: Rule, sweeps: int) -> Partition:
        """Sweep the averaged vote until almost no label changes. Reuses `partition`'s arrays."""
        return self._run(partition, partition.centres, rule, sweeps)

    def ballot(self, partition: Partition, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
        """Centres and offsets such that a gene prefers the highest inner product plus offset."""
        centres = np.empty(partition.sums.shape, np.float32)
        offsets = np.empty(partition.n_clusters, np.float32)
        _ballot(partition.centres, partition.sizes, self.total, *rule, centres, offsets)
        return centres[:, : self.n_features], offsets

    def _run(self, partition: Partition, seeds: np.ndarray, rule: Rule, sweeps: int) -> Partition:
        n_clusters = partition.n_clusters
        _settle(
            self.tiles, self.total, *partition, seeds, *rule,
            sweeps, self.n_genes // _GENES_PER_TOLERATED_CHANGE,
            np.empty(seeds.shape, np.float32), np.empty(n_clusters, np.float32),
            np.empty((n_clusters, TILE), np.float32), np.empty(TILE, np.float32),
            np.empty(TILE, np.int32),
        )  # fmt: skip
        return partition.without_empty()


@kernel
def _lay_out(
    shapes: np.ndarray, weights: np.ndarray, tiles: np.ndarray, squares: np.ndarray
) -> None:
    for gene in range(len(shapes)):
        index, lane, total = np.uint64(gene // TILE), np.uint64(gene % TILE), np.float32(0)
        weight = np.float32(weights[gene])
        for feature in range(shapes.shape[1]):
            value = shapes[gene, feature] * weight
            tiles[index, feature, lane] = value
            total += value * value
        squares[gene] = total


@kernel
def _score_tile(tile: np.ndarray, centres: np.ndarray, scores: np.ndarray) -> None:
    for cluster in range(len(centres)):
        for lane in range(TILE):
            scores[cluster, lane] = 0
        for group in range(len(tile) // _UNROLL):
            at = group * _UNROLL
            a, b = centres[cluster, at], centres[cluster, at + 1]
            c, d = centres[cluster, at + 2], centres[cluster, at + 3]
            for lane in range(TILE):
                first = a * tile[at, lane] + b * tile[at + 1, lane]
                scores[cluster, lane] += first + c * tile[at + 2, lane] + d * tile[at + 3, lane]


@kernel
def _score_tiles(
    tiles: np.ndarray, centres: np.ndarray, scores: np.ndarray, out: np.ndarray
) -> None:
    for index in range(len(tiles)):
        _score_tile(tiles[index], centres, scores)
        for cluster in range(len(centres)):
            for lane in range(TILE):
                out[cluster, np.uint64(index * TILE + lane)] = scores[cluster, lane]


@kernel
def _ballot(
    means: np.ndarray,
    sizes: np.ndarray,
    total: float,
    by_direction: bool,
    size_bias: float,
    centres: np.ndarray,
    offsets: np.ndarray,
) -> None:
    residual, n_genes = total, 0.0
    for cluster in range(len(means)):
        square = 1e-60
        for feature in range(means.shape[1]):
            square += means[cluster, feature] ** 2
        residual -= sizes[cluster] * square
        n_genes += sizes[cluster]
        length = np.sqrt(square) if by_direction else 1.0
        for feature in range(means.shape[1]):
            centres[cluster, feature] = means[cluster, feature] / length
        offsets[cluster] = 0.0 if by_direction else -0.5 * square
    if n_genes > 0:  # else the means are seeds, and no gene has voted yet
        for cluster in range(len(means)):
            if sizes[cluster] > 0:
                offsets[cluster] += size_bias * residual / n_genes * np.log(sizes[cluster])
            else:
                offsets[cluster] = -1e30


@kernel
def _elect(scores: np.ndarray, offsets: np.ndarray, top: np.ndarray, best: np.ndarray) -> None:
    for lane in range(TILE):
        top[lane] = -np.inf
    for cluster in range(len(scores)):
        offset = offsets[cluster]
        for lane in range(TILE):
            score, leader, lead = scores[cluster, lane] + offset, best[lane], top[lane]
            best[lane] = np.int32(cluster) if score > lead else leader
            top[lane] = score if score > lead else lead


@kernel
def _settle(
    tiles: np.ndarray,
    total: float,
    labels: np.ndarray,
    sums: np.ndarray,
    sizes: np.ndarray,
    means: np.ndarray,
    by_direction: bool,
    size_bias: float,
    sweeps: int,
    tolerance: int,
    centres: np.ndarray,
    offsets: np.ndarray,
    scores: np.ndarray,
    top: np.ndarray,
    best: np.ndarray,
) -> None:
    for _ in range(sweeps):
        _ballot(means, sizes, total, by_direction, size_bias, centres, offsets)
        changed = 0
        for index in range(len(tiles)):
            _score_tile(tiles[index], centres, scores)
            _elect(scores, offsets, top, best)
            for lane in range(min(TILE, labels.size - index * TILE)):
                gene = np.uint64(index * TILE + lane)
                old, new = labels[gene], best[lane]
                if old != new:
                    changed += 1
                    labels[gene] = new
                    sizes[new] += 1
                    for feature in range(sums.shape[1]):
                        sums[np.uint32(new), feature] += tiles[index, feature, lane]
                    if old >= 0:
                        sizes[old] -= 1
                        for feature in range(sums.shape[1]):
                            sums[np.uint32(old), feature] -= tiles[index, feature, lane]
        if changed <= tolerance:
            return
        for cluster in range(len(sums)):
            for feature in range(sums.shape[1]):
                means[cluster, feature] = sums[cluster, feature] / max(sizes[cluster], 1.0)
