import h5py

import crf_anndata as crf


def test_a_result_adds_no_nullable_type_to_h5ad(tmp_path):
    adata = crf.datasets.simulate_counts()
    crf.tl.crf_cluster(adata)
    crf.tl.crf_stability(adata, n_resamples=2)
    adata.write_h5ad(tmp_path / "result.h5ad")
    encodings = {}
    with h5py.File(tmp_path / "result.h5ad") as file:
        file.visititems(lambda name, item: encodings.update({name: item.attrs["encoding-type"]}))
    assert "obs/crf" in encodings
    assert [name for name, kind in encodings.items() if kind.startswith("null")] == []
