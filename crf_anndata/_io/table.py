"""One view of text, worksheets and data frames: a header, a preview, and cells on demand."""

from __future__ import annotations

import datetime as dt
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import files, layout
from .numbers import GAPS, mostly_numbers
from .report import Report
from .words import listed

PathLike = str | os.PathLike[str]
_FORMATS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar", " ": "space"}


class Table:
    """Columns are known by position, since names may repeat or be blank."""

    format: str
    header: list[str]
    #: The first rows below the header, as text.
    preview: layout.Rows
    #: How many of those describe the samples, if the file says so.
    declared_rows = 0

    def load(self, numeric: Sequence[int] = (), decimal: str = ".", skip: int = 0) -> pd.DataFrame:
        """Return the rows after the first ``skip``, with ``numeric`` as numbers if that is easy."""
        raise NotImplementedError

    @cached_property
    def numeric(self) -> list[int]:
        """The columns that seem to hold numbers."""
        rows = self.preview[self.declared_rows :]
        rows = rows[len(rows) // 4 :][:16]  # The top rows may hold units or conditions.
        return [i for i in range(len(self.header)) if mostly_numbers(row[i] for row in rows)]


class FrameTable(Table):
    """Cells that already have types."""

    def __init__(self, frame: pd.DataFrame, header: list[str], format: str) -> None:
        layout.require_width(len(header))
        self.frame = frame.set_axis(range(len(header)), axis=1).reset_index(drop=True)
        self.header, self.format = header, format
        top = self.frame.head(100).to_numpy(dtype=object)
        self.preview = [[cell_text(cell) for cell in row] for row in top]

    def load(self, numeric: Sequence[int] = (), decimal: str = ".", skip: int = 0) -> pd.DataFrame:
        return self.frame.iloc[skip:].infer_objects().reset_index(drop=True)


class TextTable(Table):
    """Separated text. The top is read in Python, and the bulk by pandas."""

    def __init__(self, text: str, report: Report) -> None:
        lines = layout.head_lines(text)
        self.separator = layout.find_separator(lines)
        self.format = f"{_FORMATS[self.separator]}-separated text"
        split = list(layout.split_lines(lines, self.separator))
        rows = [row for row, _ in split]
        layout.require_width(max(map(len, rows), default=0))
        self.header, start = _find_header(rows, report)
        if rows[0][:1] == ["#1.3"] and len(rows[1]) > 3 and rows[1][3].isdecimal():
            self.declared_rows = int(rows[1][3])
        body = [(row, line) for row, line in split[start:] if any(row)]
        self.header = _fit_header(self.header, body)
        self.preview = [_padded(row, len(self.header)) for row, _ in body]
        self._first_lines = [line for _, line in body] + [len(lines)]
        self._lines, self._content, self._report = lines, text.encode(), report

    def load(self, numeric: Sequence[int] = (), decimal: str = ".", skip: int = 0) -> pd.DataFrame:
        first_line = self._first_lines[skip]
        offset = len("".join(self._lines[:first_line]).encode())
        try:
            frame = self._parse(offset, numeric, decimal)
        except pd.errors.ParserError as error:
            self._check_rows(offset, first_line)
            raise ValueError(
                f"Cannot split its rows ({error}). Look for an unclosed quote."
            ) from None
        except ValueError:
            if not numeric:
                raise
            return self.load(skip=skip)
        if self._may_be_ragged(frame, offset):
            self._check_rows(offset, first_line)
        return frame

    def _parse(self, offset: int, numeric: Sequence[int], decimal: str) -> pd.DataFrame:
        buffer = io.BytesIO(self._content)
        buffer.seek(offset)
        columns = range(len(self.header))
        types: dict[Any, Any] = dict.fromkeys(columns, object) | dict.fromkeys(numeric, float)
        gaps: dict[Any, list[str]] = {column: list(GAPS) for column in numeric}
        return pd.read_csv(
            buffer,
            sep=r"\s+" if self.separator == " " else self.separator,
            names=list(columns),
            dtype=types,
            decimal=decimal,
            skipinitialspace=self.separator != "\t",
            keep_default_na=False,
            na_values=gaps,
        )

    def _may_be_ragged(self, frame: pd.DataFrame, offset: int) -> bool:
        """Rule out cheaply what pandas passes over: short rows, and rows lost inside a quote."""
        last = frame.iloc[:, -1]
        blank = last.isna() if last.dtype.kind == "f" else last == ""
        if not blank.any() and self._content.find(b'"', offset) < 0:
            return False
        separators = np.frombuffer(self._content, np.uint8, offset=offset) == ord(self.separator)
        return np.count_nonzero(separators) != len(frame) * (len(self.header) - 1)

    def _check_rows(self, offset: int, first_line: int) -> None:
        lines = self._content[offset:].decode().split("\n")
        width = len(self.header)
        named_width = _used_width(self.header)
        short = []
        for row, before in layout.split_lines([f"{line}\n" for line in lines], self.separator):
            line = first_line + before + 1
            if any("\n" in cell and cell.count(self.separator) >= width - 1 > 1 for cell in row):
                raise ValueError(f"A quote on line {line} is not closed there. Close or remove it.")
            if len(row) > width or (self.separator == " " and 1 < len(row) < named_width):
                raise _ragged(line, len(row), width)
            if 1 < len(row) < named_width and any(row[1:]) and not row[0].startswith("#"):
                short.append(line)
        if short:
            self._report.warn(
                f"Some lines end early, and their last values count as missing: {listed(short)}."
            )


def open_table(
    path: PathLike,
    report: Report,
    *,
    worksheet: str | None = None,
    suits: Callable[[Table], bool] = lambda table: True,
) -> Table:
    """Open a file. Of several worksheets, the one that ``suits`` is read."""
    path = Path(path).expanduser()
    content = files.read_bytes(path)
    if files.is_workbook(content):
        sheets = files.read_worksheets(content, path.name, worksheet)
        with naming(path.name):
            return _choose_worksheet(sheets, report, suits)
    if worksheet is not None:
        raise ValueError(f"worksheet was given, but {path.name} is not a workbook. Leave it out.")
    text = files.to_text(content, path.name)
    with naming(path.name):
        return TextTable(text, report)


def frame_table(frame: pd.DataFrame) -> FrameTable:
    """Wrap a data frame. Its index counts as columns, unless it only numbers the rows."""
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    header = [
        "_".join(map(cell_text, name)) if isinstance(name, tuple) else cell_text(name)
        for name in frame.columns
    ]
    has_names = any(dtype.kind not in "iuf" for dtype in frame.dtypes)
    positions = frame.index.dtype.kind in "iu" and frame.index.name is None and has_names
    if not positions:
        header = [cell_text(name) for name in frame.index.names] + header
        index = frame.index.set_names([None] * frame.index.nlevels).to_frame(index=False)
        frame = pd.concat([index, frame.reset_index(drop=True)], axis=1, ignore_index=True)
    return FrameTable(frame, header, "data frame")


def read_frame(path: PathLike) -> pd.DataFrame:
    """Read any table with a header as text cells. An empty cell is an empty string."""
    table = open_table(path, Report())
    with naming(Path(path).name):
        return named_columns(table, table.load().apply(as_text))


def named_columns(table: Table, frame: pd.DataFrame) -> pd.DataFrame:
    """Name the columns, and drop blank rows and blank columns that have no name."""
    blank = (frame.isna() | frame.astype(object).eq("")).to_numpy()
    kept = [i for i, name in enumerate(table.header) if name or not blank[:, i].all()]
    frame = frame.take(np.flatnonzero(~blank.all(axis=1)))[kept].reset_index(drop=True)
    return frame.set_axis(distinct([table.header[i] or f"column {i + 1}" for i in kept]), axis=1)


def distinct(names: Sequence[str]) -> list[str]:
    """Number the repeats of a name."""
    taken, uses, result = set(names), Counter[str](), []
    for name in names:
        uses[name] += 1
        unique = name
        while uses[name] > 1 and unique in taken:
            unique = f"{name}_{uses[name]}"
            uses[name] += unique in taken
        taken.add(unique)
        result.append(unique)
    return result


def cell_text(cell: Any) -> str:
    """Write a cell as a person would see it."""
    if isinstance(cell, str):
        return cell.strip()
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        return str(cell.date())
    return str(cell)


def as_text(column: pd.Series) -> pd.Series:
    """Write a column's cells as text."""
    cells = column.to_numpy(dtype=object)
    texts = [cell.strip() if type(cell) is str else cell_text(cell) for cell in cells]
    return pd.Series(texts, index=column.index, dtype=object)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error


def _find_header(rows: layout.Rows, report: Report) -> tuple[list[str], int]:
    at = layout.find_header(rows)
    header, start = layout.join_header_rows(rows, at)
    if skipped := [" ".join(row).strip() for row in rows[:at] if any(row)]:
        report.note(f"Lines above the header hold no data: {listed(skipped, 2)}.")
    return [re.sub(r"^#\s*(?=\w)", "", header[0]), *header[1:]], start


def _fit_header(header: list[str], body: list[tuple[list[str], int]]) -> list[str]:
    """Give the header a name, if only a blank one, for every cell below it."""
    rows = [(row, line) for row, line in body if not row[0].startswith("#")]
    lengths = Counter(len(row) for row, _ in rows)
    longer = 2 * lengths[len(header) + 1] > len(rows)
    # R writes no name above its row names.
    if longer and any(_used_width(row) == _used_width(header) + 1 for row, _ in rows):
        header = ["", *header]
    for row, line in rows:
        if _used_width(row) > len(header):
            raise _ragged(line + 1, len(row), len(header))
    return _padded(header, max([len(header), *(len(row) for row, _ in body)]))


def _ragged(line: int, cells: int, width: int) -> ValueError:
    return ValueError(
        f"Line {line} has {cells} cells, but the header has {width}. Put quotes around text that "
        "holds the separator, and give each row one cell a column."
    )


def _used_width(row: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)


def _padded(row: list[str], width: int) -> list[str]:
    return row + [""] * (width - len(row))


def _choose_worksheet(
    sheets: dict[str, list[list[Any]]], report: Report, suits: Callable[[Table], bool]
) -> Table:
    filled = [title for title, cells in sheets.items() if cells]
    if not filled:
        raise ValueError("The workbook is empty. Export it again.")
    if len(filled) > 1:
        fitting = [title for title in filled if suits(_worksheet_table(sheets[title], Report()))]
        if len(fitting) != 1:
            raise ValueError(
                f"It has several worksheets: {listed(filled, 20)}. Name the table's with "
                "worksheet, or save the one you mean as a file of its own."
            )
        report.note(f"Of the worksheets {listed(filled)}, {fitting[0]!r} was read.")
        filled = fitting
    return _worksheet_table(sheets[filled[0]], report)


def _worksheet_table(cells: list[list[Any]], report: Report) -> Table:
    layout.require_width(len(cells[0]))
    header, start = _find_header([list(map(cell_text, row)) for row in cells[:200]], report)
    body = [row for row in cells[start:] if row.count("") < len(row)]
    return FrameTable(
        pd.DataFrame(body, columns=range(len(header)), dtype=object), header, "workbook"
    )
