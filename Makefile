PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),.venv/Scripts,.venv/bin)
CLIENTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5 @github/copilot@1.0.102
# Its program has the same name as that of version 1, so it gets a folder of its own.
OPENCODE_2 := @opencode/cli@2.2.5
FRAMEWORKS := google-adk==2.17.1 langchain==1.7.1 langchain-openai==1.8.11 langgraph==1.3.6 \
	llama-index-core==0.14.26 llama-index-llms-openai==0.8.4
FRAMEWORKS_BIN := $(subst .venv,.frameworks,$(BIN))

.PHONY: demo test lint test-browser test-client test-frameworks test-install

demo: .venv/installed
	$(BIN)/memskills demo

test: .venv/installed-dev
	$(BIN)/python -m pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs chromium on PATH, or BROWSER_PATH. SCREENSHOTS names a folder for a picture of every page.
test-browser: .venv/installed-dev
	$(BIN)/python -m pytest -q -m browser -n 2

# Needs npm. CLIENT_FACTS=10 runs the long form. OPENCLAW names the folders that hold openclaw and Node 24.16.
test-client: .venv/installed-dev .clients/installed
	CLIENT_PATH=$(if $(OPENCLAW),$(OPENCLAW):).clients/node_modules/.bin $(BIN)/python -m pytest -q -m client -n 2

# The examples run on the wheel, built anew each time. Without bytecode, each run would compile its framework again.
test-frameworks: .frameworks/installed
	$(FRAMEWORKS_BIN)/uv pip install -q --python .frameworks --reinstall-package memskills ".[adk,langchain,langgraph,llamaindex]"
	$(FRAMEWORKS_BIN)/mypy --cache-dir .frameworks/mypy $(wildcard memory_skills/integrations/*.py examples/*.py)
	PYTHONDONTWRITEBYTECODE= $(FRAMEWORKS_BIN)/python -m pytest -q --disable-warnings -m frameworks -n 2 tests/integrations

test-install: .venv/installed-dev
	$(BIN)/python -m pytest -q -m install

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@

# The frameworks are large and pin versions of their own. uv installs them in seconds.
.frameworks/installed: Makefile
	$(PYTHON) -m venv .frameworks
	$(FRAMEWORKS_BIN)/python -m pip install -q uv
	$(FRAMEWORKS_BIN)/uv pip install -q --python .frameworks $(FRAMEWORKS) hypothesis mypy pytest pytest-xdist types-PyYAML
	touch $@

.clients/installed: Makefile
	npm install --prefix .clients --no-audit --no-fund --ignore-scripts $(CLIENTS)
	node .clients/node_modules/@anthropic-ai/claude-code/install.cjs
	node .clients/node_modules/opencode-ai/postinstall.mjs
	npm install --prefix .clients/opencode2 --no-audit --no-fund --ignore-scripts $(OPENCODE_2)
	node .clients/opencode2/node_modules/@opencode/cli/postinstall.mjs
	ln -sf ../../opencode2/node_modules/.bin/opencode2 .clients/node_modules/.bin/opencode2
	touch $@
