"""Which clusters and genes to trust."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .. import _result
from .._core import pipeline, stability
from .._core.labelling import Status
from .._core.model import Model
from .._core.runtime import thread_count
from .._core.settings import Seed, as_seed, whole_number

if TYPE_CHECKING:
    from anndata import AnnData


def crf_stability(
    adata: AnnData,
    *,
    key: str = "crf",
    n_resamples: int = 20,
    rng: Seed = 0,
    n_threads: int | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Cluster again on random 80% parts of the genes, and see what stays together.

    A cluster's stability is its mean Jaccard index with the best match in each refit
    (Hennig 2007). Refits use the stored settings, and know nothing of splits and merges.

    Parameters
    ----------
    adata
        With a result of :func:`crf_cluster` under `key`.
    n_resamples
        The number of refits.
    rng, n_threads, copy
        As for :func:`crf_cluster`.

    Returns
    -------
    None, or the copy. Written, for `key="crf"`:

    `uns["crf"]["stability"]`
        One row a cluster, with its `jaccard` from 0 to 1.
    `obs["crf_stability"]`
        The share of refits that put the gene in its cluster's best match.
    """
    result = _result.read(adata, key)
    n_resamples = whole_number("n_resamples", n_resamples, 1)
    settings = result.settings(seed=as_seed(rng), n_threads=thread_count(n_threads))
    labelling, experiment = result.labelling(), result.experiment()
    labels, unmasked = labelling.labels, labelling.status != Status.MASKED
    if labels.max() < 0:
        raise ValueError(f"{key!r} has no cluster whose stability could be measured.")
    pilot = pipeline.choose_pilot(experiment.rows, unmasked, settings.seed)
    profiles, reader = experiment.profiles(pilot), experiment.reader

    def relabel(model: Model) -> np.ndarray:
        if pilot.size == unmasked.sum():
            return model.label(profiles, reader.course).labels
        return pipeline.label_all(experiment.rows, reader, model, 1).labels[unmasked]

    genes = np.full(adata.n_obs, np.nan, np.float32)
    jaccard, genes[unmasked] = stability.resample(
        profiles, reader.course, settings, labels[unmasked], relabel, n_resamples
    )
    held = np.unique(labels[labels >= 0])
    names = pd.Index(result.clusters, dtype=object)[held]
    target = _result.copy_of(adata) if copy else adata
    _result.write_stability(target, key, genes, pd.DataFrame({"jaccard": jaccard[held]}, names))
    return target if copy else None
