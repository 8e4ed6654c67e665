"""The one place that knows where a result lives in an AnnData, to write it and to read it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import __version__
from ._core.counts import Scaling
from ._core.labelling import Labelling, Status
from ._core.model import Model
from ._core.paper import PoolModel
from ._core.settings import PaperSettings, Settings
from ._experiment import Experiment, prepare, require_anndata

if TYPE_CHECKING:
    from anndata import AnnData

    from ._core.auto import Search

FORMAT_VERSION = 1
PREDICTED = "predicted"
STATUSES = [status.name.lower().replace("_", " ") for status in Status]
# What describes one set of labels, and would mislead beside another.
_JUDGEMENTS = ("stability", "enrichment")


def _names(names: Sequence[str]) -> pd.Index:
    return pd.Index(list(names), dtype=object)


def categorical(codes: np.ndarray, names: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=_dtype(tuple(names)), validate=False)


@lru_cache(maxsize=64)  # checking the names costs as much as clustering a few dozen genes
def _dtype(names: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(_names(names))


def codes_in(column: pd.Series, names: Sequence[str]) -> np.ndarray:
    """Each label's place among `names`; -1 if it is missing or not one of them."""
    values = pd.Categorical(column)
    return np.append(_names(names).get_indexer(values.categories), -1)[values.codes]


def commit(
    adata: AnnData,
    *,
    obs: Mapping[str, Any] | None = None,
    obsm: Mapping[str, Any] | None = None,
    uns: Mapping[str, Any] | None = None,
) -> None:
    """Set the entries, or remove those that are None: all of them or, if interrupted, none."""
    frame = adata.obs.copy(deep=False)
    for name, column in (obs or {}).items():
        if column is not None:
            frame[name] = column
        elif name in frame:
            del frame[name]
    before = adata.obs, dict(adata.obsm), dict(adata.uns)
    try:
        adata.obs = frame  # which also turns a view into an object of its own
        for slot, entries in ((adata.obsm, obsm), (adata.uns, uns)):
            for name, value in (entries or {}).items():
                if value is None:
                    slot.pop(name, None)
                else:
                    slot[name] = value
    except BaseException:
        adata.obs, adata.obsm, adata.uns = before
        raise


def copy_of(adata: AnnData) -> AnnData:
    return adata.to_memory(copy=True) if adata.isbacked else adata.copy()


def check_key(key: object) -> None:
    if not isinstance(key, str) or not key or "/" in key:
        raise ValueError(f"key_added must be a name without '/', not {key!r}.")


def describe_vote(search: Search) -> dict[str, Any]:
    """The diagnostics of a fit, as stored."""
    run, steps = search.run, search.steps
    changed, clusters, energy = np.array(run.history, float).reshape(-1, 3).T
    convergence = {
        "sweep": np.arange(1, energy.size + 1),
        "changed": changed.astype(np.int64),
        "clusters": clusters.astype(np.int64),
        "energy": energy,
    }
    ladder = {
        "threshold": np.array([step.run.threshold for step in steps], float),
        "voted": np.array([step.voted for step in steps], np.int64),
        "clusters": np.array([step.clusters for step in steps], np.int64),
        "score": np.array([step.score for step in steps], float),
        "chosen": np.array([step.run is run for step in steps], bool),
    }
    return {
        "structure": search.structure,
        "converged": run.converged,
        "ending": run.ending,
        "n_iter": len(run.history),
        "threshold": float(run.threshold),
        "convergence": pd.DataFrame(convergence),
        "ladder": pd.DataFrame(ladder),
    }


def describe_experiment(adata: AnnData, experiment: Experiment) -> dict[str, Any]:
    """What it takes to read the same values, or new genes, the same way again."""
    record: dict[str, Any] = {
        "points": experiment.design.points(),
        "time_unit": experiment.design.time_unit,
    }
    if (scaling := experiment.reader.scaling) is not None:
        record["scaling"] = {
            "samples": adata.var_names.to_numpy(dtype=object),
            "size_factors": scaling.size_factors,
            "pseudocount": scaling.pseudocount,
            "depth": scaling.depth,
        }
    return record


def describe_reading(
    experiment: Experiment,
    time_key: str,
    layer: str | None,
    transform: str,
    last_step: str = "z-scored per gene",
) -> dict[str, Any]:
    """Empty text stands for None, which older versions of anndata cannot read."""
    return {
        "time_key": time_key,
        "condition_key": experiment.design.condition_key,
        "layer": layer or "",
        "masked": experiment.mask is not None,
        "transform": transform,
        "transformations": np.array([*experiment.transformations(), last_step], dtype=object),
        "version": __version__,
    }


