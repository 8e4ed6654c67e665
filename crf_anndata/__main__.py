"""`python -m crf_anndata` is the `crf-anndata` command."""

from .cli import main

if __name__ == "__main__":
    main(prog_name="crf-anndata")
