"""Long tables, with a row for each gene and sample."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .cells import as_text
from .headers import split_replicate
from .labels import spelled_alike
from .report import Report
from .table import Table
from .values import gene_column, load_rows
from .wide import Wide, timed_columns
from .words import FACTOR, GENE, SAMPLE, STATISTIC, TECHNICAL, VALUE, listed, named, time_rank

_MAX_EMPTINESS = 20


def long_key(table: Table, time: str | None) -> int | None:
    """Return the column of times or samples, if that is how the table tells samples apart."""
    keys = [
        i
        for i, name in enumerate(table.header)
        if not any(map(str.isdigit, name))
        and (time_rank(name) or named(name, SAMPLE) or name.casefold() == (time or "\0").casefold())
    ]
    if not keys or any(part.time for part in timed_columns(table).values()):
        return None
    return max(keys, key=lambda i: (named(table.header[i], SAMPLE), time_rank(table.header[i])))


def read_long(table: Table, key: int, decimal: str | None, report: Report) -> Wide:
    """Spread the rows into genes x samples. The columns that tell samples apart describe them."""
    free = [i for i, name in enumerate(table.header) if i != key and not _is_design(name)]
    gene = gene_column(table, free)
    columns = _value_columns(table, [i for i in free if i != gene], key, gene)
    rows = load_rows(table, columns, gene, decimal, report)
    gene_codes, genes = pd.factorize(rows.genes)
    about_genes, about_samples = _sort_columns(rows.others, gene_codes, table.header[key], report)
    cells = rows.others[about_samples].apply(spelled_alike)
    sample_codes = cells.groupby(about_samples, sort=False).ngroup().to_numpy()
    repeat = cells.groupby([gene_codes, sample_codes]).cumcount().to_numpy()
    if repeat.any():
        report.note("Rows with the same gene and sample or time were read as replicates.")
    sample_codes = pd.factorize(sample_codes * (repeat.max() + 1) + repeat)[0]
    shape = (len(genes), sample_codes.max() + 1, len(columns))
    if shape[0] * shape[1] > _MAX_EMPTINESS * len(gene_codes):
        raise ValueError(
            f"Its rows make {shape[0]:,} genes and {shape[1]:,} samples, with few values between "
            f"them. Of {listed(table.header)}, keep only gene, time, condition and value."
        )
    values = np.full(shape, np.nan)
    values[gene_codes, sample_codes] = rows.values
    described = rows.others[about_samples].iloc[np.repeat(_firsts(sample_codes), len(columns))]
    if len(columns) > 1:
        tags = [split_replicate(table.header[i])[1] for i in columns]
        described = described.assign(replicate=tags * shape[1])
    own_names = named(table.header[key], SAMPLE)
    naming = [table.header[key]] if own_names else list(described)
    names = described[naming].apply(as_text).agg("_".join, axis=1).tolist()
    annotation = rows.others[about_genes].iloc[_firsts(gene_codes)].reset_index(drop=True)
    return Wide(genes, values.reshape(len(genes), -1), annotation, names, described, own_names)


def _is_design(name: str) -> bool:
    return not named(name, GENE - {"id", "name"} | VALUE) and (
        time_rank(name) > 0 or named(name, FACTOR | SAMPLE) or _is_technical(name)
    )


def _is_technical(name: str) -> bool:
    return named(name, TECHNICAL - {"id", "index"}) and not split_replicate(name)[1]


def _value_columns(table: Table, free: list[int], key: int, gene: int | None) -> list[int]:
    numeric = [i for i in free if i in table.numeric and table.header[i]]
    numeric = [i for i in numeric if not named(table.header[i], STATISTIC)]
    replicates = [i for i in numeric if split_replicate(table.header[i])[1]]
    if gene is not None and replicates and replicates == numeric:
        return replicates
    values = [i for i in numeric if named(table.header[i], VALUE)] or numeric
    if gene is not None and len(values) == 1:
        return values
    raise ValueError(
        f"With a column {table.header[key]!r}, it needs one column of genes and one of values, but "
        f"has {listed(table.header, 8)}. Keep one column of values and name it 'value'. If each "
        "row is a sample, transpose the table so that each row is a gene."
    )


def _sort_columns(
    others: pd.DataFrame, gene_codes: np.ndarray, key: str, report: Report
) -> tuple[list[str], list[str]]:
    """Tell columns about genes from those about samples, and drop those about single values."""
    about_genes, about_samples, dropped = [], [], []
    n_genes = gene_codes.max() + 1
    for name in map(str, others):
        codes, levels = pd.factorize(as_text(others[name]))
        if name == key or _is_design(name):
            about_samples.append(name)
        elif (codes == codes[_firsts(gene_codes)][gene_codes]).all():
            about_genes.append(name)
        elif _is_crossed(codes, len(levels), gene_codes, n_genes) and not named(name, STATISTIC):
            about_samples.append(name)
        else:
            dropped.append(name)
    if dropped:
        report.note(f"Columns about single values were left out: {listed(dropped)}.")
    return about_genes, about_samples


def _is_crossed(codes: np.ndarray, n_levels: int, gene_codes: np.ndarray, n_genes: int) -> bool:
    """Tell whether nearly every gene has each level about equally often, as with a factor."""
    if n_levels * n_genes > 2 * len(codes):
        return False
    counts = np.bincount(gene_codes * n_levels + codes, minlength=n_genes * n_levels)
    counts = counts.reshape(n_genes, n_levels)
    return bool((counts == np.median(counts, axis=0)).mean() > 0.6 and (counts > 0).mean() > 0.8)


def _firsts(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_index=True)[1]
