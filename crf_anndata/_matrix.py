"""The values of an AnnData as rows for the core, wherever they are held."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from ._core.pipeline import Rows, dense, rows_within

if TYPE_CHECKING:
    from anndata import AnnData


def is_dask(matrix: object) -> bool:
    return hasattr(matrix, "__dask_graph__")


def values_of(adata: AnnData, layer: str | None) -> Any:
    if layer is not None and layer not in adata.layers:
        known = [name for name in adata.layers if name is not None]
        raise ValueError(f"layer={layer!r} is not in adata.layers, which has {known}.")
    matrix = adata.X if layer is None else adata.layers[layer]
    if matrix is None:
        raise ValueError("adata.X is empty. Put the values there, or name a layer with layer=...")
    if np.dtype(matrix.dtype).kind not in "biuf":
        return _as_numbers(adata, np.asarray(matrix))
    return matrix


def _as_numbers(adata: AnnData, cells: np.ndarray) -> np.ndarray:
    numbers = pd.DataFrame(cells).apply(pd.to_numeric, errors="coerce")
    unreadable = np.argwhere(numbers.isna().to_numpy() & ~pd.isna(cells))
    if unreadable.size or cells.dtype.kind == "c":
        gene, sample = unreadable[0] if unreadable.size else (0, 0)
        raise ValueError(
            f"The values must be numbers, but gene {adata.obs_names[gene]!r} has "
            f"{cells[gene, sample]!r} in sample {adata.var_names[sample]!r}. Move text columns to "
            "obs, and mark gaps with NaN."
        )
    return numbers.to_numpy(np.float64, na_value=np.nan)


def rows_of(adata: AnnData, layer: str | None) -> Rows:
    matrix = values_of(adata, layer)
    if is_dask(matrix):
        return DaskRows(matrix)
    return Rows(matrix.tocsr() if sparse.issparse(matrix) else matrix)


class DaskRows(Rows):
    """Blocks are read and labelled where the scheduler puts them; only results come back."""

    _BLOCKS_AT_A_TIME = 16

    def __init__(self, matrix: Any) -> None:
        super().__init__(matrix.rechunk({1: -1}))
        edges = np.cumsum([0, *self.matrix.chunks[0]]).tolist()
        self.blocks = list(map(slice, edges[:-1], edges[1:]))
        self._chunks = self.matrix.to_delayed().ravel()

    def take(self, rows: np.ndarray) -> np.ndarray:
        import dask

        parts = [rows_within(rows, block) for block in self.blocks]
        wanted = zip(self._chunks, parts, strict=True)
        return np.vstack(
            dask.compute(*[dask.delayed(_take)(chunk, part) for chunk, part in wanted if part.size])
        )

    def for_each_block(
        self,
        compute: Callable[[np.ndarray], Any],
        keep: Callable[[slice, Any], None],
        n_threads: int,
    ) -> None:
        import dask

        tasks = [dask.delayed(_in_blocks)(compute, chunk) for chunk in self._chunks]
        for first in range(0, len(tasks), self._BLOCKS_AT_A_TIME):
            batch = slice(first, first + self._BLOCKS_AT_A_TIME)
            for chunk, results in zip(self.blocks[batch], dask.compute(*tasks[batch]), strict=True):
                for block, result in results:
                    keep(slice(chunk.start + block.start, chunk.start + block.stop), result)


def _take(chunk: Any, rows: np.ndarray) -> np.ndarray:
    return dense(chunk[rows])


def _in_blocks(compute: Callable[[np.ndarray], Any], chunk: Any) -> list[tuple[slice, Any]]:
    """A chunk may be far larger than a block, and its working copies would be too."""
    return [(block, compute(dense(chunk[block]))) for block in Rows(chunk).blocks]
