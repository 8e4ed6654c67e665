"""Sum the rows of a cells x genes matrix by group, a block at a time, wherever it is stored."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

#: Values handled at once: few enough that the temporaries stay in the processor's cache.
_CACHE_BLOCK = 1 << 16
#: Values in a dense block, or in one read from disk.
_READ_BLOCK = 1 << 22


def sum_cells(
    matrix: Any, groups: np.ndarray, weights: np.ndarray, n_groups: int, log_base: float | None
) -> np.ndarray:
    """Return groups x genes sums, leaving out cells of weight 0.

    With ``log_base``, values are ``log(1 + x)`` and ``x`` is summed.
    """
    if hasattr(matrix, "dask"):
        return _sum_dask(matrix, groups, weights, n_groups, log_base)
    # One more row takes the cells left out, so that a NaN among them does no harm.
    sums = np.zeros((n_groups + 1, matrix.shape[1]))
    groups = np.where(weights > 0, groups, n_groups)
    with np.errstate(over="ignore", invalid="ignore"):
        for rows, columns, block in _blocks(matrix):
            add = _add_sparse if sparse.issparse(block) else _add_dense
            sums[:, columns] += add(block, groups[rows], weights[rows], n_groups + 1, log_base)
    return sums[:-1]


def reduce_cells(matrix: Any, *, lowest: bool) -> np.ndarray:
    """Return each cell's total, or its lowest positive value (infinity if it has none)."""
    combine, start = (np.minimum, np.inf) if lowest else (np.add, 0.0)
    if hasattr(matrix, "dask"):
        chunks = (matrix.chunks[0], (1,) * matrix.numblocks[1])
        parts = matrix.map_blocks(_reduce_block, lowest, chunks=chunks, meta=np.empty((0, 0)))
        return combine.reduce(parts.compute(), axis=1)
    result = np.full(matrix.shape[0], start)
    for rows, _, block in _blocks(matrix):
        part = result[rows]
        if not sparse.issparse(block):
            part[:] = combine.reduce(block, axis=1, dtype=float, where=block > 0, initial=start)
            continue
        for lines, stored in _spans(block):
            values = block.data[stored].astype(np.float32)
            values[~(values > 0)] = start
            if block.format == "csc":
                combine.at(part, block.indices[stored], values.astype(float))
                continue
            filled = lines.start + np.flatnonzero(
                np.diff(block.indptr[lines.start : lines.stop + 1])
            )
            part[filled] = combine.reduceat(values, block.indptr[filled] - stored.start)
    return result


def _reduce_block(block: Any, lowest: bool) -> np.ndarray:
    return reduce_cells(block, lowest=lowest)[:, None]


def some_values(matrix: Any) -> np.ndarray:
    """Return non-zero values from across the matrix, or from its start if that is on disk."""
    if hasattr(matrix, "dask"):
        return matrix.blocks[0, 0].map_blocks(_some_values_2d, meta=np.empty((0, 0))).compute()[0]
    block: Any = next(_blocks(matrix))[2] if not isinstance(matrix, np.ndarray) else matrix
    if sparse.issparse(block):
        values = block.data[:: max(1, block.nnz // _CACHE_BLOCK)]
    else:
        values = np.asarray(block[:: max(1, block.size // _READ_BLOCK)]).ravel()
    return values[np.isfinite(values) & (values != 0)]


def _some_values_2d(block: Any) -> np.ndarray:
    return some_values(block)[None]


def _blocks(matrix: Any) -> Iterator[tuple[slice, slice, Any]]:
    whole = slice(None)
    if sparse.issparse(matrix):
        yield whole, whole, matrix if matrix.format in ("csr", "csc") else matrix.tocsr()
        return
    layout = getattr(matrix, "format", "dense")
    axis = int(layout == "csc")
    step = max(1, _READ_BLOCK // matrix.shape[1 - axis]) * (1 if layout == "dense" else 8)
    if chunks := getattr(matrix, "chunks", None):  # Read each stored chunk once.
        step = -(-step // chunks[0]) * chunks[0]
    for start in range(0, matrix.shape[axis], step):
        part = slice(start, start + step)
        yield (whole, part, matrix[:, part]) if axis else (part, whole, matrix[part])


def _spans(block: Any) -> Iterator[tuple[slice, slice]]:
    """Yield runs of rows (or of columns, in CSC), and where their values are stored."""
    n_lines = len(block.indptr) - 1
    step = max(1, _CACHE_BLOCK * n_lines // max(1, block.nnz))
    for start in range(0, n_lines, step):
        stop = min(start + step, n_lines)
        yield slice(start, stop), slice(block.indptr[start], block.indptr[stop])


def _linear(values: np.ndarray, log_base: float | None) -> np.ndarray:
    if log_base is None:
        return values
    # exp is vectorised on more processors than expm1, and as good for values this far from 0.
    return np.exp(values * np.float32(np.log(log_base))) - 1


def _add_dense(
    block: np.ndarray, groups: np.ndarray, weights: np.ndarray, n: int, log_base: float | None
) -> np.ndarray:
    members = sparse.csr_array((weights, (groups, np.arange(len(groups)))), shape=(n, len(groups)))
    return members @ _linear(np.asarray(block), log_base)


def _add_sparse(
    block: Any, groups: np.ndarray, weights: np.ndarray, n: int, log_base: float | None
) -> np.ndarray:
    """Scatter the stored values. A sparse product would first copy them all to float64."""
    n_genes = block.shape[1]
    sums = np.zeros(n * n_genes)
    by_cell = block.format == "csr"
    offsets = groups.astype(np.intp) * n_genes
    weighted = not np.isin(weights, (0, 1)).all()
    lengths = np.diff(block.indptr)
    for lines, stored in _spans(block):
        indices = block.indices[stored]
        values = _linear(block.data[stored], log_base).astype(float)
        if by_cell:
            places = np.repeat(offsets[lines], lengths[lines])
            places += indices
        else:
            places = np.repeat(np.arange(lines.start, lines.stop), lengths[lines])
            places += offsets.take(indices)
        if weighted:
            values *= np.repeat(weights[lines], lengths[lines]) if by_cell else weights[indices]
        np.add.at(sums, places, values)
    return sums.reshape(n, n_genes)


def _sum_dask(
    matrix: Any, groups: np.ndarray, weights: np.ndarray, n_groups: int, log_base: float | None
) -> np.ndarray:
    import dask.array as da

    partial_sums = da.blockwise(
        _sum_block,
        "ikj",
        *(matrix, "ij"),
        *(da.from_array(groups, chunks=(matrix.chunks[0],)), "i"),
        *(da.from_array(weights, chunks=(matrix.chunks[0],)), "i"),
        new_axes={"k": n_groups},
        adjust_chunks={"i": 1},
        meta=np.empty((0, 0, 0)),
        n_groups=n_groups,
        log_base=log_base,
    )
    return partial_sums.sum(axis=0).compute()


def _sum_block(
    block: Any, groups: np.ndarray, weights: np.ndarray, n_groups: int, log_base: float | None
) -> np.ndarray:
    return sum_cells(block, groups, weights, n_groups, log_base)[None]
