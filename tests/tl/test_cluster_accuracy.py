"""What the default finds, on each kind of structure."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

import crf_anndata as crf
from crf_anndata.datasets import simulate

from support import ari, clustered, codes, continuum, course, n_clusters

CLASSES = {
    "two": {"sizes": [400, 250], "times": 8},
    "forty": {"sizes": [80] * 40, "times": 20},
    "dominant": {"sizes": [5000, 100, 100, 60]},
    "thirty genes": {"sizes": [10, 10, 10]},
    "three times": {"sizes": [100] * 3, "times": 3, "noise": 0.15},
    "two times": {"sizes": [100] * 2, "times": 2, "replicates": 3, "n_flat": 500, "noise": 0.15},
    "long": {"sizes": [150] * 8, "times": 120, "noise": 1.0},
    "gaps": {"sizes": [150] * 6, "times": 16, "missing": 0.15},
    "a few flat": {"sizes": [60, 40, 30], "n_flat": 40, "noise": 0.15},
    "mostly flat": {"sizes": [200] * 5, "n_flat": 14_000},
    "mostly flat, replicated": {"sizes": [200] * 5, "n_flat": 4000, "replicates": 2, "noise": 0.4},
}


@pytest.mark.parametrize("rng", [0, 1])
@pytest.mark.parametrize("name", CLASSES)
def test_classes_are_found_and_counted(name, rng):
    adata = clustered(simulate(**CLASSES[name], rng=rng))
    assert n_clusters(adata) == len(CLASSES[name]["sizes"])
    assert ari(adata) > 0.95


@pytest.mark.parametrize("rng", range(3))
def test_forty_genes_among_thirty_thousand_get_their_own_cluster(rng):
    adata = clustered(simulate([6000] * 5 + [40], noise=0.4, rng=rng))
    rare = codes(adata, "truth") == 5
    found = codes(adata) == np.bincount(codes(adata)[rare] + 1).argmax() - 1
    assert (rare & found).sum() / (rare | found).sum() > 0.8


@pytest.mark.parametrize("amplitude_spread", [0.0, 1.0])
def test_genes_that_follow_one_curve_are_one_cluster(amplitude_spread):
    rng = np.random.default_rng(0)
    values = np.sin(np.linspace(0, 3, 10)) * rng.lognormal(1, amplitude_spread, (3000, 1))
    assert n_clusters(clustered(course(values + rng.normal(0, 0.2, values.shape)))) == 1


def test_overlapping_classes_spread_evenly_around_three_times_are_not_noise():
    rng = np.random.default_rng(0)
    angles = rng.normal(np.repeat(np.arange(5), 80) * 2 * np.pi / 5, 0.2)
    assert (
        4
        <= n_clusters(clustered(course(np.cos(angles[:, None] + np.arange(3) * 2 * np.pi / 3))))
        <= 6
    )


def test_curves_without_noise_are_told_apart():
    shapes = np.array([[0, 1, 2, 3, 4.5], [4.5, 3, 2, 1, 0], [0, 3, 4.5, 3, 0]])
    adata = clustered(course(np.repeat(shapes, 30, axis=0)))
    assert adata.obs["crf"].tolist() == ["2"] * 30 + ["0"] * 30 + ["1"] * 30


@pytest.mark.parametrize(("n_times", "replicates"), [(3, 1), (12, 1), (60, 1), (2, 3), (6, 3)])
def test_pure_noise_gives_no_cluster_and_says_so(n_times, replicates):
    rng = np.random.default_rng(0)
    values = rng.standard_t(5, (1500, n_times * replicates)) * rng.lognormal(0, 0.3, (1500, 1))
    adata = course(values, np.repeat(np.arange(n_times), replicates))
    with pytest.warns(UserWarning, match="No cluster was found"):
        crf.tl.crf_cluster(adata)
    assert (adata.obs["crf_status"] == "flat").all()
    assert adata.obsm["crf_membership"].shape == (1500, 0)


def test_replicates_tell_a_small_steady_change_from_a_large_noisy_one():
    rng, times = np.random.default_rng(0), np.repeat(np.arange(6), 4)
    steady = 0.1 * times + rng.normal(0, 0.04, (200, 24))
    adata = clustered(course(np.vstack([steady, rng.normal(0, 1, (800, 24))]), times))
    assigned = adata.obs["crf"].notna()
    assert assigned[:200].mean() > 0.97
    assert assigned[200:].mean() < 0.03


def test_weak_responses_that_share_shapes_are_not_flat():
    adata = clustered(simulate([300] * 3, times=8, replicates=3, noise=2.5))
    assert adata.obs["crf"].notna().mean() > 0.95


def test_donors_with_their_own_levels_do_not_hide_a_response():
    adata = simulate([100] * 3, times=8, replicates=3, n_flat=600)
    adata.var = adata.var[["time"]].assign(donor=adata.var.groupby("time").cumcount())
    adata.X += np.random.default_rng(0).normal(0, 3, (900, 3))[:, adata.var["donor"]]
    assert ari(clustered(adata)) > 0.95


def test_one_wild_value_does_not_move_a_gene():
    adata = simulate([200] * 4, times=14)
    adata.X[np.arange(28), np.arange(28) % 14] += 12
    assert adjusted_rand_score(codes(adata, "truth")[:28], codes(clustered(adata))[:28]) > 0.85


def test_a_gene_that_fits_nothing_is_an_outlier_with_a_nearest_cluster():
    adata = simulate()
    adata.X[0] = 3 * (-1) ** np.arange(12)
    gene = clustered(adata).obs.iloc[0]
    assert gene["crf_status"] == "outlier"
    assert pd.isna(gene["crf"])
    assert gene["crf_nearest"] == adata.obsm["crf_membership"].iloc[0].idxmax()


def test_a_continuum_is_cut_into_a_few_arcs():
    adata = clustered(continuum())
    assert adata.uns["crf"]["structure"] == "continuum"
    assert 4 <= n_clusters(adata) <= 6
    assert adata.obs["crf"].notna().mean() > 0.97


def test_a_rare_class_beside_a_continuum_gets_its_own_cluster():
    rare = 2 * (-1) ** np.arange(16) + np.random.default_rng(0).normal(0, 0.3, (40, 16))
    labels = codes(clustered(course(np.vstack([rare, continuum(30_000).X]))))
    assert set(labels[:40]) == {labels[0]} != {-1}
    assert (labels == labels[0]).sum() < 80


def test_in_a_genome_most_genes_that_only_drift_are_flat():
    drift = np.random.default_rng(0).normal(0, 0.1, (3000, 16))
    drift += np.roll(drift, 1, axis=1) / 2
    assigned = clustered(course(np.vstack([continuum(1500).X, drift]))).obs["crf"].notna()
    assert assigned[:1500].mean() > 0.95
    assert assigned[1500:].mean() < 0.5


@pytest.mark.parametrize("make", [continuum, simulate, lambda: simulate([300] * 5, noise=1.4)])
def test_resolution_gives_steadily_more_clusters(make):
    adata = make()
    counts = [n_clusters(clustered(adata, resolution=value)) for value in (0.3, 0.6, 1, 1.5, 2, 4)]
    assert np.all(np.diff(counts) > 0)
    assert counts[4] == 2 * counts[2]


def test_the_grid_that_trends_are_smoothed_on_hardly_matters():
    spline = CubicSpline(np.arange(16), continuum().X + simulate([200] * 3, times=16).X, axis=1)
    coarse, fine = (clustered(course(spline(np.linspace(0, 15, n)))) for n in (50, 200))
    assert adjusted_rand_score(codes(coarse), codes(fine)) > 0.85


@pytest.mark.parametrize("rng", range(3))
def test_confidence_is_calibrated_where_classes_overlap(rng):
    adata = clustered(simulate([400] * 6, noise=1.5, rng=rng))
    obs = adata.obs.dropna(subset="crf")
    majority = obs.groupby("crf", observed=True)["truth"].transform(lambda truth: truth.mode()[0])
    right = (majority.astype(str) == obs["truth"].astype(str)).to_numpy()
    bins = (obs["crf_confidence"] * 9.999).astype(int)
    assert 0.1 < 1 - right.mean() < 0.3
    assert np.abs(np.bincount(bins, right - obs["crf_confidence"])).sum() / len(obs) < 0.05


@pytest.mark.parametrize("pool_size", [10, 18])
def test_the_papers_method_errs_under_two_percent_on_its_toy(pool_size):
    paper = crf.PaperSettings(pool_size=pool_size, n_similar=1, features="values")
    errors = []
    for rng in range(60):
        adata = clustered(crf.datasets.toy(rng=rng), method="paper", paper=paper, rng=rng)
        errors.append(error_rate(adata))
    assert np.mean(errors) < 0.02


def error_rate(adata):
    table = pd.crosstab(codes(adata), codes(adata, "truth")).to_numpy()
    return 1 - table[linear_sum_assignment(-table)].sum() / adata.n_obs


@pytest.mark.public_data
@pytest.mark.parametrize(
    ("name", "method", "least"),
    [("y5", "auto", 0.4808), ("galactose", "auto", 0.9478), ("y5", "paper", 0.43)],
)
def test_real_data(name, method, least):
    adata = getattr(crf.datasets, name)()
    assert np.median([ari(clustered(adata, method=method, rng=rng)) for rng in range(10)]) >= least
