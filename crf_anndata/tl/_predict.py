"""Class prediction: label new genes from a reference."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anndata
import numpy as np
import pandas as pd

from .. import _result
from .._core import counts, pipeline
from .._core.auto import Search
from .._core.counts import Scaling, Transform
from .._core.model import Model
from .._core.runtime import thread_count
from .._core.settings import MAX_CLUSTERS
from .._core.supervised import fit_known
from .._experiment import Experiment, is_logged, prepare, require_anndata
from .._matrix import rows_of

if TYPE_CHECKING:
    from anndata import AnnData

    from .._design import ConditionKey


@dataclass(frozen=True)
class _Reference:
    model: Model
    clusters: list[str]
    profiles: np.ndarray
    result: _result.Result  # for how its values were read


def crf_predict(
    new: AnnData,
    reference: AnnData | str | PathLike[str],
    *,
    key: str = "crf",
    time_key: str | None = None,
    condition_key: ConditionKey = None,
    layer: str | None = None,
    transform: Transform = "auto",
    key_added: str | None = None,
    n_threads: int | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Give new genes the clusters of a reference, by the same vote.

    A gene that fits no cluster is left unassigned, as an outlier or as flat.

    Parameters
    ----------
    new
        Genes x samples, at the reference's times and conditions and on its scale. The order of
        the samples and the number of replicates may differ.
    reference
        An AnnData, or the path of an h5ad file or zarr store. It holds either a result of
        :func:`crf_cluster` under `key`, or known labels in `obs[key]`.
    key
        Where the reference has its clusters.
    time_key, condition_key, layer, transform
        How to read `new`, and a reference of known labels, as for :func:`crf_cluster`. By default
        as the reference was read. A short list of counts takes the reference's size factors if
        its samples have the same names.
    key_added
        Default: `key` for a fitted reference, and `"crf"` for known labels, which so stay intact.
    n_threads, copy
        As for :func:`crf_cluster`.

    Returns
    -------
    None, or the copy of `new`, with the same entries as :func:`crf_cluster` writes.

    Examples
    --------
    >>> import crf_anndata as crf
    >>> genes = crf.datasets.simulate(sizes=[100, 60, 40])
    >>> reference, new = genes[::2].copy(), genes[1::2].copy()
    >>> crf.tl.crf_cluster(reference)
    >>> crf.tl.crf_predict(new, reference)
    >>> new.obs["crf"].nunique()
    3
    """
    started, threads = time.perf_counter(), thread_count(n_threads)
    require_anndata(new)
    source = _open(reference, key)
    if _result.has_result(source, key):
        known, key_added = (
            _fitted(_result.read(source, key)),
            key if key_added is None else key_added,
        )
    else:
        known = _from_labels(source, key, time_key or "time", condition_key, layer, transform)
        key_added = "crf" if key_added is None else key_added
    _result.check_key(key_added)
    params = known.result.params
    time_key = time_key or _inherited(str(params["time_key"]), new.var) or "time"
    if condition_key is None:
        condition_key = _inherited(str(params["condition_key"]), new.var)
    layer = layer or _inherited(str(params["layer"]), new.layers)
    experiment = _read_like(new, known.result, time_key, condition_key, layer, transform)
    labelling = pipeline.label_all(experiment.rows, experiment.reader, known.model, threads)
    record = _result.describe_experiment(new, experiment) | _result.describe_vote(
        Search(_result.PREDICTED, [])
    )
    record["params"] = {
        **params,
        **_result.describe_reading(experiment, time_key, layer, transform),
    }
    target = _result.copy_of(new) if copy else new
    _result.write(
        target,
        key_added,
        labelling,
        clusters=known.clusters,
        model=known.model,
        profiles=known.profiles,
        record=record | {"seconds": time.perf_counter() - started},
    )
    return target if copy else None


def _inherited(name: str, available: Any) -> str | None:
    return name if name and name in available else None


