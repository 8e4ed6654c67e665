"""The design of an experiment, read from `var`: times, conditions and replicates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from ._core.course import Course
from ._io import words
from ._io.times import parse_times

if TYPE_CHECKING:
    from anndata import AnnData

ConditionKey = str | Literal[False] | None

_SHARED = "shared"
_SERIES = words.REPLICATE | words.INDIVIDUAL | {"batch"}
_BOOKKEEPING = words.SAMPLE | {"cells", "counts", "replaceable"}  # of binning, and of DESeq2


@dataclass(frozen=True)
class Design:
    course: Course
    condition_key: str  # empty without conditions
    condition_names: np.ndarray
    time_unit: str

    def points(self) -> pd.DataFrame:
        """One row a point of the joined course. The condition is empty where there is none."""
        condition = self.condition_names[self.course.conditions]
        return pd.DataFrame(
            {"condition": pd.Series(condition, dtype=object), "time": self.course.times}
        )


def read_design(
    adata: AnnData,
    time_key: str,
    condition_key: ConditionKey,
    unit: str | None = None,
    order: Sequence[str] = (),
) -> Design:
    """`unit` and the `order` of conditions make the design comparable with an earlier one."""
    var = adata.var
    if time_key not in var:
        raise ValueError(_no_time_message(adata, time_key))
    times, found_unit = parse_times(var[time_key], unit)
    if condition_key is None:
        condition_key = _default_condition(var, time_key, times)
    codes, names = None, np.array([""], dtype=object)
    if condition_key:
        codes, names = _conditions(var, condition_key, times, order)
    course = Course.from_samples(times, codes, _series(var, condition_key))
    unit = found_unit or str(adata.uns.get("time_unit", ""))
    return Design(course, condition_key or "", names, unit)


def _no_time_message(adata: AnnData, time_key: str) -> str:
    if time_key in adata.obs:
        return (
            f"{time_key!r} is in obs, but genes must be obs and samples var. Transpose: "
            "`adata = adata.T`. For single cells, use "
            f"`crf_anndata.pp.bin_pseudotime(adata, {time_key!r})`."
        )
    return (
        f"var has no column {time_key!r} (it has {list(adata.var.columns)}). Name the column of "
        "times with time_key=..., or add one: `adata.var['time'] = [0, 1, 2, ...]`."
    )


def _is_bookkeeping(name: str) -> bool:
    return words.is_technical(name) or "".join(words.words(name)[-1:]) in _BOOKKEEPING


def _default_condition(var: pd.DataFrame, time_key: str, times: np.ndarray) -> str | None:
    """A column named condition; failing that, refuse to average over what may be one."""
    splitting = [name for name in var if name != time_key and _splits_replicates(var[name], times)]
    for name in var:
        if str(name).strip().lower() == "condition" and (
            name in splitting or _holds_courses(var[name], times)
        ):
            return str(name)
    suspects = [name for name in splitting if not _is_bookkeeping(str(name))]
    if suspects:
        levels = ", ".join(map(str, var[suspects[0]].dropna().unique()[:4]))
        raise ValueError(
            f"Samples at the same time differ in var[{suspects[0]!r}] ({levels}). If these are "
            f"conditions, pass condition_key={suspects[0]!r}; if they are replicates, pass "
            "condition_key=False."
        )
    return None


def _splits_replicates(column: pd.Series, times: np.ndarray) -> bool:
    """Whether a column forms groups of samples, and puts samples of one time in different ones."""
    codes, levels = pd.factorize(column.astype(str))
    if not 1 < levels.size <= (codes.size + 1) // 2:
        return False
    return len(set(zip(codes, times, strict=True))) > np.unique(times).size


def _holds_courses(column: pd.Series, times: np.ndarray) -> bool:
    """Whether at least two levels were each followed over time, at whatever times."""
    return bool((pd.Series(times).groupby(column.astype(str).to_numpy()).nunique() > 1).sum() > 1)


def _conditions(
    var: pd.DataFrame, key: str, times: np.ndarray, order: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Codes in an order that does not depend on the order of the samples, and their names."""
    if key not in var:
        raise ValueError(f"condition_key={key!r} is not a column of var: {list(var.columns)}.")
    column = var[key]
    missing = column.isna().to_numpy()
    unplaced = column.index[missing & (times > times.min())]
    if unplaced.size:
        raise ValueError(
            f"var[{key!r}] is missing for sample {unplaced[0]!r}. "
            "Only a first time that the conditions share may have none."
        )
    labels = np.where(missing, _SHARED, column.astype(str).to_numpy(dtype=object))
    if not order and isinstance(column.dtype, pd.CategoricalDtype):
        order = column.cat.categories.astype(str).tolist()
    rank = {name: place for place, name in enumerate(order)}
    names = sorted(set(labels), key=lambda name: (rank.get(name, -1), name))
    return pd.Index(names).get_indexer(labels), np.array(names, dtype=object)


def _series(var: pd.DataFrame, condition_key: ConditionKey) -> np.ndarray | None:
    for name in var:
        if (
            name != condition_key
            and words.named(str(name), _SERIES)
            and words.is_technical(str(name))
        ):
            return pd.factorize(var[name].astype(str), sort=True, use_na_sentinel=False)[0]
    return None
