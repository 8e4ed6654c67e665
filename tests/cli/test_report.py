import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import crf_anndata as crf

MARKUP = "</script><b id=injected>$x_$&amp;"


@pytest.fixture
def report(run, course):
    """From a run in which a gene, a sample, a condition and a term are named with markup."""
    names = course.obs_names.to_numpy(dtype=object, copy=True)
    planted = np.flatnonzero(course.obs["truth"] == "0")
    names[planted[0]], course.X[planted[-1]] = MARKUP, 0
    samples = [f"S{i}{MARKUP}" for i in range(12)]
    table = pd.DataFrame(course.X, pd.Index(names, name="gene"), samples)
    table.assign(symbol=[f"Sym{i}x" for i in range(140)]).to_csv("table.csv")
    sheet = {"sample": samples, "time": course.var["time"].array, "condition": ["a", MARKUP] * 6}
    pd.DataFrame(sheet).to_csv("sheet.csv", index=False)
    Path("sets.gmt").write_text("\t".join([MARKUP, "", *names[planted]]))
    Path("list.txt").write_text("\n".join([*names, f"stranger{MARKUP}"]))
    inputs = "table.csv --samples sheet.csv --gene-sets sets.gmt --genes list.txt"
    run(f"cluster {inputs} --out out --pdf --time-scale even")
    return Path("out/report.html").resolve()


def test_report_is_complete_and_names_stay_text(report):
    page = report.read_text(encoding="utf-8")
    assert page.count("data:image/png") == 5
    assert "<b id=injected>" not in page
    for part in ["sheet.csv", "z-scored", " flat.</b>", "Warning:", "seed 0", "btn375", "sets.gmt"]:
        assert part in page
    assert Path("out/enrichment.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.browser
def test_search_works_with_no_error_and_no_outside_request(report, read):
    from playwright.sync_api import sync_playwright

    genes = read("out/genes.tsv").set_index("gene")
    problems, requests = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())

        def search(query):
            page.fill("#search", query)
            rows = page.locator("#matches tbody tr").all()
            return [row.locator("td").all_text_contents() for row in rows]

        name = genes.query("status == 'assigned'").index[-1]
        (row,) = search(name.upper())
        assert row[:3] == [f"{name} ({genes.symbol[name]})", genes.cluster[name], "assigned"]
        assert float(row[3]) == pytest.approx(float(genes.confidence[name]), abs=0.006)
        assert search(genes.symbol[name]) == [row]
        assert search("<b id")[0][0].startswith(MARKUP)
        assert len(search("gene100, gene101 nobody")) == 2
        assert "Not found: nobody" in page.text_content("#found")
        assert search("nobody") == []
        assert page.locator("#injected").count() == 0
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        browser.close()
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]


def test_report_of_20000_genes_is_under_10_mb(run):
    crf.datasets.simulate([1000] * 20, times=48).write_h5ad("genome.h5ad")
    run("cluster genome.h5ad --out out --no-stability")
    assert Path("out/report.html").stat().st_size < 10e6
