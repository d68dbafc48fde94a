PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

.PHONY: demo test lint docs bench-env lock

demo: .venv/installed
	$(BIN)/csdt demo

test: .venv/installed
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/installed build/layout
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python tests/docs/test_settings_page.py

bench-env: .venv/installed
	$(INSTALL) -e ".[dev,bench]"

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--no-header pyproject.toml -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e ".[dev]"
	touch $@

# mypy cannot follow setuptools' package-dir, so it reads the installed names through links.
build/layout:
	mkdir -p $@/csdt
	for layer in cli flows tasks data_contracts; do ln -s ../../../$$layer $@/csdt/$$layer; done
