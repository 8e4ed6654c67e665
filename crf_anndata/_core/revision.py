"""Splits and merges that a user made, replayed on any gene's memberships.

Each keeps the order of a gene's odds between the clusters that it does not touch, and the best of
the touched ones keeps its odds against those. So no other cluster gains or loses a gene.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .centre_model import CentreModel
from .features import Profiles
from .labelling import Labelling


@dataclass(frozen=True)
class Merge:
    """The clusters become one, in the column of the first."""

    clusters: np.ndarray  # ascending

    def apply(self, labelling: Labelling, profiles: Profiles | None = None) -> Labelling:
        membership = labelling.membership.copy()
        membership[:, self.clusters[0]] = membership[:, self.clusters].max(axis=1)
        codes = np.arange(membership.shape[1])
        codes[self.clusters] = self.clusters[0]
        codes = np.append(np.unique(codes, return_inverse=True)[1], -1).astype(np.int32)
        membership = _normalized(np.delete(membership, self.clusters[1:], axis=1))
        return Labelling(codes[labelling.nearest], labelling.status, membership)


@dataclass(frozen=True)
class Split:
    """The first part keeps the cluster's column; the others are added at the end."""

    cluster: int
    parts: CentreModel

    def apply(self, labelling: Labelling, profiles: Profiles) -> Labelling:
        within, _ = self.parts.weigh_up(profiles)
        shares = within.membership / within.membership.max(axis=1, keepdims=True)
        shares *= labelling.membership[:, [self.cluster]]
        membership = np.hstack([labelling.membership, shares[:, 1:]])
        membership[:, self.cluster] = shares[:, 0]
        moved = (labelling.nearest == self.cluster) & (within.nearest > 0)
        nearest = np.where(
            moved, within.nearest - 1 + labelling.membership.shape[1], labelling.nearest
        )
        return Labelling(nearest.astype(np.int32), labelling.status, _normalized(membership))


def _normalized(odds: np.ndarray) -> np.ndarray:
    return odds / odds.sum(axis=1, keepdims=True)
