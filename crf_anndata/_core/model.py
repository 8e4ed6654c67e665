"""Everything needed to label a gene, and its form as plain arrays for storage."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .centre_model import CentreModel
from .course import Course
from .features import Profiles
from .labelling import Labelling
from .paper import PoolModel
from .revision import Merge, Split


@dataclass(frozen=True)
class Model:
    vote: CentreModel | PoolModel
    revisions: tuple[Merge | Split, ...] = ()

    @property
    def n_clusters(self) -> int:
        return self.vote.n_clusters + sum(
            step.parts.n_clusters - 1 if isinstance(step, Split) else 1 - step.clusters.size
            for step in self.revisions
        )

    def label(self, profiles: Profiles, course: Course) -> Labelling:
        labelling = self.vote.label(profiles, course)
        for revision in self.revisions:
            labelling = revision.apply(labelling, profiles)
        return labelling

    def revised(self, revision: Merge | Split) -> Model:
        return Model(self.vote, (*self.revisions, revision))

    def to_arrays(self) -> dict[str, Any]:
        kind = "centres" if isinstance(self.vote, CentreModel) else "pool"
        revisions = {str(index): asdict(step) for index, step in enumerate(self.revisions)}
        return {kind: asdict(self.vote), "revisions": revisions}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Model:
        vote: CentreModel | PoolModel
        if "centres" in stored:
            vote = CentreModel(**_plain(stored["centres"]))
        else:
            vote = PoolModel(**_plain(stored["pool"]))
        steps = [stored["revisions"][str(index)] for index in range(len(stored["revisions"]))]
        return cls(vote, tuple(map(_revision, steps)))


def _revision(stored: Mapping[str, Any]) -> Merge | Split:
    if "parts" in stored:
        return Split(int(stored["cluster"]), CentreModel(**_plain(stored["parts"])))
    return Merge(np.asarray(stored["clusters"]))


def _plain(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Python scalars and writable arrays, so that kernels need no second compilation."""
    return {
        name: np.array(value) if np.ndim(value) else np.asarray(value).item()
        for name, value in fields.items()
    }
