PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test

demo: .venv/.package
	echo "Senator Amy Klobuchar flew from Duluth to watch the Minnesota Twins." | $(BIN)/spacy-fnet annotate

test: .venv/.development
	bash scripts/install_english.sh $(BIN)/python
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python scripts/check_install.py
	OMP_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses 2 --dist loadfile

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.package: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.development: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,transformers,parquet,ray]"
	touch $@ .venv/.package
