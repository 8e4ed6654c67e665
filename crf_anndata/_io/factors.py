"""Choose the columns of a sample sheet that hold the time, the replicate and the conditions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .cells import as_text
from .headers import split_names
from .labels import NO_CONDITION, conditions_and_replicates, spelled_alike
from .numbers import GAPS
from .times import parse_times
from .words import (
    FACTOR,
    INDIVIDUAL,
    REPLICATE,
    SAMPLE,
    is_technical,
    listed,
    named,
    time_rank,
    unit_in,
    words,
)


def find_column(sheet: pd.DataFrame, name: str, option: str) -> str:
    """Return the column that an option names, in any letter case."""
    alike = [column for column in sheet if str(column).casefold() == name.strip().casefold()]
    if name not in sheet and len(alike) != 1:
        raise ValueError(
            f"{option} names the column {name!r}, but the samples are described by "
            f"{listed(sheet.columns, 20) or 'no columns'}. Name a column of the sample sheet."
        )
    return name if name in sheet else str(alike[0])


def time_column(sheet: pd.DataFrame) -> str | None:
    """Return the column whose name says most plainly that it is the time."""
    ranks = {str(name): time_rank(str(name)) for name in sheet if sheet[name].nunique() > 1}
    exact = [name for name in ranks if "".join(words(name)) in ("time", "timepoint")]
    plain = [name for name, rank in ranks.items() if rank > 1 and not may_be_covariate(name)]
    best = exact or plain or [name for name in ranks if ranks[name] == max(1, *ranks.values())]
    if not best:
        return None
    if any(not _same_groups(sheet[best[0]], sheet[other]) for other in best[1:]):
        raise ValueError(
            f"Any of the columns {listed(best)} could be the time. Name one with time."
        )
    # Of "timepoint" (T1, T2) and "hours" (2, 8), the second has the real spacing.
    alike = [
        name for name, rank in ranks.items() if rank and _same_groups(sheet[best[0]], sheet[name])
    ]
    return max(alike, key=lambda name: (_quality(sheet, name), ranks[name]))


def may_be_covariate(name: str) -> bool:
    """Tell a column that is the time in one study, and only describes the samples in another."""
    return named(name, frozenset({"age", "stage", "date"}))


def read_time_column(sheet: pd.DataFrame, name: str) -> tuple[np.ndarray, str]:
    """Read times whose unit is in the cells, in the column's name, or in a column of units."""
    column = sheet[name]
    if not isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.kind == "O":
        column = column.mask(as_text(column).isin(GAPS))
    units = [
        other for other in sheet if words(str(other)) in (["unit"], ["units"], ["time", "unit"])
    ]
    if units and as_text(sheet[units[0]]).map(unit_in).all() and column.notna().all():
        cells = as_text(column)
        column = cells.mask(
            cells.str[-1].str.isdigit(), cells + as_text(sheet[units[0]]).str.strip("()[]")
        )
    try:
        times, unit = parse_times(column, unit_in(name))
    except ValueError as error:
        raise ValueError(f"In the column {name!r}: {error}") from error
    return times, unit or unit_in(name)


def replicate_column(sheet: pd.DataFrame) -> str | None:
    """Return the column of replicates, or else of individuals."""
    for vocabulary in (REPLICATE, INDIVIDUAL):
        for name in map(str, sheet):
            if named(name, vocabulary) and not named(name, FACTOR) and not time_rank(name):
                return name
    return None


def factor_columns(sheet: pd.DataFrame, times: np.ndarray) -> list[str]:
    """Return the columns that split the samples into time courses of their own."""
    texts = sheet.apply(spelled_alike)
    names = [str(name) for name in sheet if texts[name].nunique() > 1]
    technical = [name for name in names if is_technical(name)]
    known = [name for name in names if named(name, FACTOR) and name not in technical]
    # A column of unknown meaning counts too, since averaging two conditions is the worse mistake.
    unknown = [
        name
        for name in names
        if name not in known + technical
        and not named(name, SAMPLE)
        and (texts[name] != "").all()
        and _courses(texts[name], times) >= max(2, texts[name].nunique() - 1)
        and not any(_same_groups(texts[name], texts[other]) for other in technical)
    ]
    chosen: list[str] = []
    groups = pd.Series(0, index=sheet.index)
    for name in known + unknown:
        finer = texts.groupby([*chosen, name]).ngroup()
        splits = _pairs(finer, times) > _pairs(groups, times)
        has_courses = _courses(texts[name], times) > (0 if splits else 1)
        if finer.nunique() > groups.nunique() and has_courses:
            chosen.append(name)
            groups = finer
    return chosen


def combine(sheet: pd.DataFrame, factors: Sequence[str], times: np.ndarray) -> list[str]:
    """Name each sample's condition by its levels of the factors."""
    levels = []
    for name in factors:
        cells = spelled_alike(sheet[name])
        blank = (cells == "").to_numpy()
        if (late := blank & (times > times.min())).any():
            raise ValueError(
                f"The column {name!r} is empty for {listed(sheet.index[late], 3)}. Fill it in, "
                "or say with condition which columns are conditions."
            )
        levels.append(cells.mask(blank, NO_CONDITION))
    return ["_".join(each) for each in zip(*levels, strict=True)]


def conditions_within_groups(sheet: pd.DataFrame, times: np.ndarray) -> list[str]:
    """Find the conditions in a column such as ``group``, whose cells read ``wt_2h``."""
    for name in map(str, sheet):
        cells = as_text(sheet[name])
        if not named(name, FACTOR) or is_technical(name) or _pairs(cells, times) == len(set(times)):
            continue
        parts = split_names(cells.tolist())
        if not any(part.time for part in parts):
            raise ValueError(
                f"The column {name!r} splits samples of one time, but none of its groups spans "
                "two times. Add a column of conditions, or name one with condition."
            )
        return conditions_and_replicates(parts)[0]
    return []


def are_technical(labels: Sequence[str], sheet: pd.DataFrame) -> bool:
    """Tell whether labels only repeat a column such as the donor or the batch."""
    columns = [name for name in sheet.columns if is_technical(name)]
    return any(_same_groups(pd.Series(labels), sheet[name]) for name in columns)


def _quality(sheet: pd.DataFrame, name: str) -> int:
    try:
        return 1 + bool(read_time_column(sheet, name)[1] and time_rank(name) > 1)
    except ValueError:
        return 0


def _pairs(first: pd.Series, second: pd.Series | np.ndarray) -> int:
    return len(set(zip(first, second, strict=True)))


def _same_groups(first: pd.Series, second: pd.Series) -> bool:
    first, second = spelled_alike(first), spelled_alike(second)
    return _pairs(first, second) == first.nunique() == second.nunique()


def _courses(groups: pd.Series, times: np.ndarray) -> int:
    """Count the groups that span more than one time."""
    return int((pd.Series(times).groupby(groups.to_numpy()).nunique() > 1).sum())
