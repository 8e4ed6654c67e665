"""From cells ordered by pseudotime to a time course."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from anndata import AnnData

from ._sum_cells import some_values, sum_cells

Scale = Literal["auto", "counts", "log1p", "log2", "as_is"]

_DEFAULT_BINS = 20
_MIN_BINS = 3
#: No log of a count comes near this.
_MAX_LOG = 25
#: With fewer genes than this, their median may well be a gene that changes.
_GENES_TO_NORMALISE = 500
#: In counts of the shallowest bin. At 5, depth biases a log by at most a ninth of its noise.
_PSEUDOCOUNT = 5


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
        The number of bins, which hold equally many cells, or the bins' edges. By default 20, or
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
    if scale not in get_args(Scale):
        raise ValueError(f"scale must be one of {get_args(Scale)}, not {scale!r}.")
    matrix = _matrix(cells, layer)
    time = _numbers(cells, key, "key")
    weight, dropped = _cell_weights(cells, time, mask_obs, weights)
    donors = _donors(cells, donor_key)
    _drop(weight, donors.codes < 0, "no_donor", dropped)
    if not weight.any():
        raise ValueError(f"No cell is left; dropped: {dropped}. Check key, mask_obs and weights.")
    weight /= weight.max()
    edges = _edges(time, weight, bins, 2 * min_cells * len(set(donors.codes[weight > 0])))
    _drop(weight, (time < edges[0]) | (time > edges[-1]), "outside_bins", dropped)
    groups, var = _pools(time, weight, edges, donors, min_cells, dropped)
    values, used = _expression(cells, matrix, groups, weight, len(var), scale)
    record = {"key": key, "edges": edges, **used, "dropped": dropped}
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


def _donors(cells: AnnData, key: str | None) -> pd.Categorical:
    if key is None:
        return pd.Categorical([""]).repeat(cells.n_obs)
    return pd.Categorical(_column(cells, key, "donor_key")).rename_categories(str)


def _edges(
    time: np.ndarray, weight: np.ndarray, bins: int | Sequence[float] | None, cells_a_bin: int
) -> np.ndarray:
    if bins is None:
        bins = int(np.clip(weight.sum() // max(cells_a_bin, 1), _MIN_BINS, _DEFAULT_BINS))
    if not isinstance(bins, int | np.integer):
        edges = np.asarray(bins, dtype=float)
        if edges.ndim != 1 or len(edges) <= _MIN_BINS or not (np.diff(edges) > 0).all():
            raise ValueError(
                f"bins must be a whole number, or {_MIN_BINS + 1} or more rising edges."
            )
        return edges
    order = np.flatnonzero(weight)[np.argsort(time[weight > 0])]
    if not _MIN_BINS <= bins <= len(order):
        raise ValueError(
            f"bins must be from {_MIN_BINS} to the {len(order)} cells left, not {bins}."
        )
    mass = np.cumsum(weight[order])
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


def _expression(
    cells: AnnData, matrix: Any, groups: np.ndarray, weight: np.ndarray, n_pools: int, scale: Scale
) -> tuple[np.ndarray, dict[str, str]]:
    """Return pools x genes on a log scale, and what was done."""
    sample = some_values(matrix)
    scale = _guess_scale(sample) if scale == "auto" else scale
    stated_base = cells.uns.get("log1p", {}).get("base") or np.e
    base = {"log1p": stated_base, "log2": 2}.get(scale)
    sums = sum_cells(matrix, groups, weight, n_pools, base)
    if not np.isfinite(sums).all() or (scale != "as_is" and sums.min() < 0):
        raise ValueError(
            f"Read as {scale!r}, the matrix holds missing, infinite or negative values. Use a "
            "layer of counts, or say what it holds with scale."
        )
    size = np.bincount(groups, weight, n_pools + 1)[:n_pools]
    if scale == "as_is":
        return sums / size[:, None], {"scale": scale, "normalisation": "none"}
    depth, normalisation = _depths(cells, sums, size, groups, weight, scale)
    depth = depth * size.sum() / depth.sum()
    # The low values stored for a cell are one count, whatever it has been scaled to.
    low = np.quantile(sample, 0.1, method="lower") if len(sample) else 1
    one_count = base**low - 1 if base else low
    values = np.log2(sums / depth[:, None] + _PSEUDOCOUNT * one_count / depth.min())
    return values, {"scale": scale, "normalisation": normalisation}


def _guess_scale(sample: np.ndarray) -> Scale:
    if (sample < 0).any():
        return "as_is"
    return "counts" if (sample % 1 == 0).all() or sample.max() > _MAX_LOG else "log1p"


def _depths(
    cells: AnnData,
    sums: np.ndarray,
    size: np.ndarray,
    groups: np.ndarray,
    weight: np.ndarray,
    scale: Scale,
) -> tuple[np.ndarray, str]:
    """Return each pool's depth, up to a common factor, and how it was found."""
    everywhere = (sums > 0).all(axis=0)
    if everywhere.sum() >= _GENES_TO_NORMALISE:
        # Ratios to a gene's total, unlike its geometric mean, are not biased by small counts.
        totals = sums.sum(axis=0)
        strong = everywhere & (totals >= np.median(totals[everywhere]))
        return np.median(sums[:, strong] / totals[strong], axis=1), "median of ratios"
    if scale != "counts":
        return size, "as given"
    for column in ("total_counts", "n_counts", "nCount_RNA"):
        if column in cells.obs.columns:
            totals = np.where(weight > 0, _numbers(cells, column, column) * weight, 0)
            depth = np.bincount(groups, totals)[: len(sums)]
            if (depth > 0).all():
                return depth, f"obs[{column!r}]"
    if cells.n_vars >= _GENES_TO_NORMALISE and sums.sum(axis=1).all():
        return sums.sum(axis=1), "total counts"
    raise ValueError(
        f"The depth of each bin cannot be told from the counts of {cells.n_vars} genes. Bin all "
        "genes and choose afterwards, put each cell's total in obs['total_counts'], or pass "
        "log-normalised values."
    )
