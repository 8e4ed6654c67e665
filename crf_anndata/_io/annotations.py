"""Columns for ``obs`` and ``var``, in a form that h5ad can store."""

from __future__ import annotations

import pandas as pd

from .cells import as_text, distinct
from .numbers import GAPS, is_number, proven_mark


def storable(frame: pd.DataFrame) -> pd.DataFrame:
    """Turn text into numbers where nothing is lost, and mend names that h5ad cannot hold."""
    names = [str(name).replace("/", "_").replace("\0", "") for name in frame.columns]
    names = [f"column{name}" if name in ("", ".", "..", "_index") else name for name in names]
    columns = {name: _typed(frame.iloc[:, i]).array for i, name in enumerate(distinct(names))}
    return pd.DataFrame(columns, index=frame.index)


def _typed(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if column.dtype.kind in "iufb":
        return pd.Series(column.to_numpy()) if column.notna().all() else column.astype(float)
    texts = as_text(column)
    top = [text for text in texts.head(100) if text not in GAPS]
    if not all(map(is_number, top)):
        return texts
    filled = texts.mask(texts.isin(GAPS))
    if filled.isna().all() or any(text[:1] == "0" and text[1:2].isdigit() for text in texts):
        return texts  # 007 is a name.
    if proven_mark(top) == ",":
        filled = filled.str.replace(",", ".")
    numbers = pd.to_numeric(filled, errors="coerce")
    return numbers if numbers.isna().equals(filled.isna()) else texts
