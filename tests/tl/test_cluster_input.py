"""Experiments as users hold them, and what is refused."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import crf_anndata as crf
from crf_anndata.datasets import simulate

from support import ari, clustered, codes, course, n_clusters


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["12M", "6M", "21M", "18M"], [6, 12, 18, 21]),
        (["1h", "30min", "1d", "0min"], [0, 1, 2, 48]),
        (pd.Categorical(list("bdca"), list("dcba"), ordered=True), [0, 1, 2, 3]),
        (pd.to_timedelta([2, 0, 8, 1], unit="h"), [0, 1, 2, 8]),
    ],
)
def test_times_keep_their_real_order_and_spacing(times, expected):
    adata = clustered(course(simulate([50, 50], times=4).X, times))
    found = adata.uns["crf"]["points"]["time"].to_numpy()
    np.testing.assert_allclose(found / found[-1], np.array(expected) / expected[-1])


def read_only(values):
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    "convert",
    [sparse.csr_matrix, sparse.csc_array, np.asfortranarray, read_only, np.float32, np.ma.array,
     lambda values: values.astype(object)],
)  # fmt: skip
def test_any_container_gives_the_same_labels(convert):
    plain = clustered(simulate())
    np.testing.assert_array_equal(codes(clustered(course(convert(plain.X.copy())))), codes(plain))


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("copy", [False, True])
def test_a_backed_file(tmp_path, convert, copy):
    plain = clustered(simulate(), mask_obs=np.arange(500) > 20)
    course(convert(plain.X)).write_h5ad(tmp_path / "genes.h5ad")
    backed = anndata.read_h5ad(tmp_path / "genes.h5ad", backed="r")
    result = crf.tl.crf_cluster(backed, mask_obs=np.arange(500) > 20, copy=copy)
    np.testing.assert_array_equal(codes(result if copy else backed), codes(plain))
    backed.file.close()


def test_a_view_gets_the_result_and_its_parent_does_not():
    parent = simulate()
    assert ari(clustered(parent[::2])) > 0.95
    assert "crf" not in parent.obs
    assert "crf" not in parent.uns


def test_a_layer_is_used_in_place_of_x():
    adata = simulate()
    adata.layers["log"], adata.X = adata.X.copy(), np.zeros(adata.shape)
    assert ari(clustered(adata, layer="log")) > 0.95


def test_a_table_of_integers():
    adata = simulate()
    adata.X = np.rint(10 * (adata.X - adata.X.mean())).astype(np.int32)
    assert ari(clustered(adata)) > 0.95


@pytest.mark.filterwarnings("ignore:.*names are not unique")
def test_gene_names_come_back_as_given():
    adata = simulate([20, 20])
    names = ["mt-Co1", "NA", "1-Mar", "007", "twice", "twice", *adata.obs_names[6:]]
    adata.obs_names = names
    assert (
        clustered(adata).obs_names.tolist() == adata.obsm["crf_membership"].index.tolist() == names
    )


def test_each_gene_that_is_left_out_has_a_reason():
    adata = simulate()
    expected = codes(clustered(adata.copy()))[3:5]
    adata.X[0], adata.X[1], adata.X[2, :8] = np.nan, 5.1, -np.inf
    adata.X[3, 5], adata.X[4, 0] = np.nan, np.inf
    crf.tl.crf_cluster(adata, mask_obs=np.arange(500) != 5)
    assert adata.obs["crf_status"][:6].tolist() == [
        "too many missing", "flat", "too many missing", "assigned", "assigned", "masked",
    ]  # fmt: skip
    np.testing.assert_array_equal(codes(adata)[3:5], expected)


def test_a_mask_in_another_order_is_matched_by_name():
    adata = simulate()
    mask = pd.Series(np.arange(500) < 300, adata.obs_names)
    status = clustered(adata, mask_obs=mask[::-1]).obs["crf_status"]
    np.testing.assert_array_equal(status != "masked", mask)


def two_conditions(name, times=(0, 1, 2, 3, 4), other_times=(0, 1, 2, 3, 4)):
    """Two classes that are alike on average, and differ only in which condition responds."""
    both, is_first = (
        np.array([*times, *other_times]),
        np.arange(len(times) + len(other_times)) < len(times),
    )
    values = np.repeat([both * is_first, both * ~is_first], 100, axis=0)
    values = values + np.random.default_rng(0).normal(0, 0.2, values.shape)
    adata = course(values, both, **{name: np.where(is_first, "wt", "mutant")})
    adata.obs["truth"] = pd.Categorical(np.repeat(["wt", "mutant"], 100))
    return adata


@pytest.mark.parametrize("other_times", [(0, 1, 2, 3, 4), (0.5, 2.5, 5), (1, 2, 3, 4)])
def test_a_column_named_condition_is_used(other_times):
    adata = clustered(two_conditions("condition", other_times=other_times))
    assert ari(adata) == 1
    assert adata.uns["crf"]["params"]["condition_key"] == "condition"


@pytest.mark.parametrize(
    "name", ["strain", "pathogen", "stage", "mouse strain", "sample_type", "x"]
)
def test_other_groups_are_never_averaged_silently(name):
    adata = two_conditions(name)
    with pytest.raises(ValueError, match=f"condition_key='{name}'"):
        crf.tl.crf_cluster(adata)
    assert ari(clustered(adata, condition_key=name)) == 1
    assert len(clustered(adata, condition_key=False, method="paper").uns["crf"]["points"]) == 5


@pytest.mark.parametrize("name", ["Replicate", "batch", "donor_id", "lane", "n_cells"])
def test_replicates_are_not_taken_for_conditions(name):
    adata = simulate(replicates=2)
    adata.var = adata.var[["time"]].assign(**{name: [1, 2] * 12})
    assert len(clustered(adata).uns["crf"]["points"]) == 12


def test_conditions_are_scaled_together():
    rise = np.arange(5.0)
    values = np.repeat([[*rise, *(rise / 5)], [*(rise / 5), *rise]], 100, axis=0)
    values = values + np.random.default_rng(0).normal(0, 0.1, values.shape)
    assert (
        n_clusters(clustered(course(values, np.tile(rise, 2), condition=np.repeat(["a", "b"], 5))))
        == 2
    )


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_a_time_zero_that_belongs_to_no_condition(method):
    adata = two_conditions("condition", other_times=(1, 2, 3, 4))
    adata.var.loc["s0", "condition"] = None
    assert ari(clustered(adata, method=method)) == 1


def test_one_replicate_lost():
    assert ari(clustered(simulate(replicates=2, n_flat=500)[:, 1:].copy())) > 0.95


def with_times(times):
    return lambda adata: course(adata.X[:, : len(times)], times)


def with_text(adata):
    values = adata.X.astype(object)
    values[3, 2] = "n.d."
    return course(values)


def mostly_unusable(adata):
    adata.X[4:300], adata.X[300:] = np.nan, 1.5
    return adata


PAPER = {"method": "paper"}
REFUSALS = [
    (lambda adata: adata.T.copy(), {}, r"`adata = adata\.T`"),
    (None, {"time_key": "hour"}, "no column 'hour'.*time_key"),
    (with_times(["0h", "soon", "2h"]), {}, "'soon'"),
    (with_times([0, np.nan, 2]), {}, "s1"),
    (with_times([1, 1, 1]), {}, "at least 2 distinct times"),
    (with_times([0, 1]), {}, "2 times and no replicates"),
    (with_text, {}, "'n.d.' in sample 's2'"),
    (mostly_unusable, {}, r"4 of 500 remain \(296 have too many missing values, 200 are constant"),
    (lambda adata: adata[:0].copy(), {}, "no genes"),
    (
        lambda adata: course(sparse.csr_array((20, 2001))),
        {},
        "2,001 distinct times are past the limit",
    ),
    (lambda adata: course(sparse.csr_array((20, 20_001))), {}, "bin_pseudotime"),
    (None, {"layer": "counts"}, "not in adata.layers"),
    (None, {"condition_key": "strain"}, "not a column of var"),
    (None, {"mask_obs": [True, False]}, "each of the 500 genes"),
    (None, {"mask_obs": np.arange(500)}, "True or False"),
    (None, {"mask_obs": pd.array([None] + [True] * 499)}, "missing values"),
    (None, {"mask_obs": np.zeros(500, bool)}, "False for every gene"),
    (None, {"resolution": 0}, "above 0"),
    (None, {"resolution": 1000}, "past the limit"),
    (None, {"method": "kmeans"}, "one of 'auto', 'paper'"),
    (None, {"transform": "sqrt"}, "one of 'auto'"),
    (None, {"rng": -1}, "whole number"),
    (None, {"n_threads": 0}, "whole number"),
    (None, {"key_added": "a/b"}, "without '/'"),
    (None, {"paper": crf.PaperSettings()}, "only with method='paper'"),
    (None, PAPER | {"resolution": 2}, "only with method='auto'"),
    (None, PAPER | {"paper": crf.PaperSettings(pool_size=500)}, "lower it"),
    (None, PAPER | {"paper": crf.PaperSettings(pool_size=4, n_similar=3)}, "no room"),
]


@pytest.mark.parametrize(("spoil", "options", "message"), REFUSALS)
def test_bad_input_is_named_and_nothing_is_written(spoil, options, message):
    adata = spoil(simulate()) if spoil else simulate()
    before = list(adata.obs), list(adata.obsm), list(adata.uns)
    with pytest.raises(ValueError, match=message):
        crf.tl.crf_cluster(adata, **options)
    assert (list(adata.obs), list(adata.obsm), list(adata.uns)) == before


@pytest.mark.parametrize(
    "options",
    [{"pool_size": 2.5}, {"features": "ranks"}, {"tolerance": 1}, {"threshold": 1, "n_probes": 5}],
)
def test_bad_paper_settings_are_named(options):
    with pytest.raises(ValueError, match=list(options)[-1]):
        crf.PaperSettings(**options)


def test_an_array_is_pointed_to_the_estimator():
    with pytest.raises(TypeError, match="CRFClustering"):
        crf.tl.crf_cluster(np.zeros((20, 5)))
