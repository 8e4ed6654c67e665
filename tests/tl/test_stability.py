import numpy as np
import pytest

import crf_anndata as crf
from crf_anndata._core.stability import jaccard_table
from crf_anndata.datasets import simulate

from support import clustered, continuum


def jaccard(adata):
    crf.tl.crf_stability(adata, n_resamples=8)
    return adata.uns["crf"]["stability"]["jaccard"]


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_real_classes_are_stable(method):
    adata = clustered(simulate(noise=0.15), method=method, mask_obs=np.arange(500) > 9)
    assert jaccard(adata).min() > 0.95
    np.testing.assert_array_equal(adata.obs["crf_stability"].isna(), adata.obs["crf"].isna())
    assert adata.obs["crf_stability"].mean() > 0.95


def test_arbitrary_cuts_are_not():
    adata = clustered(continuum(), resolution=2)
    assert jaccard(adata).mean() < 0.85
    assert adata.obs["crf_stability"].corr(adata.obs["crf_confidence"]) > 0.2


def test_jaccard_counts_unassigned_genes_against_a_match():
    table = jaccard_table(np.array([0, 0, 0, 1, -1]), np.array([1, 1, -1, 0, 1]), 2)
    np.testing.assert_allclose(table, [[0, 2 / 4], [1, 0]])


def test_a_prediction_is_refused():
    with pytest.raises(ValueError, match="predicted, not fitted"):
        crf.tl.crf_stability(crf.tl.crf_predict(simulate(), clustered(simulate()), copy=True))
