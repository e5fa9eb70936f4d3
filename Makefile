PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: install demo test quick lint format messages check

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Juryroom needs Python 3.11 or newer: run make with PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[models,servers,dev]'
	touch $@

demo: install
	$(BIN)/juryroom demo --port $(PORT)

# More processes than two cores, since the tests of servers and browsers spend much of their time waiting.
# A file's tests stay together, so that a server that they share starts once.
test: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

quick: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow"

# mypy loads the settings, which would otherwise make the real data folder.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djangofmt --check frontend/templates
	JURYROOM_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff check --fix --exit-zero --quiet .
	$(BIN)/ruff format .
	$(BIN)/djangofmt frontend/templates

# Run it again once the entries that it lists are translated.
messages: install
	$(BIN)/python -m tests.catalogues

check: format lint test
