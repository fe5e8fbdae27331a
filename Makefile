# Needs only Python 3.11 or later. `make up ARGS="--port 9000"` and `make test ARGS="-k erasure"` pass options on.
PYTHON ?= python3
BIN := .venv/bin
# Each runs services of its own, and takes about 2 GB.
JOBS ?= 3
# PIP="uv pip" installs the same versions in a tenth of the time.
PIP ?= $(BIN)/pip

.PHONY: up test lint format constraints

up: .venv/.service
	@exec $(BIN)/remnant up $(ARGS)

test: .venv/.dev
	$(BIN)/pytest --numprocesses $(JOBS) --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Keeps the pins that still fit pyproject.toml. ARGS=--upgrade moves them all.
constraints: .venv/.created
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--quiet --no-header --no-annotate --output-file deploy/constraints.txt $(ARGS)

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Remnant needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.service: .venv/.created pyproject.toml deploy/constraints.txt
	@echo "Installing Remnant into .venv ..."
	@VIRTUAL_ENV=.venv $(PIP) install --quiet --constraint deploy/constraints.txt --editable .
	@touch $@

.venv/.dev: .venv/.created pyproject.toml deploy/constraints.txt
	@echo "Installing Remnant and its development tools into .venv ..."
	@VIRTUAL_ENV=.venv $(PIP) install --quiet --constraint deploy/constraints.txt --editable '.[dev]'
	@touch .venv/.service $@
