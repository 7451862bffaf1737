# Every target does its own set-up, into .venv and .tools. ARGS goes to pytest or the benchmark.
PYTHON ?= python3
# More than the cores of a small machine, because the tests spend much of their time waiting.
JOBS ?= 3
VENV := .venv/bin
SEALED := $(VENV)/python -m tests.rig.seal

.PHONY: demo test quick lint bench tools generate

demo: .venv/installed
	@$(VENV)/ullage demo

test: tools
	$(SEALED) pytest --numprocesses $(JOBS) --dist loadgroup $(ARGS)

# One process and no installs: make quick ARGS="tests/contract -k codex -x"
quick:
	@$(SEALED) pytest $(ARGS)

lint: .venv/installed-dev
	$(VENV)/ruff check .
	$(VENV)/ruff format --check .
	$(VENV)/mypy
	$(VENV)/lint-imports
	$(VENV)/python -m tests.rig.install stylua selene vscode-packages
	cd editors/nvim && ../../.tools/bin/stylua --check . && ../../.tools/bin/selene .
	cd editors/vscode && PATH="$(CURDIR)/.tools/bin:$(CURDIR)/$(VENV):$$PATH" npm run check

bench: .venv/installed-dev
	$(VENV)/python -m tests.rig.install codex claude-agent-acp codex-acp
	$(SEALED) python -m tests.bench $(ARGS)

generate: .venv/installed-dev
	$(VENV)/python -m ullage.protocol.schema > docs/protocol.schema.json
	$(VENV)/python -m ullage.protocol.reference docs/protocol.md
	$(VENV)/python -m tests.rig.install vscode-packages
	cd editors/vscode && PATH="$(CURDIR)/.tools/bin:$$PATH" npm run generate

tools: .venv/installed-dev
	$(VENV)/python -m tests.rig.install

$(VENV)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(VENV)/python
	@echo "Installing ullage into .venv (about 400 MB, most of it the Claude binary)"
	@$(VENV)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(VENV)/python
	$(VENV)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
