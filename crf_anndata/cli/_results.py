"""The files that a run leaves."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import anndata
import click
import h5py

from .. import get
from ..get._courses import Courses, read_courses
from ..get._tables import cluster_table, gene_table
from . import _report
from ._folder import Destination, writing_to
from ._job import Job
from ._messages import printable
from ._prose import outcome, steps
from ._tsv import write_tsv

if TYPE_CHECKING:
    from anndata import AnnData

H5AD, REPORT = "result.h5ad", "report.html"
_KEPT_FIGURES = ("profiles", "heatmap", "enrichment")  # the others are only in the report
_MEASURES = ["confidence", "stability", "correlation", "amplitude", "coherence", "similarity"]
_DPI = 130


def _file_names(enriched: bool, pdf: bool) -> list[str]:
    figures = _KEPT_FIGURES if enriched else _KEPT_FIGURES[:2]
    return [
        *["genes.tsv", "clusters.tsv", H5AD, REPORT],
        *["enrichment.tsv"] * enriched,
        *(f"{name}.{kind}" for name in figures for kind in ["png", "pdf"][: 1 + pdf]),
    ]


@contextmanager
def results_of(job: Job) -> Iterator[Callable[[AnnData], None]]:
    """Claim the folder before the work starts, and yield the function that writes the results."""
    command, written = _report.earlier_run(job.out / REPORT)
    earlier = [name for name in _file_names(True, True) if name in written]
    names = _file_names(job.gene_sets is not None, job.pdf)
    repeated_demo = job.command == command == "demo" and set(names) <= set(earlier)
    said: list[str] = []

    def write(adata: AnnData) -> None:
        courses = read_courses(adata, job.key, job.gene_symbols)
        with writing_to(job.out):
            _write(courses, job, stage)
        said.extend([*steps(courses.result), outcome(courses)])

    destination = Destination(job.out, job.inputs, job.overwrite or repeated_demo, earlier)
    with destination.staged(names) as stage:
        yield write
    click.echo(printable("\n".join(said)))
    click.echo(f"Results are in {click.format_filename(job.out)}: open {REPORT} there.")


def _write(courses: Courses, job: Job, stage: Path) -> None:
    adata, clusters = courses.result.adata, cluster_table(courses)
    genes = gene_table(courses)
    own = list(genes.columns[: genes.columns.get_loc("amplitude") + 1])
    write_tsv(genes, stage / "genes.tsv", rounded=[name for name in own if name in _MEASURES])
    write_tsv(clusters, stage / "clusters.tsv", rounded=_MEASURES)
    if courses.result.enrichment is not None:
        table = get.enrichment(adata, key=job.key, max_fdr=1)
        write_tsv(table, stage / "enrichment.tsv", rounded=["fold_enrichment"])
    figures = _draw(courses, job, stage) if courses.clusters else {}
    write_h5ad(adata, stage / H5AD)  # after the figures, which store the colours
    names = [*sorted(path.name for path in stage.iterdir()), REPORT]
    page = _report.render(courses, clusters, figures, job, names)
    (stage / REPORT).write_text(page, encoding="utf-8", errors="replace")


def write_h5ad(adata: AnnData, path: Path) -> None:
    """By way of memory, because HDF5 crashes the program once a write of its own has failed."""
    adata.strings_to_categoricals()
    content = io.BytesIO()
    with h5py.File(content, "w") as file:
        anndata.io.write_elem(file, "/", adata)
        if adata.raw is None:
            file.pop("raw", None)  # older readers do not know a stored None
    path.write_bytes(content.getbuffer())


def _draw(courses: Courses, job: Job, stage: Path) -> dict[str, bytes]:
    """Each figure that applies, as PNG."""
    import matplotlib.pyplot as plt

    from ..pl import _diagnostics, _enrichment, _heatmap, _profiles

    result, images = courses.result, {}
    drawings = {
        "profiles": lambda: _profiles.draw_profiles(courses, time_scale=job.time_scale),
        "heatmap": lambda: _heatmap.draw_heatmap(courses, time_scale=job.time_scale),
    }
    if result.enrichment is not None and len(get.enrichment(result.adata, key=result.key)):
        drawings["enrichment"] = lambda: _enrichment.draw_enrichment(result)
    if not result.ladder.empty:
        drawings["resolution"] = lambda: _diagnostics.draw_resolution(result)
        drawings["convergence"] = lambda: _diagnostics.draw_convergence(result)
    plt.switch_backend("agg")
    with plt.style.context(["default", {"pdf.fonttype": 42}]):
        for name, draw in drawings.items():
            figure, png = draw().figure.figure, io.BytesIO()
            plt.close(figure)
            figure.savefig(png, format="png", dpi=_DPI, pil_kwargs={"compress_level": 3})
            images[name] = png.getvalue()
            if name in _KEPT_FIGURES:
                (stage / f"{name}.png").write_bytes(images[name])
                if job.pdf:
                    figure.savefig(stage / f"{name}.pdf", dpi=300)
    return images
