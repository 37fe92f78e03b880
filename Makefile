PYTHON ?= python3
BIN := .venv/bin

# Compiled modules are kept, since every Ray worker would otherwise compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test launch-test lint browser benchmark docs

demo: .venv/product
	$(BIN)/hedgerow run quickstart

test: lint browser
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile --durations 10

# The launch files on real Ray, sshd and Slurm, in namespaces with no route out. docs/clusters.md says what it needs.
launch-test: .venv/tools build/launch/wheels
	rm -rf build/launch/hosts
	unshare --net --pid --mount --uts --fork --kill-child --mount-proc bash -c '$(BIN)/pytest -v --durations 0 tests/launch; exit $$?'

build/launch/wheels: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip wheel --quiet -c constraints.txt -w $@ '.[optuna,problems]' 'ray[default]' boto3 hatchling
	touch $@

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

browser:
	@command -v chromium >/dev/null || echo "The browser tests need Chromium on PATH: apt-get install chromium"

benchmark: .venv/tools
	$(BIN)/python benchmarks/against_stock.py

docs: .venv/tools
	$(BIN)/hedgerow list --format markdown > docs/catalogue.md
	$(BIN)/hedgerow list --format schema > docs/study.schema.json

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt -e .
	touch $@

.venv/tools: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt -e '.[dev]'
	touch $@ .venv/product
