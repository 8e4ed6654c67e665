"""The sample sheet: load it, and join it to the table."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .cells import as_text
from .matching import match_samples
from .report import Report
from .sources import PathLike, naming, open_table
from .table import Table, frame_table, named_columns
from .words import ANNOTATION, FACTOR, GENE, REPLICATE, SAMPLE, listed, named, time_rank


class Sheet:
    """A row a sample. Which column names the samples is found from the table."""

    def __init__(self, source: PathLike | pd.DataFrame, tables: Sequence[str] = ()) -> None:
        if isinstance(source, pd.DataFrame):
            self.name = "the sample sheet"
            table: Table = frame_table(source)
        else:
            self.name = Path(source).name
            table = open_table(source, Report(), suits=_describes_samples)
        with naming(self.name):
            if not table.preview:
                raise ValueError("It has no rows below its header. List one sample a row.")
            cells = table.load()
            if not isinstance(source, pd.DataFrame):
                cells = cells.apply(as_text)
            cells = cells[~as_text(cells[0]).str.startswith("# ")]
            self.frame = _from_clust(table, cells, tables)
            if self.frame.empty:
                self.frame = named_columns(table, cells)

    def choose(self, table: Table, report: Report) -> list[int]:
        """Return the table's columns that the sheet lists."""
        _, rows = self._match(table.header)
        gene_heading = {i for i in rows if i not in table.numeric and named(table.header[i], GENE)}
        left = [table.header[i] for i in table.numeric if i and i not in rows]
        if unlisted := [name for name in left if name and not named(name, ANNOTATION)]:
            report.warn(f"Columns that are not in {self.name} were left out: {listed(unlisted)}.")
        return sorted(rows.keys() - gene_heading)

    def matches(self, names: Sequence[str]) -> list[int]:
        """Return the positions of the names that the sheet lists."""
        return sorted(match_samples(names, self.frame)[1])

    def keep(self, names: Sequence[str], report: Report) -> list[int]:
        """Return the positions of the listed samples, and report the others."""
        _, rows = self._match(names)
        if unlisted := [name for i, name in enumerate(names) if i not in rows]:
            report.warn(f"Samples that are not in {self.name} were left out: {listed(unlisted)}.")
        return sorted(rows)

    def describe(self, names: Sequence[str], report: Report) -> pd.DataFrame:
        """Return the sheet's row for each name."""
        column, rows = self._match(names)
        if lost := [name for i, name in enumerate(names) if i not in rows]:
            raise ValueError(
                f"The samples {listed(lost)} match {self.name} in more than one way. Name them "
                "in the sheet exactly as in the table."
            )
        cells = as_text(self.frame[column])
        used = {row for each in rows.values() for row in each}
        if absent := [cell for row, cell in enumerate(cells) if row not in used and cell]:
            report.warn(f"Samples in {self.name} that are not in the table: {listed(absent)}.")
        for each in rows.values():
            self._require_agreement(each, cells.iloc[each[0]])
        described = self.frame.iloc[[rows[i][0] for i in range(len(names))]]
        if as_text(described[column]).tolist() != list(names):
            pair = f"{described[column].iloc[0]!r} is {names[0]!r}"
            report.note(f"Samples were matched on the column {column!r} of {self.name}: {pair}.")
        elif not time_rank(column):
            described = described.drop(columns=column)
        return described.reset_index(drop=True)

    def _match(self, names: Sequence[str]) -> tuple[str, dict[int, list[int]]]:
        column, rows = match_samples(names, self.frame)
        if not rows:
            raise ValueError(
                f"No column of {self.name} names these samples: {listed(names[::-1], 3)}. Its "
                f"first row is {listed(self.frame.iloc[:1].to_numpy().ravel(), 4)}. Add a column "
                "with the samples' names as the table has them."
            )
        return column, rows

    def _require_agreement(self, rows: list[int], sample: str) -> None:
        """A sample may have a row for each lane, but only one time and condition."""
        for name in map(str, self.frame if len(rows) > 1 else ()):
            matters = time_rank(name) > 1 or named(name, FACTOR | REPLICATE)
            if matters and self.frame[name].iloc[rows].nunique() > 1:
                raise ValueError(
                    f"{self.name} lists {sample!r} more than once, with different values of "
                    f"{name!r}. Give each sample a name of its own, in the sheet and the table."
                )


def _describes_samples(table: Table) -> bool:
    names = [name for name in table.header if not any(map(str.isdigit, name))]
    return any(time_rank(name) > 1 or named(name, SAMPLE) for name in names)


def _from_clust(table: Table, cells: pd.DataFrame, tables: Sequence[str]) -> pd.DataFrame:
    """Read clust's replicates file: no header, and a line a time: file, label, its samples."""
    rows = [table.header, *cells.to_numpy().tolist()]
    if len(table.header) < 3 or any(time_rank(n) and n.isalpha() for n in table.header):
        return pd.DataFrame()
    ours = [row for row in rows if isinstance(row[0], str) and row[0] in tables]
    if not ours or "." not in table.header[0]:
        return pd.DataFrame()
    pairs = [(name, row[1]) for row in ours for name in " ".join(row[2:]).replace(",", " ").split()]
    frame = pd.DataFrame(pairs, columns=["sample", "time"])
    frame["time"] = pd.Categorical(frame["time"], frame["time"].unique(), ordered=True)
    return frame
