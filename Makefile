PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: install demo test lint

install: .venv/.installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[text,chemistry,postgres,atlas,dask,dev]'
	touch .venv/.installed-for-demo $@

# The demo reads simulated abstracts and notes, and needs no other extra.
.venv/.installed-for-demo: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[text]'
	touch $@

demo: .venv/.installed-for-demo
	$(BIN)/reindicate demo demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint dbt_project --processes 2
