"""Fit on a sample of the genes, then label them all block by block."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from . import features
from .auto import NO_STRUCTURE, Search, Step, fit_auto
from .counts import Scaling
from .course import Course
from .features import Profiles
from .labelling import Labelling, Status, cluster_means
from .model import Model
from .paper import fit_paper
from .runtime import Progress, parallel_map, spans
from .settings import MAX_CLUSTERS, MIN_GENES, PaperSettings, Settings

PILOT_GENES = 65_536  # more than any genome's annotation, so that a genome is fitted whole
_PILOT_VALUES = 2**24
_BLOCK_VALUES = 2**18
PAPER = "paper"


class Rows:
    """Genes x samples in any matrix whose rows can be sliced: dense, sparse, or on disk."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix
        self.n_genes, self.n_samples = matrix.shape
        self.blocks = spans(self.n_genes, max(_BLOCK_VALUES // max(self.n_samples, 1), 1))

    def take(self, rows: np.ndarray) -> np.ndarray:
        """Rows, which are ascending, as a dense array."""
        if rows.size == self.n_genes:
            return dense(self.matrix[: self.n_genes])
        if isinstance(self.matrix, np.ndarray) or sparse.issparse(self.matrix):
            return dense(self.matrix[rows])
        parts = [(block, rows_within(rows, block)) for block in self.blocks]
        return np.vstack([dense(self.matrix[block])[part] for block, part in parts if part.size])

    def for_each_block(
        self,
        compute: Callable[[np.ndarray], Any],
        keep: Callable[[slice, Any], None],
        n_threads: int,
    ) -> None:
        def process(block: slice) -> None:
            keep(block, compute(dense(self.matrix[block])))

        parallel_map(process, self.blocks, n_threads)


def dense(block: Any) -> np.ndarray:
    block = block.toarray() if sparse.issparse(block) else block
    return np.asarray(np.ma.filled(np.asanyarray(block, dtype=np.float64), np.nan))


def rows_within(rows: np.ndarray, block: slice) -> np.ndarray:
    return rows[slice(*np.searchsorted(rows, [block.start, block.stop]))] - block.start


@dataclass(frozen=True)
class Reader:
    """Turns raw rows into profiles, the same way for every block."""

    course: Course
    scaling: Scaling | None = None

    def __call__(self, values: np.ndarray) -> Profiles:
        return features.summarize(self.scaling(values) if self.scaling else values, self.course)


class Fit(NamedTuple):
    model: Model
    labelling: Labelling  # of the genes that it was fitted on
    mean_levels: np.ndarray  # clusters x points: mean z-scores
    search: Search


def choose_pilot(rows: Rows, mask: np.ndarray | None, seed: int) -> np.ndarray:
    """The ascending rows to fit on."""
    n_eligible = rows.n_genes if mask is None else int(mask.sum())
    most = min(PILOT_GENES, max(_PILOT_VALUES // rows.n_samples, 2000))
    if n_eligible <= most:
        chosen = np.arange(n_eligible)
    else:  # one gene from each of equal stretches: already sorted, and no array of all rows
        edges = np.linspace(0, n_eligible, most + 1).astype(np.int64)
        chosen = np.random.default_rng(seed).integers(edges[:-1], edges[1:])
    return chosen if mask is None else np.flatnonzero(mask)[chosen]


def fit(profiles: Profiles, course: Course, settings: Settings) -> Fit:
    require_enough_genes(profiles)
    if settings.method == "paper":
        paper = settings.paper or PaperSettings()
        pool_model, labelling, run = fit_paper(
            profiles, course, paper, settings.seed, settings.n_threads
        )
        step = Step(run, run.history[-1].clusters, pool_model.n_clusters, -run.history[-1].energy)
        return in_peak_order(Model(pool_model), labelling, profiles, course, Search(PAPER, [step]))
    centre_model, search = fit_auto(
        profiles,
        course,
        seed=settings.seed,
        n_threads=settings.n_threads,
        recount=lambda found, _: int(np.clip(round(found * settings.resolution), 1, MAX_CLUSTERS)),
    )
    model = Model(centre_model)
    return in_peak_order(model, model.label(profiles, course), profiles, course, search)


def require_enough_genes(profiles: Profiles) -> None:
    n_genes, n_usable = profiles.amplitude.size, int(profiles.varies.sum())
    if n_usable < MIN_GENES:
        n_gappy = int((~profiles.measured).sum())
        raise ValueError(
            f"Clustering needs at least {MIN_GENES} usable genes, and {n_usable} of {n_genes} "
            f"remain ({n_gappy} have too many missing values, {n_genes - n_usable - n_gappy} are "
            "constant). Give more genes, and check that genes are the rows."
        )


def in_peak_order(
    model: Model, labelling: Labelling, profiles: Profiles, course: Course, search: Search
) -> Fit:
    """Number the clusters by the time of their peak, and drop any that won no gene."""
    means = mean_levels(profiles, labelling.labels, model.n_clusters)
    held = np.flatnonzero(~np.isnan(means[:, 0]))
    if held.size < model.n_clusters:
        model = Model(model.vote.select(held))
        if held.size == 0:
            search = search._replace(structure=NO_STRUCTURE)
        labelling = _without_others(labelling, held, model.label(profiles, course))
        return in_peak_order(model, labelling, profiles, course, search)
    order = peak_order(means, course)
    return Fit(Model(model.vote.select(order)), labelling.reordered(order), means[order], search)


def peak_order(means: np.ndarray, course: Course) -> np.ndarray:
    """Profiles that peak at the same time go by the centre of mass of their high part."""
    height = means.clip(0) ** 2 + 1e-12
    centre_of_mass = height @ course.times / height.sum(axis=1)
    return np.lexsort((centre_of_mass, course.times[means.argmax(axis=1)]))


def _without_others(labelling: Labelling, held: np.ndarray, fresh: Labelling) -> Labelling:
    """Assigned genes keep their cluster; the rest take what the smaller model says of them."""
    assigned = labelling.status == Status.ASSIGNED
    odds = labelling.membership[assigned][:, held]
    nearest = np.searchsorted(held, labelling.nearest[assigned])
    fresh.put(
        assigned, Labelling(nearest, labelling.status[assigned], odds / odds.sum(axis=1)[:, None])
    )
    return fresh


def mean_levels(profiles: Profiles, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    return cluster_means(profiles.shape, labels, n_clusters) * np.sqrt(profiles.shape.shape[1])


@dataclass(frozen=True)
class _Labeller:
    """Picklable, so that it can be sent to other machines."""

    model: Model
    reader: Reader

    def __call__(self, values: np.ndarray) -> Labelling:
        return self.model.label(self.reader(values), self.reader.course)


def label_all(rows: Rows, reader: Reader, model: Model, n_threads: int) -> Labelling:
    whole = Labelling(
        np.empty(rows.n_genes, np.int32),
        np.empty(rows.n_genes, np.int8),
        np.empty((rows.n_genes, model.n_clusters), np.float32),
    )
    with Progress(rows.n_genes, "gene") as progress:

        def keep(block: slice, part: Labelling) -> None:
            whole.put(block, part)
            progress.advance(block.stop - block.start)

        rows.for_each_block(_Labeller(model, reader), keep, n_threads)
    return whole


def extend(
    fitted: Fit,
    pilot: np.ndarray,
    rows: Rows,
    reader: Reader,
    mask: np.ndarray | None,
    n_threads: int,
) -> Labelling:
    """The labelling of every row, given that of the pilot."""
    if pilot.size == rows.n_genes:
        return fitted.labelling
    if mask is not None and pilot.size == mask.sum():
        whole = Labelling.blank(rows.n_genes, fitted.model.n_clusters, Status.MASKED)
    else:
        whole = label_all(rows, reader, fitted.model, n_threads)
        if mask is not None:
            whole.set_aside(~mask, Status.MASKED)
    whole.put(pilot, fitted.labelling)
    return whole
