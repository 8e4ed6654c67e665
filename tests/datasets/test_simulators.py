import anndata
import numpy as np
import pytest

from crf_anndata import datasets

SIMULATORS = ["toy", "sines", "example", "simulate", "simulate_counts"]


def class_means(adata):
    return adata.to_df().groupby(adata.obs["truth"], observed=True).mean().to_numpy()


@pytest.mark.parametrize("name", SIMULATORS)
def test_a_seed_fixes_the_draw_and_it_survives_h5ad(name, tmp_path):
    draw = getattr(datasets, name)
    draw(rng=1).write_h5ad(tmp_path / "a.h5ad")
    adata = anndata.read_h5ad(tmp_path / "a.h5ad")
    np.testing.assert_array_equal(adata.X, draw(rng=1).X)
    assert not np.array_equal(adata.X, draw(rng=2).X, equal_nan=True)
    assert adata.var["time"].dtype == float
    assert adata.obs["truth"].dtype == "category"


def test_toy_has_the_papers_centres_and_variance():
    adata = datasets.toy()
    centres = class_means(adata)
    assert adata.obs["truth"].value_counts().tolist() == [30] * 5
    np.testing.assert_allclose(centres[[0, 4]], [(40, 45, 100), (120, 50, 120)], atol=5)
    assert (adata.X - centres[adata.obs["truth"].cat.codes]).var() == pytest.approx(64, rel=0.2)


def test_sines_has_a_line_and_up_to_six_classes():
    np.testing.assert_allclose(class_means(datasets.sines())[4], np.linspace(-1, 1, 20), atol=0.1)
    assert datasets.sines(sizes=[10] * 6).shape == (60, 20)
    with pytest.raises(ValueError, match="use simulate"):
        datasets.sines(sizes=[10] * 7)


def test_example_has_distinct_responses_flat_genes_and_gaps():
    adata = datasets.example()
    assert np.triu(np.corrcoef(class_means(adata)), 1).max() < 0.8
    assert adata.obs["truth"].isna().mean() > 0.5
    assert 0 < np.isnan(adata.X).mean() < 0.01
    assert adata.uns["time_unit"] == "h"


@pytest.mark.parametrize("rng", range(3))
def test_forty_classes_are_distinct(rng):
    shapes = class_means(datasets.simulate([3] * 40, noise=0, rng=rng))
    assert np.triu(np.corrcoef(shapes), 1).max() < 0.75


def test_simulate_follows_its_settings():
    adata = datasets.simulate(
        [50, 20], times=[4, 0, 1], replicates=2, noise=0.5, n_flat=2000, missing=0.1
    )
    assert adata.var["time"].tolist() == [0, 0, 1, 1, 4, 4]
    assert adata.obs["truth"].value_counts().tolist() == [50, 20]
    assert np.isnan(adata.X).mean() == pytest.approx(0.1, abs=0.01)
    flat = adata.to_df()[adata.obs["truth"].isna()]
    assert flat.var(axis=1).mean() == pytest.approx(0.25, rel=0.1)
    assert datasets.simulate([], n_flat=10).obs["truth"].isna().all()


def test_counts_carry_their_depth():
    adata = datasets.simulate_counts(depth_fold=5, flat_share=0.8)
    flat = adata.obs["truth"].isna().to_numpy()
    depth = adata.var["depth"].to_numpy()
    assert flat.mean() == 0.8
    assert depth.max() / depth.min() == pytest.approx(5)
    totals = adata.X[flat].sum(axis=0) / depth
    np.testing.assert_allclose(totals, totals.mean(), rtol=0.05)


@pytest.mark.parametrize(
    "setting",
    [{"sizes": [0]}, {"sizes": []}, {"times": [1, 1]}, {"missing": 5}, {"replicates": 0}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        datasets.simulate(**setting)
