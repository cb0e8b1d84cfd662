PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),.venv/Scripts,.venv/bin)
CLAUDE_CODE := @anthropic-ai/claude-code@2.1.358

.PHONY: demo test lint test-client test-install

demo: .venv/installed
	$(BIN)/memskills demo

test: .venv/installed-dev
	$(BIN)/python -m pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Needs npm. CLIENT_FACTS=10 runs the long form.
test-client: .venv/installed-dev .clients/installed
	CLAUDE_BIN=.clients/node_modules/.bin/claude $(BIN)/python -m pytest -q -m client

test-install: .venv/installed-dev
	$(BIN)/python -m pytest -q -m install

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@

.clients/installed: Makefile
	npm install --prefix .clients --no-audit --no-fund --ignore-scripts $(CLAUDE_CODE)
	node .clients/node_modules/@anthropic-ai/claude-code/install.cjs
	touch $@
