import numpy as np
import pytest
from scipy import sparse

import crf_anndata as crf
from crf_anndata.datasets import simulate, simulate_counts

from support import clustered, codes, course


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix])
def test_counts_become_logs_and_are_kept(convert):
    raw = np.array([[10, 20, 40], [100, 200, 400], [0, 7, 3], [50, 100, 200]])
    adata = course(convert(raw))
    crf.pp.normalize_counts(adata)
    np.testing.assert_allclose(adata.var["size_factor"], [0.5, 1, 2])
    offset = adata.uns["normalize_counts"]["pseudocount"]
    np.testing.assert_allclose(adata.X, np.log2(raw / [0.5, 1, 2] + offset))
    np.testing.assert_array_equal(sparse.csr_matrix(adata.layers["counts"]).toarray(), raw)


def test_the_log_evens_out_the_variance():
    adata = crf.pp.normalize_counts(simulate_counts(), copy=True)
    flat = adata[adata.obs["truth"].isna()]
    level, spread = flat.layers["counts"].mean(axis=1), flat.X.std(axis=1)
    assert np.median(spread[(level > 10) & (level < 40)]) == pytest.approx(
        np.median(spread[level > 1000]), rel=0.2
    )


def test_clustering_gives_the_same_with_or_without_this_step():
    raw = simulate_counts()
    logged = clustered(crf.pp.normalize_counts(raw, copy=True))
    np.testing.assert_array_equal(codes(logged), codes(clustered(raw)))


def test_depth_is_found_when_every_gene_has_a_zero():
    raw = np.random.default_rng(0).poisson(200, (600, 6)) * np.array([1, 2, 1, 4, 1, 1])
    raw[np.arange(600), np.arange(600) % 6] = 0
    factors = crf.pp.normalize_counts(course(raw), copy=True).var["size_factor"]
    np.testing.assert_allclose(factors / factors.iloc[0], [1, 2, 1, 4, 1, 1], rtol=0.25)


def test_given_size_factors_are_used():
    adata = course(np.full((5, 3), 80), spike_in=[1, 2, 4])
    crf.pp.normalize_counts(adata, size_factors="spike_in")
    np.testing.assert_allclose(
        2 ** adata.X[0] - adata.uns["normalize_counts"]["pseudocount"], [80, 40, 20]
    )


def test_it_refuses_to_log_twice():
    adata = crf.pp.normalize_counts(simulate_counts(), copy=True)
    with pytest.raises(ValueError, match="already on a log scale"):
        crf.pp.normalize_counts(adata)
    with pytest.raises(ValueError, match="negative"):
        crf.pp.normalize_counts(course(simulate().X - 10))
