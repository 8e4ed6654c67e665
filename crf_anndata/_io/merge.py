"""Join several files of one experiment, side by side."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from .headers import Name, split_replicate, stem
from .labels import NO_CONDITION, categorical, conditions_and_replicates
from .report import Report
from .wide import Wide
from .words import listed


def merge(parts: Sequence[Wide], paths: Sequence[Path], report: Report) -> Wide:
    """Match genes by name. A name that repeats is matched in order of appearance."""
    keys = [_gene_keys(part.genes) for part in parts]
    every = keys[0].append(keys[1:]).unique()
    for path, each in zip(paths[1:], keys[1:], strict=True):
        if not each.isin(keys[0]).any():
            raise ValueError(
                f"{path.name} and {paths[0].name} have no gene in common: {each[0][0]!r} against "
                f"{keys[0][0][0]!r}. Name the genes alike in every file."
            )
    if min(map(len, keys)) < len(every):
        report.warn(
            "The files do not list the same genes. A gene is missing where a file lacks it."
        )
    blocks, annotations = [], []
    for part, each in zip(parts, keys, strict=True):
        rows = every.get_indexer(each)
        blocks.append(np.full((len(every), len(part.names)), np.nan))
        blocks[-1][rows] = part.values
        annotations.append(part.annotation.set_axis(rows))
    annotation = pd.concat(annotations)
    annotation = annotation[~annotation.index.duplicated()].sort_index()
    names = [name for part in parts for name in part.names]
    described = pd.concat([part.described for part in parts], ignore_index=True)
    genes = every.get_level_values(0).to_numpy(dtype=object)
    return Wide(
        genes,
        np.hstack(blocks),
        annotation,
        names,
        described,
        all(part.own_names for part in parts),
    )


def label_by_file(
    var: pd.DataFrame,
    parts: Sequence[Wide],
    paths: Sequence[Path],
    find_conditions: bool,
    report: Report,
) -> pd.DataFrame:
    """Where files share sample names, read replicates and conditions from the files' names."""
    if sum(len(set(part.names)) for part in parts) == len({n for p in parts for n in p.names}):
        return var
    same_names = len({path.name for path in paths}) < len(paths)
    stems = [path.parent.name if same_names else stem(path.name) for path in paths]
    tags = [split_replicate(text) for text in stems]
    names = [Name("", tag, "", _part_number(text)) for text, tag in tags]
    conditions, replicates = conditions_and_replicates(names)
    sizes = [len(part.names) for part in parts]
    var = var.copy()
    for column, labels in (("replicate", replicates), ("condition", conditions)):
        if len(set(labels)) > 1 and (find_conditions or column == "replicate"):
            report.note(f"The files' names were read as the {column}s {listed(labels)}.")
            joined = np.repeat([label or NO_CONDITION for label in labels], sizes).tolist()
            if column in var:
                joined = [f"{a}_{b}" for a, b in zip(joined, var[column], strict=True)]
            var[column] = categorical(joined)
    return var


def _part_number(text: str) -> str:
    """Set the number of ``array2`` apart, so that it can count as a replicate."""
    return text[:-1] + "_" + text[-1] if text[-1:].isdigit() and text[-2:-1].isalpha() else text


def _gene_keys(genes: np.ndarray) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([genes, pd.Series(genes).groupby(genes).cumcount()])
