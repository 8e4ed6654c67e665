"""From cells ordered by pseudotime to a time course."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from ._cell_expression import CellExpression, Scale

_DEFAULT_BINS = 20
_MIN_BINS = 3


def bin_pseudotime(
    cells: AnnData,
    key: str,
    *,
    bins: int | Sequence[float] | None = None,
    layer: str | None = None,
    mask_obs: str | np.ndarray | None = None,
    weights: str | np.ndarray | None = None,
    donor_key: str | None = None,
    min_cells: int = 10,
    scale: Scale = "auto",
) -> AnnData:
    """Pool cells along pseudotime into genes x bins, ready for ``tl.crf_cluster``.

    Expression is summed on the linear scale, corrected for depth, and then logged. A mean of logs
    would be lower wherever cells are shallow. The matrix is neither copied nor made dense.

    Parameters
    ----------
    cells
        Cells x genes: dense, sparse, backed, zarr or dask. It is not changed.
    key
        The column of ``cells.obs`` with the pseudotime. Cells with NaN or infinity are dropped.
    bins
        The number of bins, which hold equally many counts, or the bins' edges. By default 20, or
        fewer if there are few cells.
    layer
        The layer to use in place of ``X``.
    mask_obs
        The cells of one lineage: booleans, or a column of ``cells.obs`` that holds them.
    weights
        Each cell's weight, such as its fate probability, or a column that holds it.
    donor_key
        A column of donors or samples. Each is pooled apart, as a replicate.
    min_cells
        A bin with fewer cells, from one donor, is dropped. The heaviest cell counts as one.
    scale
        What the matrix holds: ``"counts"``; normalised ``"log1p"`` or ``"log2"`` values; or
        others, to be averaged ``"as_is"``. ``"auto"`` tells from the values.
        The base in ``uns["log1p"]`` is respected.

    Returns
    -------
    Genes x bins on a log2 scale, with the genes' annotation in ``obs``.

    ``var``
        ``time``, the mean pseudotime of the bin; ``n_cells``; ``replicate``, if there are donors.
    ``uns["bin_pseudotime"]``
        The ``key``, ``edges``, ``scale`` and ``normalisation`` used, and the number of cells
        ``dropped`` for each reason.
    ``uns["crf_scale"]``
        ``"log"``, so that the values are not normalised again.
    """
    expression = CellExpression(
        _matrix(cells, layer), scale, cells.uns.get("log1p", {}).get("base")
    )
    time = _numbers(cells, key, "key")
    weight, dropped = _cell_weights(cells, time, mask_obs, weights)
    donors = _donors(cells, donor_key)
    _drop(weight, donors.codes < 0, "no_donor", dropped)
    if not weight.any():
        raise ValueError(f"No cell is left; dropped: {dropped}. Check key, mask_obs and weights.")
    weight /= weight.max()
    cells_a_bin = 2 * min_cells * len(set(donors.codes[weight > 0]))
    edges = _edges(time, weight, expression, bins, cells_a_bin)
    _drop(weight, (time < edges[0]) | (time > edges[-1]), "outside_bins", dropped)
    groups, var = _pools(time, weight, edges, donors, min_cells, dropped)
    values, normalisation = expression.pool(groups, weight, len(var), _totals(cells))
    record = {"key": key, "edges": edges, "dropped": dropped}
    record |= {"scale": expression.scale, "normalisation": normalisation}
    return AnnData(
        np.ascontiguousarray(values.T),
        obs=_in_memory(cells.var).copy(),
        var=var.drop(columns=[] if donor_key else ["replicate"]),
        uns={"bin_pseudotime": record, "crf_scale": "log"},
    )


def _matrix(cells: AnnData, layer: str | None) -> Any:
    matrix = cells.X if layer is None else cells.layers.get(layer)
    if matrix is None or 0 in matrix.shape:
        layers = [name for name in cells.layers if name]
        raise ValueError(f"cells has no values in {layer or 'X'!r}. Its layers are {layers}.")
    return matrix


def _in_memory(frame: Any) -> pd.DataFrame:
    return frame if isinstance(frame, pd.DataFrame) else frame.to_memory()


def _column(cells: AnnData, given: str | np.ndarray, option: str) -> pd.Series:
    if isinstance(given, str):
        if given not in cells.obs.columns:
            hint = " It is in var: pass cells.T." if given in cells.var.columns else ""
            raise ValueError(
                f"{option} names {given!r}, which is not among the columns of cells.obs: "
                f"{list(cells.obs.columns)}.{hint}"
            )
        return _in_memory(cells.obs[[given]])[given]
    if np.shape(given) not in ((cells.n_obs,), (cells.n_obs, 1)):
        raise ValueError(
            f"{option} needs one value for each of {cells.n_obs} cells, not {np.shape(given)}."
        )
    if isinstance(given, pd.Series):
        by_name = given.index.is_unique and given.index.isin(cells.obs_names).all()
        return given.loc[cells.obs_names] if by_name else given
    return pd.Series(np.asarray(given).ravel())


def _numbers(cells: AnnData, given: str | np.ndarray, option: str) -> np.ndarray:
    column = _column(cells, given, option)
    try:
        return column.astype(float).to_numpy(copy=True)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{option} must hold numbers ({error}).") from error


def _drop(weight: np.ndarray, lost: np.ndarray, reason: str, dropped: dict[str, int]) -> None:
    dropped[reason] = int(np.count_nonzero(weight[lost]))
    weight[lost] = 0


def _cell_weights(
    cells: AnnData,
    time: np.ndarray,
    mask: str | np.ndarray | None,
    weights: str | np.ndarray | None,
) -> tuple[np.ndarray, dict[str, int]]:
    weight = np.ones(cells.n_obs) if weights is None else _numbers(cells, weights, "weights")
    if (weight < 0).any() or np.isinf(weight).any():
        raise ValueError("weights must be finite and 0 or more, as probabilities are.")
    outside = ~(weight > 0)
    if mask is not None:
        chosen = _column(cells, mask, "mask_obs")
        if pd.api.types.infer_dtype(chosen.astype(object)) != "boolean":
            raise ValueError("mask_obs must hold True or False, as cells.obs['fate'] == 'A' does.")
        outside |= ~chosen.astype("boolean").fillna(False).to_numpy(dtype=bool)
    weight[outside] = 0
    dropped = {"outside_lineage": int(outside.sum())}
    _drop(weight, ~np.isfinite(time), "no_pseudotime", dropped)
    return weight, dropped


def _totals(cells: AnnData) -> np.ndarray | None:
    """Return each cell's total over all genes, as scanpy or Seurat recorded it."""
    for column in ("total_counts", "n_counts", "nCount_RNA"):
        if column in cells.obs.columns:
            return np.nan_to_num(_numbers(cells, column, column))
    return None


