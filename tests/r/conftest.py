import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def r():
    """Evaluate R code in this process, with the given objects bound to their names."""
    from crf_anndata._r import session

    session.require("mclust")
    from rpy2 import robjects

    def evaluate(code, **objects):
        return robjects.r(f"function({', '.join(objects)}) {{ {code} }}")(**objects)

    return evaluate


@pytest.fixture(scope="session")
def r_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    subprocess.run(["R", "CMD", "INSTALL", f"--library={library}", ROOT], check=True)
    return library


@pytest.fixture
def rscript(r_library, tmp_path):
    """Run a script in a new R, in `tmp_path`, with the R package of this checkout."""

    def run(code):
        (tmp_path / "script.R").write_text(f"options(warn = 2)\n{code}")
        libraries = os.pathsep.join([str(r_library), os.environ.get("R_LIBS", "")])
        environment = os.environ | {"R_LIBS": libraries, "RETICULATE_PYTHON": sys.executable}
        # rpy2 leaves this behind, and reticulate would take it that Python has started.
        environment.pop("PYTHON_SESSION_INITIALIZED", None)
        subprocess.run(["Rscript", "script.R"], cwd=tmp_path, env=environment, check=True)

    return run
