import anndata
import numpy as np
import pandas as pd
import pytest

import crf_anndata as crf


@pytest.fixture
def adata():
    adata = crf.datasets.simulate([60, 40, 30], times=[0, 1, 2, 4, 8, 16], replicates=2, n_flat=50)
    adata.X[0], adata.X[1] = np.nan, 3
    crf.tl.crf_cluster(adata)
    return adata


def replicate_means(adata):
    return adata.to_df().astype(float).T.groupby(adata.var["time"]).mean().T


def test_gene_measures_are_those_of_the_replicate_means(adata):
    table, means = crf.get.genes(adata).set_index("gene"), replicate_means(adata)
    assert list(table.index) == list(adata.obs_names)
    np.testing.assert_allclose(table["amplitude"], np.ptp(means.to_numpy(), axis=1), atol=1e-5)
    assert table["peak_time"][2:].tolist() == means[2:].idxmax(axis=1).tolist()
    assert table["status"][:2].tolist() == ["too many missing", "flat"]
    assert table[["cluster", "peak_time", "correlation"]][:2].isna().all(axis=None)


def test_cluster_measures_follow_from_their_genes(adata):
    genes, means = crf.get.genes(adata).set_index("gene"), replicate_means(adata)[2:]
    scores = means.sub(means.mean(axis=1), axis=0).div(means.std(axis=1), axis=0)
    centres = scores.groupby(genes["cluster"], observed=True).mean()
    for row in crf.get.clusters(adata).itertuples():
        own = genes[genes["cluster"] == row.cluster]
        correlation = scores.loc[own.index].corrwith(centres.loc[row.cluster], axis=1)
        np.testing.assert_allclose(own["correlation"], correlation, atol=1e-5)
        assert (row.size, row.peak_time) == (len(own), centres.loc[row.cluster].idxmax())
        assert row.coherence == pytest.approx(correlation.mean(), abs=1e-5)
        assert row.amplitude == pytest.approx(own["amplitude"].median())
        assert row.typical_genes == ", ".join(correlation.nlargest(5).index)
        others = centres.drop(row.cluster).corrwith(centres.loc[row.cluster], axis=1)
        assert row.most_similar == others.idxmax()
        assert row.similarity == pytest.approx(others.max(), abs=1e-5)


def test_next_cluster_is_the_runner_up():
    adata = crf.datasets.simulate([80] * 4, noise=0.8)
    crf.tl.crf_cluster(adata)
    table = crf.get.genes(adata).dropna(subset=["cluster", "next_cluster"])
    assert len(table) > 100
    for row in table.itertuples():
        membership = adata.obsm["crf_membership"].loc[row.gene]
        assert row.next_cluster == membership.drop(row.cluster).idxmax()


def test_stability_appears_once_measured(adata):
    assert "stability" not in crf.get.genes(adata)
    assert crf.get.clusters(adata)["stability"].isna().all()
    crf.tl.crf_stability(adata, n_resamples=3)
    assert crf.get.clusters(adata)["stability"].between(0.5, 1).all()
    np.testing.assert_array_equal(crf.get.genes(adata)["stability"], adata.obs["crf_stability"])


def test_a_subset_and_a_saved_copy_give_the_same_rows(adata, tmp_path):
    adata.write_h5ad(tmp_path / "saved.h5ad")
    saved = anndata.read_h5ad(tmp_path / "saved.h5ad")
    whole, part = crf.get.clusters(adata), crf.get.clusters(saved[saved.obs["crf"] == "2"])
    same = ["cluster", "size", "peak_time", "coherence", "typical_genes"]
    assert part[same].to_numpy().tolist() == whole[same][2:].to_numpy().tolist()
    assert part["most_similar"].isna().all()


@pytest.mark.filterwarnings("ignore:Observation names are not unique")
def test_annotation_and_repeated_names_come_along(adata):
    adata.obs_names = ["NA", "007", "007", *adata.obs_names[3:]]
    adata.obs["cluster"] = "mine"
    table = crf.get.genes(adata)
    assert table["gene"][:3].tolist() == ["NA", "007", "007"]
    assert list(table.columns[-2:]) == ["truth", "cluster_input"]


def test_peak_names_its_condition():
    adata = crf.datasets.simulate([60, 40], times=8)
    adata.var = pd.DataFrame(
        {"time": [0, 1, 2, 3] * 2, "condition": [*"aaaabbbb"]}, adata.var_names
    )
    crf.tl.crf_cluster(adata)
    expected = adata.var["condition"].to_numpy()[adata.X.argmax(axis=1)]
    assert crf.get.genes(adata)["peak_condition"].tolist() == list(expected)


def test_pure_noise_gives_an_empty_table_of_clusters(adata):
    noise = crf.datasets.simulate([], n_flat=300, replicates=2)
    with pytest.warns(UserWarning, match="No cluster"):
        crf.tl.crf_cluster(noise)
    assert crf.get.clusters(noise).empty
    assert list(crf.get.clusters(noise)) == list(crf.get.clusters(adata))
    assert crf.get.genes(noise)["cluster"].isna().all()
