# Everything runs in .venv, because the name `autograd` must not meet HIPS Autograd.
PYTHON ?= python3
BIN := .venv/bin
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1

.PHONY: demo test bench pictures

demo: .venv/has-stepgrad
	@$(BIN)/stepgrad demo

test: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest

bench: .venv/has-bench
	@for name in engine training scaling accuracy checker slips claims textbook marking descent page; do \
	    $(ONE_THREAD) $(BIN)/python -m benchmarks.$$name || exit; \
	done

pictures: .venv/has-test
	$(BIN)/python docs/redraw.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-stepgrad: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ .venv/has-stepgrad