def describe_settings(settings: Settings, model: Model) -> dict[str, Any]:
    params = {
        "method": settings.method,
        "resolution": float(settings.resolution),
        "rng": settings.seed,
    }
    if not isinstance(vote := model.vote, PoolModel):
        return params
    asked = settings.paper or PaperSettings()
    resolved = {
        "pool_size": vote.pool_size,
        "n_similar": vote.n_similar,
        "threshold": vote.threshold,
    }
    return params | {"paper": asdict(asked) | resolved | {"estimated": asked.threshold is None}}


def write(
    adata: AnnData,
    key: str,
    labelling: Labelling,
    *,
    clusters: Sequence[str],
    model: Model,
    profiles: np.ndarray,
    record: Mapping[str, Any],
) -> None:
    """`clusters` names the model's clusters, in order; `record` is the rest of `uns[key]`."""
    stored = {name: value for name, value in record.items() if name not in _JUDGEMENTS} | {
        "format_version": FORMAT_VERSION,
        "clusters": np.array(clusters, dtype=object),
        "profiles": profiles,
        "model": model.to_arrays(),
    }
    membership = pd.DataFrame(labelling.membership, adata.obs_names, _names(clusters), copy=False)
    commit(
        adata,
        obs={
            key: categorical(labelling.labels, clusters),
            f"{key}_status": categorical(labelling.status, STATUSES),
            f"{key}_confidence": labelling.confidence,
            f"{key}_nearest": categorical(labelling.nearest, clusters),
            f"{key}_stability": None,
        },
        obsm={f"{key}_membership": membership},
        uns={key: stored, f"{key}_colors": None},
    )


def write_stability(adata: AnnData, key: str, genes: np.ndarray, clusters: pd.DataFrame) -> None:
    commit(
        adata, obs={f"{key}_stability": genes}, uns={key: {**adata.uns[key], "stability": clusters}}
    )


def write_enrichment(adata: AnnData, key: str, table: pd.DataFrame) -> None:
    commit(adata, uns={key: {**adata.uns[key], "enrichment": table}})


def write_colors(adata: AnnData, key: str, colors: Sequence[str]) -> None:
    """One colour for each category of `obs[key]`, as scanpy keeps them."""
    if not adata.is_view:
        adata.uns[f"{key}_colors"] = np.array(colors, dtype=object)


def read_colors(adata: AnnData, key: str) -> list[str]:
    return list(adata.uns.get(f"{key}_colors", []))


def write_peer(
    adata: AnnData,
    key: str,
    labels: pd.Categorical,
    posteriors: pd.DataFrame,
    features: np.ndarray,
    record: Mapping[str, Any],
) -> None:
    """Another method's result, laid out like ours."""
    commit(
        adata,
        obs={key: labels, f"{key}_confidence": posteriors.max(axis=1).to_numpy()},
        obsm={f"{key}_membership": posteriors, f"X_{key}": features},
        uns={key: dict(record), f"{key}_colors": None},
    )


def seconds_taken(adata: AnnData, key: str) -> float:
    """How long the labelling under `key` took; NaN if that is unknown."""
    record = adata.uns.get(key)
    return float(record.get("seconds", np.nan)) if isinstance(record, Mapping) else np.nan


def has_result(adata: AnnData, key: str) -> bool:
    return isinstance(adata.uns.get(key), Mapping) and "format_version" in adata.uns[key]


def read(adata: AnnData, key: str) -> Result:
    require_anndata(adata)
    if not has_result(adata, key):
        raise ValueError(
            f"adata has no result under {key!r}. Run tl.crf_cluster first, or name its key."
        )
    version = int(adata.uns[key]["format_version"])
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This result has format {version}, from a later crf_anndata. Upgrade to open it."
        )
    return Result(adata, key)


