"""The CRF vote at a ladder of thresholds. Its clusters are where every later step starts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .mean_field import Cloud
from .pool import Pools, as_points
from .threshold import probe_distances
from .vote import Field, Run

VOTERS = 1200
_POOL_SIZE = 16
_SHARE_MET = 0.2  # of the voters, met before the first sweep, so that the MS are truly similar
_SWEEPS_WITH_DRAWS = 2  # after these the pools stand still, so that the labels can too
_MAX_SWEEPS = 30
_MAX_PIECES = 96


class Rung(NamedTuple):
    run: Run
    centres: np.ndarray  # of the clusters that the vote found, largest first
    sizes: np.ndarray


class Ladder:
    """Votes among the first VOTERS genes of a cloud that is in random order."""

    def __init__(self, cloud: Cloud, seed: int, n_threads: int) -> None:
        shapes = cloud.shapes[:VOTERS]
        self._features = shapes * cloud.weights[:VOTERS, None]
        self._n_threads = n_threads
        points = as_points(shapes)
        size = min(_POOL_SIZE, max(2, len(points) // 5), len(points) - 1)
        self._distances = np.sort(probe_distances(points, 4, seed + 1), axis=None)
        self._pools = Pools(points, size=size, n_similar=size // 2, use_different=False, seed=seed)
        self._pools.refresh(n_threads, visits=1 + int(2 * _SHARE_MET * len(points) / size))

    def vote(self, quantiles: Sequence[float]) -> list[Rung]:
        """One rung for each quantile of the distances between genes. They share their pools."""
        thresholds = self._distances[(np.asarray(quantiles) * self._distances.size).astype(int)]
        n_attracting = max(self._pools.n_similar - 1, 0)
        fields = [Field(len(self._features), float(limit), n_attracting) for limit in thresholds]
        for _ in range(_SWEEPS_WITH_DRAWS):
            self._pools.refresh(self._n_threads)
            for field in fields:
                field.sweep(self._pools)
        runs = [
            field.run(self._pools, tolerance=0.1, patience=1, max_sweeps=_MAX_SWEEPS)
            for field in fields
        ]
        return [self._rung(field.labels, run) for field, run in zip(fields, runs, strict=True)]

    def _rung(self, labels: np.ndarray, run: Run) -> Rung:
        order = np.argsort(labels, kind="stable")
        sizes = np.bincount(labels)
        sizes = sizes[sizes > 0]
        sums = np.add.reduceat(self._features[order], sizes.cumsum() - sizes)
        largest = np.argsort(-sizes, kind="stable")[:_MAX_PIECES]
        largest = largest[sizes[largest] >= min(2, sizes.max())]
        return Rung(run, sums[largest] / sizes[largest, None], sizes[largest])
