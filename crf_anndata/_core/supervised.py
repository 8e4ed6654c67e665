"""Models from labels that someone chose: known classes, and the parts of a cluster to split."""

from __future__ import annotations

import numpy as np

from . import flat
from .auto import CONTINUUM, SEPARATED, fit_auto
from .calibration import Ballot, calibrate
from .centre_model import CentreModel
from .course import Course
from .features import Profiles
from .labelling import cluster_means
from .mean_field import unit_rows, weigh
from .model import Model
from .pipeline import peak_order
from .revision import Merge
from .settings import MIN_GENES


def _all_changing(profiles: Profiles, course: Course) -> flat.Screen:
    return flat.Screen(flat.NO_REPLICATES, profiles.varies, may_be_noise=False)


def fit_parts(members: Profiles, course: Course, n_parts: int | None, seed: int) -> CentreModel:
    """Vote again among one cluster's genes. Default: the classes that they hold, or two halves."""

    def recount(found: int, structure: str) -> int:
        return n_parts or (2 if structure == CONTINUUM else max(found, 2))

    parts, _ = fit_auto(
        members, course, seed=seed, n_threads=1, recount=recount, screen=_all_changing
    )
    means = cluster_means(members.shape, parts.weigh_up(members)[0].nearest, parts.n_clusters)
    held = np.flatnonzero(~np.isnan(means[:, 0]))
    return parts.select(held[peak_order(means[held], course)])


def fit_known(profiles: Profiles, labels: np.ndarray, course: Course) -> Model:
    """`profiles` all vary, and `labels` run from 0 with no gap.

    A class that holds separate patterns gets a centre for each, or their mean would fit neither.
    """
    order = np.random.default_rng(0).permutation(labels.size)
    profiles, labels = profiles.take(order), labels[order]
    half_amplitude = float(np.median(profiles.amplitude))
    patterns = [
        _patterns(profiles.take(labels == label), course, half_amplitude)
        for label in range(labels.max() + 1)
    ]
    centres = unit_rows(np.vstack(patterns))
    ballot = Ballot(centres, np.zeros(len(centres)), np.zeros(len(centres)))
    noise = flat.replicate_noise(profiles)
    merges = [
        Merge(label + np.arange(len(own))) for label, own in enumerate(patterns) if len(own) > 1
    ]
    return Model(
        calibrate(ballot, half_amplitude, profiles, profiles.varies, course, noise), tuple(merges)
    )


def _patterns(members: Profiles, course: Course, half_amplitude: float) -> np.ndarray:
    if members.amplitude.size >= 2 * MIN_GENES:
        model, search = fit_auto(members, course, seed=0, n_threads=1, screen=_all_changing)
        if search.structure == SEPARATED:
            return model.centres
    return (weigh(members.amplitude, half_amplitude) @ members.shape)[None]
