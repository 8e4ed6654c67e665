"""Cluster the genes of an AnnData."""

from __future__ import annotations

import time
import warnings
from typing import TYPE_CHECKING

from .. import _result
from .._core import pipeline
from .._core.paper import PoolModel
from .._core.runtime import thread_count
from .._core.settings import Method, PaperSettings, Seed, Settings, as_seed
from .._experiment import prepare

if TYPE_CHECKING:
    from anndata import AnnData
    from numpy.typing import ArrayLike

    from .._core.counts import Transform
    from .._design import ConditionKey


def crf_cluster(
    adata: AnnData,
    *,
    time_key: str = "time",
    condition_key: ConditionKey = None,
    layer: str | None = None,
    mask_obs: ArrayLike | str | None = None,
    resolution: float = 1.0,
    method: Method = "auto",
    paper: PaperSettings | None = None,
    transform: Transform = "auto",
    key_added: str = "crf",
    rng: Seed = 0,
    n_threads: int | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Cluster genes by the shape of their time course, with no cluster count.

    Each gene takes the label with the lowest sum of `distance - D` over its holders in a voting
    pool (Li, Yuan and Wilson 2008, doi:10.1093/bioinformatics/btn375).

    Parameters
    ----------
    adata
        Genes x samples: log values, counts or abundances. NaN marks a gap.
    time_key
        The column of `var` with each sample's time. Equal times are replicates.
    condition_key
        The column of `var` with each sample's condition; genes are clustered on the joined
        courses. Default: a column named `condition`. False treats equal times as replicates.
    layer
        Use this layer in place of `X`.
    mask_obs
        True for the genes to cluster, or the name of such a column of `obs`.
    resolution
        Multiplies the number of clusters: 2 gives about twice as many.
    method
        `"auto"` takes its settings from the data; `"paper"` is the algorithm as published.
    paper
        Settings for `method="paper"`.
    transform
        `"auto"` corrects counts and abundances for depth and logs them. `"normalize"` always does
        both, `"log"` only logs, and `"none"` takes the values as they are.
    key_added
        The name under which results are written.
    rng
        A seed or generator. A seed gives the same labels at any number of threads.
    n_threads
        Default: all cores.
    copy
        Return a copy with the results, in place of changing `adata`.

    Returns
    -------
    None, or the copy. `X` and the layers never change. Written, for `key_added="crf"`:

    `obs["crf"]`
        The cluster, `"0"`, `"1"`, ... in order of peak time; missing where unassigned.
    `obs["crf_status"]`
        `assigned`, `flat`, `too many missing`, `outlier` or `masked`.
    `obs["crf_confidence"]`, `obsm["crf_membership"]`
        The probability of the label, and of each cluster.
    `obs["crf_nearest"]`
        The nearest cluster, which outliers have too.
    `uns["crf"]`
        Settings, diagnostics, cluster profiles and the model for prediction.

    Examples
    --------
    >>> import crf_anndata as crf
    >>> adata = crf.datasets.simulate(sizes=[100, 60, 40])
    >>> crf.tl.crf_cluster(adata)
    >>> list(adata.obs["crf"].cat.categories)
    ['0', '1', '2']
    """
    started = time.perf_counter()
    _result.check_key(key_added)
    settings = Settings(
        method=method,
        resolution=resolution,
        paper=paper,
        seed=as_seed(rng),
        n_threads=thread_count(n_threads),
    )
    experiment = prepare(
        adata,
        time_key=time_key,
        condition_key=condition_key,
        layer=layer,
        mask_obs=mask_obs,
        transform=transform,
        seed=settings.seed,
    )
    rows, reader = experiment.rows, experiment.reader
    if method == "auto" and rows.n_samples == 2:
        raise ValueError(
            "With 2 times and no replicates, a change cannot be told from noise. Add times or "
            "replicates, or rank the genes by their fold change."
        )
    fitted = pipeline.fit(reader(experiment.pilot_values), reader.course, settings)
    labelling = pipeline.extend(
        fitted, experiment.pilot, rows, reader, experiment.mask, settings.n_threads
    )
    _warn_of_outcome(fitted)
    params = _result.describe_reading(experiment, time_key, layer, transform, _last_step(settings))
    params |= _result.describe_settings(settings, fitted.model)
    record = _result.describe_experiment(adata, experiment) | _result.describe_vote(fitted.search)
    target = _result.copy_of(adata) if copy else adata
    _result.write(
        target,
        key_added,
        labelling,
        clusters=[str(index) for index in range(fitted.model.n_clusters)],
        model=fitted.model,
        profiles=fitted.mean_levels,
        record=record | {"params": params, "seconds": time.perf_counter() - started},
    )
    return target if copy else None


def _last_step(settings: Settings) -> str:
    features = (
        (settings.paper or PaperSettings()).features if settings.method == "paper" else "levels"
    )
    return {
        "slopes": "slopes over time",
        "levels": "z-scored per gene",
        "values": "used as they are",
    }[features]


def _warn_of_outcome(fitted: pipeline.Fit) -> None:
    run = fitted.search.run
    if fitted.model.n_clusters == 0:
        warnings.warn(
            "No cluster was found: the genes vary over time no more than noise does. "
            "Check that each sample has the right time, and that genes are the rows.",
            stacklevel=3,
        )
    elif not run.converged and isinstance(fitted.model.vote, PoolModel):
        warnings.warn(
            f"The vote had not converged after {len(run.history)} sweeps. "
            "Raise max_sweeps, pool_size or tolerance in PaperSettings.",
            stacklevel=3,
        )
