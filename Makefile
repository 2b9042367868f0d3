# `make ask` and `make test` set up .venv first, if they have to.
PYTHON ?= python3
Q ?= 특허 심사청구는 출원하고 몇 년 안에 해야 하나요?
BIN := .venv/bin
READY := .venv/.ready
export Q

.PHONY: setup ask app test lint bench

setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable ".[kiwi,okt,dev]"
	touch $@

ask: $(READY)
	@$(BIN)/mrc ask "$$Q"

app: $(READY)
	$(BIN)/mrc app

test: $(READY)
	$(BIN)/python -m pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks.run
