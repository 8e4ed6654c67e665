"""What a single-cell matrix holds, and how pools of its cells are put on a log scale."""

from __future__ import annotations

from typing import Any, Literal, get_args

import numpy as np

from ._sum_cells import reduce_cells, some_values, sum_cells

Scale = Literal["auto", "counts", "log1p", "log2", "as_is"]

#: No log of a count comes near this.
_MAX_LOG = 25
#: With fewer genes than this, their median may well be a gene that changes.
_GENES_TO_NORMALISE = 500
#: In counts of the shallowest bin. At 5, depth biases a log by at most a ninth of its noise.
_PSEUDOCOUNT = 5
#: A cell counts as at most this much deeper or shallower than the median cell.
_MAX_DEPTH_FOLD = 5


class CellExpression:
    """A cells x genes matrix, and its scale."""

    def __init__(self, matrix: Any, scale: Scale, stated_base: float | None) -> None:
        if scale not in get_args(Scale):
            raise ValueError(f"scale must be one of {get_args(Scale)}, not {scale!r}.")
        self.matrix = matrix
        self.sample = some_values(matrix)
        self.whole = bool((self.sample % 1 == 0).all())
        self.scale = self._guess_scale() if scale == "auto" else scale
        self.base = {"log1p": stated_base or np.e, "log2": 2}.get(self.scale)

    def cell_depths(self, used: np.ndarray) -> np.ndarray:
        """Return how deeply each cell was sequenced, against the median of those used."""
        if self.scale == "as_is":
            return np.ones(len(used))
        depth = reduce_cells(self.matrix, lowest=not self.whole)
        if not self.whole:  # Normalising has scaled a single count by one over the depth.
            depth = 1 / self._linear(depth)
        median = np.median(depth[used])
        if not 0 < median < np.inf:
            return np.ones(len(used))
        return np.clip(depth / median, 1 / _MAX_DEPTH_FOLD, _MAX_DEPTH_FOLD)

    def pool(
        self, groups: np.ndarray, weight: np.ndarray, n_pools: int, totals: np.ndarray | None
    ) -> tuple[np.ndarray, str]:
        """Return pools x genes on a log scale, and the name of the normalisation."""
        sums = sum_cells(self.matrix, groups, weight, n_pools, self.base)
        if not np.isfinite(sums).all() or (self.scale != "as_is" and sums.min() < 0):
            raise ValueError(
                f"Read as {self.scale!r}, the matrix holds missing, infinite or negative values. "
                "Use a layer of counts, or say what it holds with scale."
            )
        size = np.bincount(groups, weight)[:n_pools]
        if self.scale == "as_is":
            return sums / size[:, None], "none"
        pooled_totals = None if totals is None else np.bincount(groups, weight * totals)[:n_pools]
        depth, normalisation = self._pool_depths(sums, size, pooled_totals)
        depth = depth * size.sum() / depth.sum()
        # The low values stored for a cell are one count, whatever it has been scaled to.
        low = np.quantile(self.sample, 0.1, method="lower") if len(self.sample) else 1
        pseudocount = _PSEUDOCOUNT * self._linear(low) / depth.min()
        return np.log2(sums / depth[:, None] + pseudocount), normalisation

    def _guess_scale(self) -> Scale:
        if (self.sample < 0).any():
            return "as_is"
        return "counts" if self.whole or self.sample.max() > _MAX_LOG else "log1p"

    def _linear(self, values: Any) -> Any:
        return np.expm1(values * np.log(self.base)) if self.base else values

    def _pool_depths(
        self, sums: np.ndarray, size: np.ndarray, totals: np.ndarray | None
    ) -> tuple[np.ndarray, str]:
        """Return each pool's depth, up to a common factor, and how it was found."""
        everywhere = (sums > 0).all(axis=0)
        if everywhere.sum() >= _GENES_TO_NORMALISE:
            # Ratios to a gene's total, unlike its geometric mean, are not biased by small counts.
            gene_totals = sums.sum(axis=0)
            strong = everywhere & (gene_totals >= np.median(gene_totals[everywhere]))
            return np.median(sums[:, strong] / gene_totals[strong], axis=1), "median of ratios"
        if self.scale != "counts" or not self.whole:
            return size, "as given"
        if totals is not None and (totals > 0).all():
            return totals, "totals in obs"
        if sums.shape[1] >= _GENES_TO_NORMALISE and sums.sum(axis=1).all():
            return sums.sum(axis=1), "total counts"
        raise ValueError(
            f"The depth of each bin cannot be told from the counts of {sums.shape[1]} genes. Bin "
            "all genes and choose afterwards, put each cell's total in obs['total_counts'], or "
            "pass log-normalised values."
        )
