"""What several test modules share."""

import anndata
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import crf_anndata as crf


def course(values, times=None, **columns):
    times = np.arange(values.shape[1]) if times is None else times
    samples = [f"s{index}" for index in range(values.shape[1])]
    return anndata.AnnData(values, var=pd.DataFrame({"time": times, **columns}).set_axis(samples))


def codes(adata, key="crf"):
    return adata.obs[key].cat.codes.to_numpy()


def clustered(adata, **options):
    crf.tl.crf_cluster(adata, **options)
    return adata


def n_clusters(adata):
    return adata.obs["crf"].nunique()


def ari(adata, key="crf"):
    return adjusted_rand_score(codes(adata, "truth"), codes(adata, key))


def continuum(n_genes=600, rng=0):
    """Waves of every phase, with noise that differs from gene to gene."""
    random = np.random.default_rng(rng)
    waves = np.sin(np.linspace(0, 4 * np.pi, 16) + random.uniform(0, 2 * np.pi, (n_genes, 1)))
    return course(
        waves + random.normal(size=waves.shape) * random.lognormal(-1.3, 0.5, (n_genes, 1))
    )


def assert_consistent(adata):
    """Labels, status, confidence and memberships all tell one story."""
    obs, membership = adata.obs, adata.obsm["crf_membership"]
    assigned = (obs["crf_status"] == "assigned").to_numpy()
    np.testing.assert_array_equal(obs["crf"].notna(), assigned)
    assert list(membership.columns) == list(obs["crf"].cat.categories)
    np.testing.assert_allclose(membership[assigned].sum(axis=1), 1, atol=1e-5)
    of_label = membership.to_numpy()[assigned, codes(adata)[assigned]]
    np.testing.assert_array_equal(of_label, obs["crf_confidence"][assigned])
    np.testing.assert_array_equal(membership[assigned].max(axis=1), obs["crf_confidence"][assigned])