def _donors(cells: AnnData, key: str | None) -> pd.Categorical[Any]:
    if key is None:
        return pd.Categorical([""]).repeat(cells.n_obs)
    return pd.Categorical(_column(cells, key, "donor_key")).rename_categories(str)


def _edges(
    time: np.ndarray,
    weight: np.ndarray,
    expression: CellExpression,
    bins: int | Sequence[float] | None,
    cells_a_bin: int,
) -> np.ndarray:
    if not isinstance(bins, int | np.integer | None):
        edges = np.asarray(bins, dtype=float)
        if edges.ndim != 1 or len(edges) <= _MIN_BINS or not (np.diff(edges) > 0).all():
            raise ValueError(
                f"bins must be a whole number, or {_MIN_BINS + 1} or more rising edges."
            )
        return edges
    order = np.flatnonzero(weight)[np.argsort(time[weight > 0])]
    # Bins of equal depth are equally noisy. The noise of a shallow one would form clusters.
    depth = expression.cell_depths(weight > 0)[order]
    mass = np.cumsum(weight[order] * depth)
    if bins is None:
        mass_a_bin = max(cells_a_bin, 1) * np.quantile(depth, 0.75)
        bins = int(np.clip(mass[-1] // mass_a_bin, _MIN_BINS, _DEFAULT_BINS))
    if not _MIN_BINS <= bins <= len(order):
        raise ValueError(
            f"bins must be from {_MIN_BINS} to the {len(order)} cells left, not {bins}."
        )
    firsts = np.searchsorted(mass, mass[-1] * np.arange(bins) / bins, side="right")
    # Cells of equal pseudotime stay together, even if that leaves fewer bins.
    return np.append(np.unique(time[order[firsts]]), time[order[-1]])


def _pools(
    time: np.ndarray,
    weight: np.ndarray,
    edges: np.ndarray,
    donors: pd.Categorical,
    min_cells: int,
    dropped: dict[str, int],
) -> tuple[np.ndarray, pd.DataFrame]:
    """Give each cell its pool, one a bin and donor, and describe those large enough."""
    n_donors = len(donors.categories)
    bin_of = np.searchsorted(edges[1:-1], time, side="right")
    pool = bin_of * n_donors + donors.codes.clip(0)
    _drop(weight, np.bincount(pool, weight)[pool] < min_cells, "small_bin", dropped)
    used = weight > 0
    pools, n_cells = np.unique(pool[used], return_counts=True)
    bins, donor = np.divmod(pools, n_donors)
    if len(set(bins)) < _MIN_BINS:
        raise ValueError(
            f"Only {len(set(bins))} bins have {min_cells} cells or more, and {_MIN_BINS} are "
            f"needed; cells dropped: {dropped}. Use fewer bins, a lower min_cells or no donor_key."
        )
    # Donors share their bin's time, which is what makes them replicates.
    mass = np.bincount(bin_of[used], weight[used])[bins]
    centre = np.bincount(bin_of[used], weight[used] * time[used])[bins] / mass
    replicate = pd.Categorical.from_codes(donor, donors.categories).remove_unused_categories()
    names = [f"bin{b}_{r}" if r else f"bin{b}" for b, r in zip(bins, replicate, strict=True)]
    var = pd.DataFrame({"time": centre, "n_cells": n_cells, "replicate": replicate}, index=names)
    return np.searchsorted(pools, pool), var
