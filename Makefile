# `make ask` and `make test` set up .venv first, if they have to.
PYTHON ?= python3
Q ?= 특허 심사청구는 출원하고 몇 년 안에 해야 하나요?
# PyPI's torch for Linux brings 3 GB of CUDA libraries, so the CPU build comes from PyTorch's own
# index. With TORCH_INDEX= or where that cannot be reached, pip's usual sources are used.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
TORCH := torch==2.13.0
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install >&2
READY := .venv/.ready
export Q

.PHONY: setup ask app test lint bench

setup: $(READY)

.venv/.torch:
	$(PYTHON) -m venv .venv
ifneq ($(TORCH_INDEX),)
	$(INSTALL) --no-deps --retries 1 --timeout 15 --index-url $(TORCH_INDEX) $(TORCH) || \
		echo "No CPU build of torch was found. PyPI's is next, which is 3 GB on Linux." >&2
endif
	$(INSTALL) $(TORCH)
	touch $@

$(READY): .venv/.torch pyproject.toml
	$(INSTALL) --quiet --upgrade pip
	$(INSTALL) --editable ".[kiwi,okt,dev]"
	touch $@

ask: $(READY)
	@$(BIN)/mrc ask "$$Q"

app: $(READY)
	$(BIN)/mrc app

test: $(READY)
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks.run
