"""Noise that is correlated in time, or larger in some samples, misleads less once whitened."""

from __future__ import annotations

import numpy as np

_UNEVEN = 1.5  # the largest variance over the average, beyond what sampling explains
_RIDGE = 0.05


def whitener(
    responses: np.ndarray, directions: np.ndarray, weights: np.ndarray
) -> np.ndarray | None:
    """A symmetric matrix that evens out the noise about the classes; None if it is even already.

    `responses` are genes x features, `directions` classes x features, and `weights` classes x
    genes, summing to 1 for each gene.
    """
    n_genes, n_features = responses.shape
    along = directions @ responses.T
    fitted = directions.T @ ((weights * along) @ responses)
    scatter = responses.T @ responses - fitted - fitted.T
    scatter += (directions.T * (weights * along**2).sum(axis=1)) @ directions
    average = np.trace(scatter) / max(n_features - 2, 1)
    # Along its own class a gene's noise passes for amplitude; assume that it is average there.
    scatter += average * (directions.T * weights.mean(axis=1)) @ directions
    variances, axes = np.linalg.eigh(scatter)
    if average <= 0 or variances[-1] < _UNEVEN * average * (1 + np.sqrt(n_features / n_genes)) ** 2:
        return None
    relative = variances.clip(0) / average + _RIDGE + 3 * n_features / n_genes
    return axes / np.sqrt(relative) @ axes.T
