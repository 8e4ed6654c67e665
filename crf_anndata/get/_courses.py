"""Each gene's time course beside its cluster's: what tables and figures are made from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .. import _result
from .._core import features
from .._core.labelling import cluster_means
from .._core.mean_field import unit_rows

if TYPE_CHECKING:
    from anndata import AnnData


@dataclass(frozen=True)
class Courses:
    result: _result.Result
    genes: np.ndarray  # names
    clusters: list[str]  # those with a gene here
    codes: np.ndarray  # per gene, its place in `clusters`; -1 for none
    levels: np.ndarray  # genes x points, z-scored; 0 where `varies` is False
    varies: np.ndarray
    amplitude: np.ndarray  # per gene, highest less lowest, on the scale that was clustered
    shared_origin: int | None

    @cached_property
    def members(self) -> list[np.ndarray]:
        """The rows of each cluster."""
        order = np.argsort(self.codes, kind="stable")
        edges = np.searchsorted(self.codes[order], np.arange(len(self.clusters) + 1))
        return np.split(order, edges)[1:-1]

    @cached_property
    def means(self) -> np.ndarray:
        return cluster_means(self.levels, self.codes, len(self.clusters))

    @cached_property
    def correlation(self) -> np.ndarray:
        """Of each gene with the mean of its cluster."""
        correlation = np.full(self.codes.size, np.nan)
        for rows, mean in zip(self.members, unit_rows(self.means), strict=True):
            correlation[rows] = (self.levels[rows] @ mean / np.sqrt(mean.size)).clip(-1, 1)
        return correlation

    def typical_genes(self, code: int, count: int) -> list[str]:
        rows = self.members[code]
        return list(self.genes[rows[np.argsort(-self.correlation[rows], kind="stable")[:count]]])

    def require_clusters(self) -> Courses:
        if not self.clusters:
            raise ValueError(
                f"No gene here is in a cluster of {self.result.key!r}, so there is nothing to "
                "show. get.genes gives the reason for each gene."
            )
        return self


def gene_names(adata: AnnData, gene_symbols: str | None) -> np.ndarray:
    """A gene with no symbol keeps its name."""
    names = adata.obs_names.to_numpy(dtype=object)
    if gene_symbols is None:
        return names
    if gene_symbols not in adata.obs:
        raise ValueError(
            f"gene_symbols={gene_symbols!r} is not a column of obs: {list(adata.obs.columns)}."
        )
    column = adata.obs[gene_symbols]
    # Entrez numbers turn into floats beside a missing one, and would read 1017.0.
    symbols = column.convert_dtypes().astype(str).to_numpy(dtype=object)
    return np.where(column.isna().to_numpy() | (symbols == ""), names, symbols)


def read_courses(adata: AnnData, key: str, gene_symbols: str | None = None) -> Courses:
    result = _result.read(adata, key)
    experiment = result.experiment()
    profiles = experiment.profiles()
    labels = pd.Categorical(result.labels).remove_unused_categories()
    spread = profiles.amplitude * np.ptp(profiles.shape, axis=1)
    return Courses(
        result=result,
        genes=gene_names(adata, gene_symbols),
        clusters=[str(name) for name in labels.categories],
        codes=labels.codes.astype(np.int32),
        levels=features.levels(profiles),
        varies=profiles.varies,
        amplitude=np.where(profiles.measured, spread, np.nan),
        shared_origin=experiment.design.course.shared_origin,
    )
