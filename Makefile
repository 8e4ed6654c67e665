# `make test CONDA=` uses a plain virtual environment and the R on the PATH, if there is one.
CONDA ?= $(firstword $(shell for tool in micromamba mamba conda; do command -v $$tool; done; :) \
	$(MAMBA_EXE) $(CONDA_EXE))
VENV ?= .venv
TEST_ENV := $(if $(CONDA),.env-conda,$(VENV))

.PHONY: demo test lint clean

demo: $(VENV)/.installed
	$(VENV)/bin/crf-anndata demo --out demo

test: $(TEST_ENV)/.ready-to-test
	sh scripts/with-env.sh $(TEST_ENV) sh scripts/test.sh

lint: $(VENV)/.ready-to-test $(TEST_ENV)/.ready-to-test
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	sh scripts/with-env.sh $(TEST_ENV) sh scripts/lint-r.sh

clean:
	rm -rf $(VENV) .env-conda .env-debian build

$(VENV)/.installed: pyproject.toml
	sh scripts/make-venv.sh $(VENV)
	$(VENV)/bin/python -m pip install --quiet --editable .
	$(VENV)/bin/python -m compileall -q crf_anndata
	touch $@

$(VENV)/.ready-to-test: pyproject.toml
	sh scripts/make-venv.sh $(VENV)
	$(VENV)/bin/python -m pip install --quiet --editable ".[test,lint]"
	$(VENV)/bin/python -m compileall -q crf_anndata
	sh scripts/install-rpy2.sh $(VENV)/bin/python
	touch $@

.env-conda/.created: environment.yml
	rm -rf .env-conda
	CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
		"$(CONDA)" env create --quiet --prefix "$(CURDIR)/.env-conda" --file environment.yml
	touch $@

.env-conda/.ready-to-test: .env-conda/.created pyproject.toml
	.env-conda/bin/python -m pip install --quiet --editable ".[test,lint]"
	.env-conda/bin/python -m compileall -q crf_anndata
	touch $@
