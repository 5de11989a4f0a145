PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: env reproduce test lint benchmark train reference pins

env: .venv/.installed

.venv/.installed: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

reproduce: env
	$(BIN)/snakemake --cores $(CORES)

test: env
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

benchmark: env
	$(BIN)/python -m benchmarks

train: env
	$(BIN)/snakemake train --cores $(CORES)
	cp results/train/weights.npz src/rankgap/auto/weights.npz

reference: env
	$(BIN)/python docs/make_reference.py > docs/reference.md

# Run it after changing a dependency in pyproject.toml.
pins: env
	$(BIN)/uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file envs/requirements.txt
