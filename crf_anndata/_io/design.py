"""Build ``var``: each sample's time, condition and replicate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import factors
from .annotations import storable
from .cells import as_text, distinct
from .headers import Name, split_names
from .labels import NO_CONDITION, categorical, conditions_and_replicates, spelled_alike
from .report import Report
from .times import parse_times
from .words import FACTOR, listed, named

NO_TIMES = (
    "Put the time in each sample's name (as in 't10' or 'wt_2h_r1'), give a sample sheet with a "
    "time column, or list the times with times."
)


@dataclass(frozen=True)
class Choices:
    """What the user settled, where the files leave room for doubt."""

    time: str | None = None
    condition: Sequence[str] | None = None
    times: Sequence[Any] | None = None


def design(
    names: Sequence[str],
    sheet: pd.DataFrame,
    choices: Choices,
    report: Report,
    *,
    read_names: bool = True,
) -> tuple[pd.DataFrame, str]:
    """Return ``var`` and the unit of time. ``sheet`` has a row for each name, and any columns."""
    sheet = sheet.set_axis(distinct(names))
    parts = split_names(names) if read_names else [Name("", "", "", "")] * len(names)
    source = _time_source(sheet, parts, choices)
    if source is None and choices.times is None:
        parts = _timed_parts(parts, sheet, report)
    times, unit = _times(parts, sheet, source, choices)
    rest = sheet.drop(columns=[source] if source else [])
    conditions, replicates, used = _groups(parts, rest, times, choices, report)
    var = pd.DataFrame({"time": times}, index=sheet.index)
    if len(set(conditions)) > 1:
        var["condition"] = categorical([condition or NO_CONDITION for condition in conditions])
    if any(replicates):
        var["replicate"] = categorical(replicates)
    # A column that was not chosen must not pass for the one that was.
    reserved = {"time", "condition", "replicate"}
    copied = [name for name in (source or "", *used) if name.lower() in var]
    kept = sheet.drop(columns=copied)
    kept.columns = [
        f"sheet_{name}" if str(name).lower() in reserved else name for name in kept.columns
    ]
    return pd.concat([var, storable(kept)], axis=1), unit


def _time_source(sheet: pd.DataFrame, parts: list[Name], choices: Choices) -> str | None:
    if choices.time is not None:
        return factors.find_column(sheet, choices.time, "time")
    if choices.times is not None:
        return None
    if all(part.time for part in parts):
        sheet = sheet[[name for name in sheet.columns if not factors.may_be_covariate(name)]]
    return factors.time_column(sheet)


def _timed_parts(parts: list[Name], sheet: pd.DataFrame, report: Report) -> list[Name]:
    """With no time column, find the time in the names, or in a column of labels."""
    if all(part.time for part in parts):
        return parts
    for name in sorted(map(str, sheet), key=lambda name: not named(name, FACTOR)):
        cells = as_text(sheet[name])
        labels = split_names(cells.tolist())
        if all(label.time for label in labels) and cells.str.contains("[A-Za-z]").any():
            report.note(f"Times were read from the labels in the column {name!r}.")
            return labels
    groups = list(dict.fromkeys(part.before for part in parts))
    if are_untimed_groups(parts) and sheet.columns.empty:
        report.warn(
            f"The sample names give no times, so their groups count as steps 0 to "
            f"{len(groups) - 1} in the order of the columns: {listed(groups)}."
        )
        return [Name(str(groups.index(part.before)), part.replicate, "", "") for part in parts]
    untimed = [name for name, part in zip(sheet.index, parts, strict=True) if not part.time]
    columns = "" if sheet.columns.empty else f" None of {listed(sheet, 20)} is named like a time;"
    advice = f"{columns} name one with time." if columns else f" {NO_TIMES}"
    raise ValueError(f"No time was found for the samples {listed(untimed, 3)}.{advice}")


def are_untimed_groups(parts: Sequence[Name]) -> bool:
    """Tell names such as ``egg_r1, egg_r2, larva_r1``: replicates of three or more groups."""
    tagged = all(part.replicate and not part.time for part in parts)
    return tagged and len({part.before for part in parts}) > 2


def _times(
    parts: list[Name], sheet: pd.DataFrame, source: str | None, choices: Choices
) -> tuple[np.ndarray, str]:
    if source is not None:
        return factors.read_time_column(sheet, source)
    given: Any = [part.time for part in parts] if choices.times is None else choices.times
    if isinstance(given, Mapping | pd.Series) and all(name in given for name in sheet.index):
        given = pd.Series(given)[sheet.index]
    elif isinstance(given, Mapping):
        raise ValueError(f"times must give a time for each of {listed(sheet.index)}.")
    if len(given) != len(sheet):
        raise ValueError(
            f"times has {len(given)} values, but there are {len(sheet)} sample columns: "
            f"{listed(sheet.index)}. Give one time a sample, or a sample sheet."
        )
    return parse_times(pd.Series(given).set_axis(sheet.index))


def _groups(
    parts: list[Name], sheet: pd.DataFrame, times: np.ndarray, choices: Choices, report: Report
) -> tuple[list[str], list[str], list[str]]:
    """Return the conditions, the replicates, and the columns that they copy."""
    replicate = factors.replicate_column(sheet)
    if choices.condition is None:
        columns = factors.factor_columns(sheet, times)
    else:
        columns = [factors.find_column(sheet, name, "condition") for name in choices.condition]
    conditions = factors.combine(sheet, columns, times)
    guess = choices.condition is None and not columns
    if guess:
        conditions = factors.conditions_within_groups(sheet, times)
    from_names, replicates = _from_names(parts, times, strict=guess and sheet.columns.empty)
    if guess and from_names and not conditions and not factors.are_technical(from_names, sheet):
        conditions = from_names
    if replicate:
        replicates = spelled_alike(sheet[replicate]).tolist()
    if len(set(conditions)) > 1:
        origin = f"the columns {listed(columns)}" if columns else "the samples' names or labels"
        found = dict.fromkeys(condition or NO_CONDITION for condition in conditions)
        report.note(f"The conditions, from {origin}, are {listed(found, 12)}.")
    elif guess and (others := [n for n in sheet if n != replicate and sheet[n].nunique() > 1]):
        report.note(
            f"No column was taken for a condition, so samples of one time are replicates. If one "
            f"of {listed(others, 12)} is a condition, name it with condition."
        )
    return conditions, replicates, [*(columns if len(columns) == 1 else []), replicate or ""]


def _from_names(parts: list[Name], times: np.ndarray, strict: bool) -> tuple[list[str], list[str]]:
    try:
        conditions, replicates = conditions_and_replicates(parts)
    except ValueError:
        if strict and all(part.time for part in parts):
            raise
        return [], [part.replicate for part in parts]
    if not all(part.time for part in parts):
        replicates = [part.replicate for part in parts]
        conditions = _without_stages(conditions, times)
    # Labels that never span two times name samples or stages, and not series.
    if len(set(zip(conditions, times, strict=True))) == len(set(conditions)):
        conditions = []
    return conditions, replicates


def _without_stages(labels: list[str], times: np.ndarray) -> list[str]:
    """Reduce ``wt_early`` to ``wt``, by dropping the words that belong to one time."""
    split = [label.split("_") for label in labels]
    pairs = {(word, time) for each, time in zip(split, times, strict=True) for word in each}
    spans = Counter(word for word, _ in pairs)
    return ["_".join(word for word in each if spans[word] > 1) for each in split]
