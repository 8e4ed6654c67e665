import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from hypothesis import given
from hypothesis import strategies as st

import crf_anndata as crf


def labelled(**columns):
    obs = pd.DataFrame(columns)
    return AnnData(obs=obs.set_axis(obs.index.astype(str)))


def test_index_covers_the_genes_that_both_label():
    adata = labelled(crf=["a", "a", "b", "b", None], mclust=[0, 0, 1, 2, 0], known=[np.nan] * 5)
    adata.uns["crf"] = {"seconds": 2.0}
    found = crf.tl.compare(adata, ["crf", "mclust", "known"])
    assert found.ari.loc["crf", "mclust"] == found.ari.loc["mclust", "crf"] == pytest.approx(4 / 7)
    assert np.isnan(found.ari.loc["crf", "known"])
    assert found.n_genes.loc["crf"].tolist() == [4, 4, 0]
    assert found.crosstab.index.tolist() == ["a", "b", "unassigned"]
    assert found.crosstab.to_numpy().tolist() == [[2, 0, 0], [0, 1, 1], [1, 0, 0]]
    np.testing.assert_array_equal(found.seconds, [2, np.nan, np.nan])
    assert "0.571" in repr(found)


def test_cross_table_keeps_the_order_of_clusters():
    names = [str(number) for number in range(12)]
    adata = labelled(crf=pd.Categorical(names, [*names, "unused"]), mclust=range(12))
    table = crf.tl.compare(adata).crosstab
    assert table.index.tolist() == table.columns.tolist() == names


@given(st.lists(st.tuples(*[st.sampled_from(["x", "unassigned", None])] * 2), min_size=1))
def test_cross_table_counts_every_gene_once(pairs):
    first, second = zip(*pairs, strict=True)
    table = crf.tl.compare(labelled(crf=first, mclust=second)).crosstab
    assert table.to_numpy().sum() == len(pairs)
    assert table.shape == (len(set(first)), len(set(second)))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("crf", "two or more"),
        (["crf", "crf"], "two or more"),
        (["crf", "mclust"], "no column 'mclust'"),
        (["crf", "score"], "measurements"),
    ],
)
def test_bad_keys(keys, message):
    with pytest.raises(ValueError, match=message):
        crf.tl.compare(labelled(crf=["a", "b"], score=[0.5, 0.7]), keys)
