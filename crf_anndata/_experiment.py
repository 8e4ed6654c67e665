"""An AnnData, checked and made ready for the core."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ._core import counts, features
from ._core.counts import Scaling, Transform
from ._core.features import Profiles
from ._core.pipeline import Reader, Rows, choose_pilot
from ._core.settings import check_size, one_of
from ._design import ConditionKey, Design, read_design
from ._matrix import rows_of

if TYPE_CHECKING:
    from anndata import AnnData
    from numpy.typing import ArrayLike

SCALE_KEY = "crf_scale"  # "log" once X is known to be on a log scale


@dataclass(frozen=True)
class Experiment:
    rows: Rows
    design: Design
    reader: Reader
    mask: np.ndarray | None
    pilot: np.ndarray  # the rows to fit on
    pilot_values: np.ndarray

    def profiles(self, rows: np.ndarray | None = None) -> Profiles:
        """Of the given ascending rows, or of all."""
        return self.reader(self.rows.take(np.arange(self.rows.n_genes) if rows is None else rows))

    def levels(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Z-scored replicate means, genes x points; NaN for a constant or too gappy gene."""
        profiles = self.profiles(rows)
        return np.where(profiles.varies[:, None], features.levels(profiles), np.float32(np.nan))

    def transformations(self) -> list[str]:
        """In words, each step from the values to the profiles."""
        steps, scaling, course = [], self.reader.scaling, self.design.course
        if scaling is not None:
            if scaling.depth != counts.NO_FACTORS:
                steps.append(f"divided by {scaling.depth}")
            steps.append(f"log2(x + {scaling.pseudocount:.3g})")
        if course.replicates.max() > 1:
            steps.append("replicates averaged")
        if not np.isfinite(self.pilot_values).all():
            steps.append("gaps interpolated in time")
        if self.design.condition_key:
            steps.append(f"conditions joined ({', '.join(self.design.condition_names)})")
        return steps


def prepare(
    adata: AnnData,
    *,
    time_key: str = "time",
    condition_key: ConditionKey = None,
    layer: str | None = None,
    mask_obs: ArrayLike | str | None = None,
    transform: Transform | Scaling = "auto",
    seed: int = 0,
    time_unit: str | None = None,
    condition_order: Sequence[str] = (),
) -> Experiment:
    require_anndata(adata)
    design = read_design(adata, time_key, condition_key, time_unit, condition_order)
    check_size(adata.n_obs, adata.n_vars, design.course.n_points)
    rows, mask = rows_of(adata, layer), _mask(adata, mask_obs)
    if rows.n_genes == 0:
        raise ValueError("adata has no genes. Check the filter that made it.")
    pilot = choose_pilot(rows, mask, seed)
    values = rows.take(pilot)
    scaling = None
    if isinstance(transform, Scaling):
        scaling = transform
    elif transform != "none":
        one_of("transform", transform, counts.TRANSFORMS)
        # Depth shows in all genes, also those that the mask leaves out.
        sample = values if mask is None else rows.take(choose_pilot(rows, None, seed))
        if transform != "auto" or _needs_log(sample, is_logged(adata, layer)):
            scaling = fit_scaling(adata, sample, design, transform)
    return Experiment(rows, design, Reader(design.course, scaling), mask, pilot, values)


def _needs_log(values: np.ndarray, marked_as_logged: bool) -> bool:
    """The mark outlives `adata.X = adata.layers["counts"]`, so large values overrule it."""
    return counts.looks_linear(values) and (not marked_as_logged or counts.beyond_log(values))


def is_logged(adata: AnnData, layer: str | None) -> bool:
    """Whether X is marked as logged, by us or by scanpy."""
    return layer is None and ("log1p" in adata.uns or adata.uns.get(SCALE_KEY) == "log")


def require_anndata(adata: object) -> None:
    if not hasattr(adata, "obs"):
        raise TypeError(
            f"Expected an AnnData, not {type(adata).__name__}. Use crf_anndata.read_table for a "
            "file, from_dataframe for a data frame, or CRFClustering for an array."
        )


def fit_scaling(
    adata: AnnData, values: np.ndarray, design: Design | None, transform: Transform
) -> Scaling:
    if transform != "auto" and np.mean(values < 0) > 0.1:
        raise ValueError(
            "Many values are negative, so they are not counts and cannot be logged. "
            "If they are already on a log scale, cluster them with transform='none'."
        )
    empty = counts.empty_samples(values)
    if empty.size:
        raise ValueError(
            f"Sample {adata.var_names[empty[0]]!r} is zero for every gene. Drop it; or, if the "
            "values are already on a log scale, pass transform='none'."
        )
    scaling = counts.fit_scaling(values, design.course if design else None, transform)
    if transform == "auto" and counts.is_short_list(values):
        _warn_of_short_list(scaling)
    return scaling


def _warn_of_short_list(scaling: Scaling) -> None:
    if scaling.depth == counts.KEEPING_TREND:
        done = "They move together over time, and that was kept as a response"
    elif np.ptp(np.log(scaling.size_factors)) > np.log(1.3):
        done = "What they share between samples looks like depth, and was removed"
    else:
        return
    warnings.warn(
        f"With fewer than {counts.SHORT_LIST} genes, sequencing depth cannot safely be told from a "
        f"response that they share. {done}. Choose with transform='normalize' (remove it) or "
        "transform='log' (keep it); better, give all genes and pick these with mask_obs.",
        stacklevel=5,
    )


def _mask(adata: AnnData, mask_obs: Any) -> np.ndarray | None:
    if mask_obs is None:
        return None
    if isinstance(mask_obs, str):
        if mask_obs not in adata.obs:
            raise ValueError(
                f"mask_obs={mask_obs!r} is not a column of obs: {list(adata.obs.columns)}."
            )
        mask_obs = adata.obs[mask_obs]
    if isinstance(mask_obs, pd.Series) and not mask_obs.index.equals(adata.obs_names):
        by_name = mask_obs.index.is_unique and adata.obs_names.isin(mask_obs.index).all()
        mask_obs = mask_obs.reindex(adata.obs_names) if by_name else mask_obs
    mask = np.asarray(mask_obs)
    if pd.isna(mask).any():
        raise ValueError(
            "mask_obs has missing values. Set each to True or False, as with fillna(False)."
        )
    if mask.shape != (adata.n_obs,) or pd.api.types.infer_dtype(mask) != "boolean":
        raise ValueError(
            f"mask_obs must be True or False for each of the {adata.n_obs} genes, or name such a "
            "column of obs. For a list of names, use adata.obs_names.isin(names)."
        )
    if not mask.any():
        raise ValueError("mask_obs is False for every gene. True marks the genes to cluster.")
    return mask.astype(bool)