@dataclass(frozen=True)
class Result:
    """A stored result. Clusters go by name, so it also reads rightly from a subset of the genes."""

    adata: AnnData
    key: str

    @property
    def record(self) -> Mapping[str, Any]:
        return self.adata.uns[self.key]

    @property
    def params(self) -> Mapping[str, Any]:
        return self.record["params"]

    @property
    def clusters(self) -> list[str]:
        """All clusters of the model, also those with no gene in this subset."""
        return [str(name) for name in self.record["clusters"]]

    @property
    def labels(self) -> pd.Series:
        return self.adata.obs[self.key]

    @property
    def status(self) -> pd.Series:
        return self.adata.obs[f"{self.key}_status"]

    @property
    def confidence(self) -> pd.Series:
        return self.adata.obs[f"{self.key}_confidence"]

    @property
    def nearest(self) -> pd.Series:
        return self.adata.obs[f"{self.key}_nearest"]

    @property
    def membership(self) -> pd.DataFrame:
        return self.adata.obsm[f"{self.key}_membership"]

    @property
    def points(self) -> pd.DataFrame:
        """`condition` (empty without conditions) and `time` of each column of a profile."""
        return self.record["points"].astype({"condition": object})

    @property
    def conditions(self) -> list[str]:
        return self.points["condition"].unique().tolist()

    @property
    def time_unit(self) -> str:
        return str(self.record["time_unit"])

    @property
    def profiles(self) -> pd.DataFrame:
        """Clusters x points: the mean z-score of the genes that the model was fitted on."""
        return pd.DataFrame(self.record["profiles"], index=_names(self.clusters))

    @property
    def structure(self) -> str:
        return str(self.record["structure"])

    @property
    def convergence(self) -> pd.DataFrame:
        return self.record["convergence"]

    @property
    def ladder(self) -> pd.DataFrame:
        return self.record["ladder"]

    @property
    def gene_stability(self) -> pd.Series | None:
        return self.adata.obs.get(f"{self.key}_stability")

    @property
    def cluster_stability(self) -> pd.DataFrame | None:
        """Indexed by cluster, with the column `jaccard`."""
        return self.record.get("stability")

    @property
    def enrichment(self) -> pd.DataFrame | None:
        return self.record.get("enrichment")

    @property
    def model(self) -> Model:
        return Model.from_arrays(self.record["model"])

    def settings(self, *, seed: int, n_threads: int) -> Settings:
        """To fit again in the same way."""
        if self.structure == PREDICTED:
            raise ValueError(f"{self.key!r} was predicted, not fitted. Use its reference instead.")
        paper = None
        if "paper" in self.params:
            fields = {
                name: np.asarray(value).item() for name, value in self.params["paper"].items()
            }
            paper = PaperSettings(
                **(fields | {"threshold": None} if fields.pop("estimated") else fields)
            )
        method, resolution = self.params["method"], float(self.params["resolution"])
        return Settings(
            method=method, resolution=resolution, paper=paper, seed=seed, n_threads=n_threads
        )

    def labelling(self) -> Labelling:
        """In the model's order of clusters."""
        labelling = Labelling(
            codes_in(self.nearest, self.clusters).astype(np.int32),
            codes_in(self.status, STATUSES).astype(np.int8),
            self.membership[self.clusters].to_numpy(np.float32),
        )
        if not np.array_equal(labelling.labels, codes_in(self.labels, self.clusters)):
            raise ValueError(
                f"obs[{self.key!r}] was edited, and no longer agrees with its model. Keep your "
                "labels in another column, and run tl.crf_cluster again."
            )
        return labelling

    def scaling_for(self, samples: pd.Index) -> Scaling | None:
        """The stored log transform, if there is one and it covers these samples."""
        stored = self.record.get("scaling")
        if stored is None:
            return None
        known, factors = _names(stored["samples"]), np.asarray(stored["size_factors"])
        if known.tolist() != samples.tolist():
            if not known.is_unique or not samples.isin(known).all():
                return None
            factors = factors[known.get_indexer(samples)]
        return Scaling(factors, float(stored["pseudocount"]), str(stored["depth"]))

    def experiment(self) -> Experiment:
        """The values, read as they were for clustering."""
        params, scaling = self.params, self.scaling_for(self.adata.var_names)
        experiment = prepare(
            self.adata,
            time_key=str(params["time_key"]),
            condition_key=str(params["condition_key"]) or False,
            layer=str(params["layer"]) or None,
            transform=scaling or "none",
            time_unit=self.time_unit or None,
            condition_order=self.conditions,
        )
        same_points = np.array_equal(experiment.design.points().to_numpy(), self.points.to_numpy())
        if not same_points or (scaling is None and "scaling" in self.record):
            raise ValueError(
                f"The samples are no longer those that {self.key!r} was fitted on. "
                "Run tl.crf_cluster again."
            )
        return experiment
