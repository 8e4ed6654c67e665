"""Draw the manual's figures from the real Y5 data: `python benchmarks/readme_figure.py`."""

from pathlib import Path

from PIL import Image

import crf_anndata as crf

IMAGES = Path(__file__).parents[1] / "docs" / "images"

if __name__ == "__main__":
    adata = crf.datasets.y5()
    crf.tl.crf_cluster(adata)
    for name in ("profiles", "heatmap"):
        path = IMAGES / f"{name}.png"
        getattr(crf.pl, name)(adata, show=False).savefig(path, dpi=170)
        Image.open(path).convert("RGB").quantize(256).save(path, optimize=True)
