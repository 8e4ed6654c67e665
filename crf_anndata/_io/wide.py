"""Tables with a row a gene and a column a sample."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .cells import distinct
from .design import NO_TIMES, are_untimed_groups
from .headers import Name, split_names
from .numbers import GAPS, is_number, mostly_numbers
from .report import Report
from .sheet import Sheet
from .table import Table
from .units import UNITS
from .values import gene_column, load_rows
from .words import (
    ANNOTATION,
    GENE,
    MEASURES,
    REPLICATE,
    STATISTIC,
    UNTIMED_SAMPLE,
    VALUE,
    listed,
    named,
    time_rank,
    words,
)

# Whole words only: TP53 is a gene.
_ROW_LABEL = re.compile(
    r"time([ _.]?points?|s)?([ _.(]+[a-z]{1,7}\)?)?|(hour|day|minute|week|replicate)s?|batch", re.I
)


_ALSO_CONDITIONS = frozenset({"sd", "se", "sem", "std", "cv", "stat"})
_QUALIFIERS = frozenset({"r", "log"}).union(REPLICATE, VALUE, *MEASURES)


@dataclass
class Wide:
    """Genes x samples, before the samples are understood."""

    genes: np.ndarray
    values: np.ndarray
    annotation: pd.DataFrame
    names: list[str]
    #: What the table itself says about its samples: a row a name, and maybe no columns.
    described: pd.DataFrame
    #: False if the names were made up from ``described``, and so say nothing more.
    own_names: bool = True


def read_wide(
    table: Table, sheet: Sheet | None, has_times: bool, decimal: str | None, report: Report
) -> Wide:
    """Find the samples: by the sheet, by a row of times, or by the times in their names."""
    described = _describing_rows(table, report)
    skip = described.shape[1]
    if sheet is not None:
        columns = sheet.choose(table, report)
    elif has_times:
        columns = [i for i in _candidates(table) if not _is_annotation(table.header[i])]
    elif timed := [name for name in described.columns if time_rank(name) > 1]:
        columns = _under_times(table, described[timed[0]])
    else:
        columns = _named_samples(table, described, report)
    if not columns:
        raise ValueError(f"None of its columns holds numbers: {listed(table.header)}.")
    _require_header(table, columns)
    gene = gene_column(table, sorted(set(range(len(table.header))) - set(columns)))
    rows = load_rows(table, columns, gene, decimal, report, skip)
    if not rows.others.columns.empty:
        report.note(f"Columns kept as annotation, and not as samples: {listed(rows.others, 12)}.")
    names = [table.header[i] or f"column {i + 1}" for i in columns]
    return Wide(rows.genes, rows.values, rows.others, names, described.iloc[columns])


def timed_columns(table: Table) -> dict[int, Name]:
    """Take apart the names of the columns that could be samples."""
    subjects = {i: frozenset(words(table.header[i])) - _QUALIFIERS for i in _candidates(table)}
    plain = {subject for subject in subjects.values() if not subject & STATISTIC}
    # SD is a deviation beside "wt_2h", but short days beside "LD_2h".
    columns = [
        i
        for i, subject in subjects.items()
        if not named(table.header[i], STATISTIC - _ALSO_CONDITIONS)
        and not (subject & _ALSO_CONDITIONS and subject - _ALSO_CONDITIONS in plain)
    ]
    return dict(zip(columns, split_names([table.header[i] for i in columns]), strict=True))


def _candidates(table: Table) -> list[int]:
    unnamed = [i for i, name in enumerate(table.header) if not name]
    blank = {i for i in unnamed if i == 0 or not any(row[i] for row in table.preview)}
    return [i for i in table.numeric if i not in blank]


def _is_annotation(name: str) -> bool:
    return named(name, ANNOTATION) and not any(map(str.isdigit, name.lower().replace("log2", "")))


def _describing_rows(table: Table, report: Report) -> pd.DataFrame:
    """Read rows under the header that describe the samples, such as Mfuzz's TIME row."""
    rows = {}
    texts = [0, *table.textual]
    for place, row in enumerate(table.preview):
        cells = [row[i] for i in table.numeric if i and row[i] not in GAPS]
        label = next((row[i] for i in texts if row[i] and not is_number(row[i])), "").strip("#: ")
        says_so = bool(_ROW_LABEL.fullmatch(label))
        unnamed = not any(row[i] not in GAPS for i in texts)
        wordy = (len(cells) > 1 or unnamed) and not any(map(is_number, cells))
        if place >= table.declared_rows and not (wordy or (says_so and cells)):
            break
        are_units = bool(cells) and all(cell.strip("()[]").lower() in UNITS for cell in cells)
        rows[place] = "unit" if are_units else label or f"row {place + 1}"
    names = distinct(list(rows.values()))
    if names:
        report.note(f"Rows under the header describe the samples: {listed(names)}.")
    cells_of = {name: table.preview[place] for name, place in zip(names, rows, strict=True)}
    return pd.DataFrame(cells_of, index=range(len(table.header)), dtype=object)


