"""A run in words: for the terminal, and for a paper's methods."""

from __future__ import annotations

import numpy as np

from .. import __version__, _result
from ..get._courses import Courses
from ..get._reasons import count_reason
from ._job import Job

CITATION = (
    "Li C-T, Yuan Y, Wilson R (2008). An unsupervised conditional random fields approach for "
    "clustering gene expression time series. Bioinformatics 24(21):2467\N{EN DASH}2473. "
    "doi:10.1093/bioinformatics/btn375"
)
LEFT_OUT = {
    "flat": "They change over time no more than noise does.",
    "too many missing": "They have too few measured time points: at least half are needed.",
    "outlier": "They change, but fit no cluster. genes.tsv gives the nearest as next_cluster.",
    "masked": "They were not among the genes chosen for clustering.",
}


def design(result: _result.Result) -> str:
    points, adata = result.points, result.adata
    times, conditions = np.unique(points["time"]), points["condition"].unique()
    span = f"{times[0]:.6g} to {times[-1]:.6g} {result.time_unit}".strip()
    several = f", in {len(conditions)} conditions" if len(conditions) > 1 else ""
    return (
        f"{adata.n_obs:,} genes in {adata.n_vars:,} samples at {times.size} times ({span}){several}"
    )


def steps(result: _result.Result) -> list[str]:
    return [f"Read {design(result)}.", f"Values: {transformations(result)}."]


def transformations(result: _result.Result) -> str:
    return "; ".join(result.params["transformations"]) or "as given"


def left_out(result: _result.Result) -> dict[str, int]:
    counts = result.status.value_counts()
    return {status: int(counts[status]) for status in LEFT_OUT if counts.get(status)}


def outcome(courses: Courses) -> str:
    n_clusters, n_assigned = len(courses.clusters), int((courses.codes >= 0).sum())
    reasons = ", ".join(f"{n:,} {status}" for status, n in left_out(courses.result).items())
    found = f"{n_assigned:,} genes are in {n_clusters} cluster{'s' * (n_clusters != 1)}."
    if n_clusters == 0:
        found = "No gene fits a cluster." if courses.result.clusters else "No cluster was found."
    return f"{found} Left out: {reasons}." if reasons else found


def methods(courses: Courses, job: Job) -> str:
    result, params = courses.result, courses.result.params
    program = f"crf_anndata {__version__}"
    sentences = [
        f"The data were {design(result)}.",
        f"Values were prepared as follows: {transformations(result)}.",
    ]
    if job.reference is not None:
        sentences.append(
            f"Genes were given the clusters of a reference by class prediction in {program}, "
            "after Li, Yuan and Wilson (2008)."
        )
    else:
        sentences.append(
            f"Genes were clustered with {program}, which builds on the unsupervised conditional "
            f"random field of Li, Yuan and Wilson (2008), with method {params['method']}, "
            f"resolution {params['resolution']:g} and seed {params['rng']}."
        )
        sentences += [count_reason(result)] if courses.clusters else []
    if "paper" in params:
        paper = dict(params["paper"])
        origin = "estimated from the data" if paper.pop("estimated") else "given"
        settings = ", ".join(_setting(*item) for item in paper.items())
        sentences.append(f"The settings were {settings}; the threshold was {origin}.")
    sentences.append(outcome(courses))
    if result.cluster_stability is not None:
        sentences.append(
            "A cluster's stability is its mean Jaccard index with the best match in 20 refits, "
            "each on a random 80% of the genes."
        )
    if job.gene_sets is not None and result.enrichment is not None:
        sentences.append(
            f"Terms of {job.gene_sets.name} with five or more measured genes were tested for "
            "over-representation by a hypergeometric test against the "
            f"{len(set(courses.genes[courses.varies])):,} measured genes, with Benjamini-Hochberg "
            "correction over all clusters and terms."
        )
    return " ".join(sentences)


def _setting(name: str, value: object) -> str:
    return f"{name} = {value:.4g}" if isinstance(value, float) else f"{name} = {value}"
