"""What each command does, given its options."""

from __future__ import annotations

import warnings
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anndata
import click
import numpy as np
import pandas as pd

from .. import _result, datasets, pp, tl
from .._core.settings import PaperSettings, Settings
from .._io import files, parse_times, read_table
from .._io.words import listed
from ..get._courses import gene_names
from ._folder import Destination, writing_to
from ._job import Job
from ._results import H5AD, results_of, write_h5ad

if TYPE_CHECKING:
    from anndata import AnnData

Given = dict[str, Any]


def cluster(given: Given, warned: list[str]) -> None:
    chosen = {f.name: given[f.name] for f in fields(PaperSettings) if given[f.name] is not None}
    method = {
        "method": given["method"],
        "resolution": given["resolution"],
        "paper": PaperSettings(**chosen) if chosen else None,
    }
    Settings(**method)  # refuses what cannot act before a large table is read
    job = _job("cluster", given, warned)
    with results_of(job) as write:
        adata, reading = _read(given)
        mask = _mask(adata, given)
        tl.crf_cluster(
            adata, mask_obs=mask, key_added=job.key, rng=given["seed"], **reading, **method
        )
        if _has_clusters(adata, job.key):
            _enrich(adata, job)
            if not given["no_stability"]:
                tl.crf_stability(adata, key=job.key, rng=given["seed"], n_threads=given["threads"])
        write(adata)


def predict(given: Given, warned: list[str]) -> None:
    reference = given["reference"]
    if (reference / H5AD).exists():
        reference = reference / H5AD
    elif reference.is_dir() and not (reference / "uns").is_dir():
        raise click.ClickException(f"{reference} holds no {H5AD}. Name a folder of results.")
    job = _job("predict", given | {"reference": reference, "key": "crf"}, warned)
    with results_of(job) as write:
        adata, reading = _read(given)
        tl.crf_predict(adata, reference, key=given["key"], key_added=job.key, **reading)
        if _has_clusters(adata, job.key):
            _enrich(adata, job)
        write(adata)


def demo(out: Path, overwrite: bool, warned: list[str]) -> None:
    with results_of(Job("demo", out, overwrite, warned)) as write:
        adata = datasets.example()
        tl.crf_cluster(adata)
        tl.crf_stability(adata)
        write(adata)


def bin_pseudotime(given: Given) -> None:
    out, source = given["out"], given["cells"]
    if out.suffix.lower() != ".h5ad":
        raise click.UsageError(f"--out must name an h5ad file, such as {out / 'course.h5ad'}.")
    if not files.is_h5ad(source):
        raise click.UsageError(f"{source} is not an h5ad file. Save the cells with write_h5ad.")
    bins = _bins(given["bins"])
    with Destination(out.parent, [source], given["overwrite"]).staged([out.name]) as stage:
        cells = anndata.read_h5ad(source, backed="r")
        try:
            course = pp.bin_pseudotime(
                cells,
                given["pseudotime"],
                bins=bins,
                mask_obs=given["mask"],
                donor_key=given["donor"],
                **{name: given[name] for name in ("layer", "weights", "min_cells", "scale")},
            )
        finally:
            cells.file.close()
        with writing_to(out.parent):
            write_h5ad(course, stage / out.name)
    used = course.var["n_cells"].sum()
    click.echo(
        f"Pooled {used:,} of {cells.n_obs:,} cells into {course.var['time'].nunique()} bins."
    )
    click.echo(f"Wrote {click.format_filename(out)}, for crf-anndata cluster.")


def _bins(text: str | None) -> int | list[float] | None:
    try:
        if text is None or "," not in text:
            return None if text is None else int(text)
        return [float(edge) for edge in text.split(",")]
    except ValueError:
        raise click.UsageError("--bins takes a number, or edges such as 0,0.2,0.5,1.") from None


def _job(command: str, given: Given, warned: list[str]) -> Job:
    named = {name: given.get(name) for name in ("samples", "genes", "gene_sets", "reference")}
    return Job(
        command,
        given["out"],
        given["overwrite"],
        warned,
        inputs=[*given["tables"], *filter(None, named.values())],
        reference=named["reference"],
        **{name: given[name] for name in ("key", "gene_sets", "gene_symbols", "time_scale", "pdf")},
    )


def _read(given: Given) -> tuple[AnnData, dict[str, Any]]:
    """The table, and the arguments that tell a tool how to take it."""
    if given["condition"] and given["no_condition"]:
        raise click.UsageError("Give --condition or --no-condition, not both.")
    times = given["times"]
    adata = read_table(
        given["tables"],
        condition=[] if given["no_condition"] else list(given["condition"]) or None,
        times=None if times is None else [time.strip() for time in times.split(",")],
        **{name: given[name] for name in ("samples", "time", "worksheet", "decimal")},
    )
    if given["time_unit"] is not None:
        _set_unit(adata, given["time_unit"])
    gene_names(adata, given["gene_symbols"])  # checks the column before the work
    return adata, {
        "condition_key": False if given["no_condition"] else None,
        "layer": given["layer"],
        "transform": given["transform"],
        "n_threads": given["threads"],
    }


def _set_unit(adata: AnnData, name: str) -> None:
    unit = parse_times(pd.Series([f"0 {name}", f"1 {name}"]))[1] or name
    if adata.uns.setdefault("time_unit", unit) != unit:
        raise click.UsageError(f"The times are in {adata.uns['time_unit']}. Leave out --time-unit.")


def _mask(adata: AnnData, given: Given) -> Any:
    if given["genes"] is not None:
        if given["mask"] is not None:
            raise click.UsageError("Give --genes or --mask, not both.")
        return _listed_genes(adata, given["genes"], given["gene_symbols"])
    if given["mask"] not in adata.obs:
        return given["mask"]
    words = adata.obs[given["mask"]].convert_dtypes().astype(str).str.lower()
    yes, no = words.isin(["true", "yes", "1"]), words.isin(["false", "no", "0"])
    return yes.to_numpy() if (yes | no).all() else given["mask"]


def _listed_genes(adata: AnnData, path: Path, gene_symbols: str | None) -> np.ndarray:
    lines = files.to_text(files.read_bytes(path), path.name).split("\n")
    wanted = pd.Index([line.strip().strip('"') for line in lines if line.strip()]).unique()
    names, symbols = adata.obs_names, pd.Index(gene_names(adata, gene_symbols))
    unknown = wanted[~wanted.isin(names) & ~wanted.isin(symbols)]
    if unknown.size == wanted.size:
        raise click.ClickException(
            f"No line of {path.name} names a gene of the table, such as {listed(names[:3])}. "
            "List one name a line; for names in another column, add --gene-symbols."
        )
    if unknown.size:
        warnings.warn(f"In {path.name}, but not in the table: {listed(unknown)}.", stacklevel=1)
    return names.isin(wanted) | symbols.isin(wanted)


def _has_clusters(adata: AnnData, key: str) -> bool:
    return bool(_result.read(adata, key).labels.notna().any())


def _enrich(adata: AnnData, job: Job) -> None:
    if job.gene_sets is not None:
        tl.enrich(adata, job.gene_sets, key=job.key, gene_symbols=job.gene_symbols)