def _open(reference: AnnData | str | PathLike[str], key: str) -> AnnData:
    """From disk, a fitted reference needs only its `uns`."""
    if not isinstance(reference, str | PathLike):
        require_anndata(reference)
        return reference
    import h5py
    import zarr

    path = Path(reference).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"The reference {path} does not exist. Check the path.")
    if path.is_dir():
        read, uns = anndata.read_zarr, anndata.io.read_elem(zarr.open_group(path, mode="r")["uns"])
    elif h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            read, uns = (
                anndata.read_h5ad,
                anndata.io.read_elem(file["uns"]) if "uns" in file else {},
            )
    else:
        raise ValueError(f"{path} is not an h5ad file or zarr store. Give the saved result.")
    light = anndata.AnnData(uns=uns)
    return light if _result.has_result(light, key) else read(path)


def _fitted(result: _result.Result) -> _Reference:
    if not result.clusters:
        raise ValueError(f"The reference has no cluster under {result.key!r}: nothing to predict.")
    return _Reference(result.model, result.clusters, result.profiles.to_numpy(copy=True), result)


def _from_labels(
    source: AnnData,
    key: str,
    time_key: str,
    condition_key: ConditionKey,
    layer: str | None,
    transform: Transform,
) -> _Reference:
    if key not in source.obs:
        raise ValueError(
            f"The reference has neither a result nor labels under {key!r}. Run tl.crf_cluster on "
            f"it, or name its column of labels with key=...: it has {list(source.obs.columns)}."
        )
    experiment = prepare(
        source, time_key=time_key, condition_key=condition_key, layer=layer, transform=transform
    )
    labels = pd.Categorical(source.obs[key])
    rows = pipeline.choose_pilot(experiment.rows, labels.codes >= 0, 0)
    profiles = experiment.profiles(rows)
    pipeline.require_enough_genes(profiles)
    labels = labels[rows[profiles.varies]].remove_unused_categories()
    if labels.categories.size > MAX_CLUSTERS:
        raise ValueError(f"obs[{key!r}] has over {MAX_CLUSTERS} labels. Name a column of classes.")
    profiles, codes = profiles.take(profiles.varies), labels.codes.astype(np.int32)
    record = _result.describe_experiment(source, experiment)
    record["params"] = _result.describe_reading(experiment, time_key, layer, transform)
    record["params"] |= {"method": "known labels", "resolution": 1.0, "rng": 0}
    return _Reference(
        fit_known(profiles, codes, experiment.reader.course),
        [str(name) for name in labels.categories],
        pipeline.mean_levels(profiles, codes, labels.categories.size),
        _result.Result(anndata.AnnData(uns={key: record}), key),
    )


def _read_like(
    new: AnnData,
    reference: _result.Result,
    time_key: str,
    condition_key: ConditionKey,
    layer: str | None,
    transform: Transform,
) -> Experiment:
    stored = reference.scaling_for(new.var_names)
    chosen: Transform | Scaling = transform
    if transform == "auto" and not is_logged(new, layer):
        chosen = reference.params["transform"]
        if stored is not None and 0 < new.n_obs < counts.SHORT_LIST:
            values = rows_of(new, layer).take(np.arange(new.n_obs))
            chosen = stored if counts.looks_linear(values) or counts.beyond_log(values) else chosen
    experiment = prepare(
        new,
        time_key=time_key,
        condition_key=condition_key,
        layer=layer,
        transform=chosen,
        time_unit=reference.time_unit or None,
        condition_order=reference.conditions,
    )
    _check_points(experiment, reference)
    if stored is None or experiment.reader.scaling is None:
        return experiment
    scaling = replace(experiment.reader.scaling, pseudocount=stored.pseudocount)
    return replace(experiment, reader=replace(experiment.reader, scaling=scaling))


def _check_points(experiment: Experiment, reference: _result.Result) -> None:
    ours, theirs = experiment.design.points(), reference.points
    units = experiment.design.time_unit, reference.time_unit
    same = ours.condition.tolist() == theirs.condition.tolist() and np.allclose(
        ours.time, theirs.time, 1e-6, 0
    )
    if not same or (all(units) and units[0] != units[1]):
        raise ValueError(
            f"The new genes were measured at {_listed(ours, units[0])}, but the reference at "
            f"{_listed(theirs, units[1])}. Keep the samples that both have, cluster the reference "
            "on those, and predict again."
        )


def _listed(points: pd.DataFrame, unit: str) -> str:
    courses = points.groupby("condition", sort=False)["time"]
    return "; ".join(
        f"{condition} {', '.join(f'{time:g}' for time in times)} {unit}".strip()
        for condition, times in courses
    )
