# Needs only Python 3.11 or later. Every path is relative, so the checkout's may hold spaces.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
UV := $(BIN)/python -m uv
INSTALL := $(UV) pip install --quiet --compile-bytecode --python .venv
COMPILE := $(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: demo test lint bench install lock lock-jars

demo: install
	$(BIN)/chessgraph demo $(ARGS)

test: install
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest $(ARGS)

lint: install
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy

bench: .venv/installed-bench
	$(BIN)/python -m pytest -s tests/benchmarks $(ARGS)

install: .venv/installed

# Keeps the versions that are locked already; ARGS=--upgrade moves them on.
lock: | .venv/created
	$(COMPILE) pyproject.toml --all-extras --group dev -o requirements.lock $(ARGS)
	$(COMPILE) --group bench -c requirements.lock -o requirements-bench.lock $(ARGS)

# Needs Maven.
lock-jars:
	$(PYTHON) scripts/lock_jars.py

.venv/created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "chessgraph needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	@touch $@

.venv/installed: requirements.lock pyproject.toml | .venv/created
	$(INSTALL) -r requirements.lock --editable .
	@touch $@

.venv/installed-bench: requirements-bench.lock .venv/installed
	$(INSTALL) -r requirements-bench.lock
	@touch $@