def _under_times(table: Table, times: pd.Series) -> list[int]:
    """Return the columns that a row of times covers. One it should cover fails later, by name."""
    unlabelled = [i for i in _candidates(table) if times[i].strip("#: ") != times.name]
    return [i for i in unlabelled if times[i] not in GAPS or not _is_annotation(table.header[i])]


def _named_samples(table: Table, described: pd.DataFrame, report: Report) -> list[int]:
    parts = timed_columns(table)
    timed = [i for i, part in parts.items() if part.time]
    others = [i for i in parts if not parts[i].time and not _is_annotation(table.header[i])]
    if not timed:
        tagged = [i for i in others if parts[i].replicate]
        if are_untimed_groups([parts[i] for i in tagged]):
            return tagged
        if not described.columns.empty or not others:
            return others
        raise ValueError(f"No time was found in its header: {listed(table.header)}. {NO_TIMES}")
    for i in others:
        name = table.header[i]
        among_samples = timed[0] < i < timed[-1] and any(row[i] for row in table.preview)
        if parts[i].replicate or named(name, UNTIMED_SAMPLE) or is_number(name) or among_samples:
            raise ValueError(
                f"The column {name!r} looks like a sample, but its name gives no time. {NO_TIMES}"
            )
    _require_numbers(table, timed)
    return _one_measure(table, timed, report)


def _require_numbers(table: Table, timed: list[int]) -> None:
    """A sample whose cells are mostly text must not slip away as annotation."""
    texts = table.textual
    parts = split_names([table.header[i] for i in timed + texts])
    kinds = {tuple(words(part.before + " " + part.after)) for part in parts[: len(timed)]}
    for i, part in zip(texts, parts[len(timed) :], strict=True):
        if part.time and tuple(words(part.before + " " + part.after)) in kinds:
            cell = next(row[i] for row in table.preview if not mostly_numbers([row[i]]))
            raise ValueError(
                f"The sample {table.header[i]!r} holds text, such as {cell[:60]!r}. Keep only "
                "numbers there, and empty the cells that are missing."
            )


def _one_measure(table: Table, columns: list[int], report: Report) -> list[int]:
    """Of counts, TPM and means side by side, keep one kind."""
    kinds = {
        i: max((k for k, kind in enumerate(MEASURES) if named(table.header[i], kind)), default=-1)
        for i in columns
    }
    first = min(kinds.values())
    if dropped := [table.header[i] for i in columns if kinds[i] != first]:
        report.warn(
            f"The table holds several kinds of value. These were not read as samples: "
            f"{listed(dropped)}. To choose, list the samples in a sample sheet."
        )
    return [i for i in columns if kinds[i] == first]


def _require_header(table: Table, columns: Sequence[int]) -> None:
    """Refuse a first row of data, which would pass for times."""
    names = [table.header[i] for i in columns]
    if not all(is_number(name) or name in GAPS for name in names):
        return
    if any(not name or named(name, GENE) for name in table.header):
        return
    try:
        steps = np.diff([float(name.replace(",", ".")) for name in names])
    except ValueError:
        steps = np.array([np.nan])
    if not ((steps >= 0).all() or (steps <= 0).all()):
        raise ValueError(
            f"Its first row looks like data, and not a header: {listed(table.header, 4)}. Add a "
            "header, with 'gene' above the gene names and each sample's name or time."
        )
