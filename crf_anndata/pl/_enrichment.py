"""Each cluster's best terms, as dots."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .. import _result, get
from .._core.settings import whole_number
from ..get._tables import SIGNIFICANT
from . import _canvas as canvas
from ._canvas import FAINT, GREY, MARGIN, Save
from ._text import SMALL, fitted, widest

if TYPE_CHECKING:
    from anndata import AnnData

_ROW, _COLUMN = 0.19, 0.24
_LARGEST_DOT = 12  # points across
_WIDEST_TERM, _WIDEST_NAME = 4.0, 1.5


def enrichment(
    adata: AnnData,
    *,
    key: str = "crf",
    n_terms: int | None = None,
    max_fdr: float = SIGNIFICANT,
    ax: Axes | None = None,
    show: bool | None = None,
    save: Save = None,
) -> Figure:
    """Draw each cluster's best terms, with a dot in every cluster where the term is significant.

    A dot's area shows the cluster's genes with the term, and its colour the FDR.

    Parameters
    ----------
    adata
        With a result of :func:`~crf_anndata.tl.enrich`.
    n_terms
        The terms to take from each cluster. Default: 3, or fewer with over 12 clusters.
    max_fdr
        The highest FDR that counts as significant.
    ax
        Axes to draw on.
    key, show, save
        As for :func:`profiles`.

    Returns
    -------
    The figure.
    """
    panel = draw_enrichment(_result.read(adata, key), n_terms, max_fdr, ax)
    return canvas.finish(panel, own=ax is None, show=show, save=save)


def draw_enrichment(
    result: _result.Result,
    n_terms: int | None = None,
    max_fdr: float = SIGNIFICANT,
    ax: Axes | None = None,
) -> Axes:
    clusters = pd.Categorical(result.labels).remove_unused_categories().categories.astype(str)
    table = get.enrichment(result.adata, key=result.key, max_fdr=max_fdr)
    table = table[table["cluster"].isin(clusters)]
    if table.empty:
        raise ValueError(f"No term has an FDR of {max_fdr:g} or less. Raise max_fdr to see more.")
    best = table.groupby("cluster").head(terms_each(n_terms, clusters.size, least=1))
    terms = pd.Index(best["term"].unique())
    table = table[table["term"].isin(terms)]
    rows = [fitted(term, _WIDEST_TERM) for term in terms]
    columns = [fitted(name, _WIDEST_NAME) for name in clusters]
    width, height = max(_COLUMN * len(columns), 1.2), max(_ROW * len(rows), 2.2)
    below = canvas.depth_of(columns, width / len(columns)) + 0.35
    ax = canvas.panel_or(ax, width, height, (widest(rows) + 0.1 + MARGIN, MARGIN, 0.95, below))
    strength = -np.log10(table["fdr"].clip(lower=1e-300))
    dots = ax.scatter(
        clusters.get_indexer(table["cluster"]),
        terms.get_indexer(table["term"]),
        s=_diameters(table["overlap"].to_numpy(), table["overlap"].max()) ** 2,
        c=strength,
        cmap="viridis_r",
        vmin=0,
        vmax=max(strength.max(), 2),
        edgecolors=GREY,
        linewidths=0.3,
        zorder=3,
    )
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    canvas.name_columns(ax, columns, canvas.size_of(ax)[0] / len(columns))
    ax.set_yticks(range(len(rows)), rows)
    ax.grid(True, color=FAINT, linewidth=0.4)
    canvas.set_labels(ax, x="Cluster")
    canvas.add_colorbar(ax, dots, "\N{MINUS SIGN}log10 FDR")
    _size_legend(ax, table["overlap"].min(), table["overlap"].max())
    return ax


def terms_each(asked: int | None, n_clusters: int, *, least: int) -> int:
    """Unless asked, as many as keep the figure to about a page."""
    if asked is None:
        return 3 if n_clusters <= 12 else 2 if n_clusters <= 30 else 1
    return whole_number("n_terms", asked, least)


def _diameters(overlap: np.ndarray, largest: int) -> np.ndarray:
    return (_LARGEST_DOT * np.sqrt(overlap / largest)).clip(2.5)


def _size_legend(ax: Axes, smallest: int, largest: int) -> None:
    counts = np.unique(np.geomspace(smallest, largest, 3).round().astype(int))
    dots = [
        Line2D([], [], marker="o", markersize=size, linestyle="", color=GREY, markeredgewidth=0)
        for size in _diameters(counts, largest)
    ]
    width, height = canvas.size_of(ax)
    ax.legend(
        dots,
        map(str, counts),
        title="Genes",
        loc="upper left",
        bbox_to_anchor=(1 + 0.05 / width, 1 - 1.25 / height),
        frameon=False,
        fontsize=SMALL,
        title_fontsize=SMALL,
        labelspacing=0.9,
        borderaxespad=0,
    )
