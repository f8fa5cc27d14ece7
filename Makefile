PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install -qq --disable-pip-version-check --constraint constraints.txt
STAGE := build/lint

.PHONY: run demo demo-retries test lint install constraints

run: install  ## Check the bundled corpus, through Prefect into Postgres
	@$(BIN)/creditqc run

demo: install  ## An invented company's month, in the browser
	@$(BIN)/python -m tests.demo

demo-retries: install  ## The corpus through a stand-in model server that throttles and fails
	@$(BIN)/python -m tests.demo_retries

test: .venv/.dev  ## Run the tests
	$(BIN)/pytest -n 2 --dist worksteal

# mypy and import-linter cannot follow setuptools' package-dir, so they get the wheel's layout.
lint: .venv/.dev  ## ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@rm -rf $(STAGE) && mkdir -p $(STAGE) && cp -Rp creditqc $(STAGE)
	@cp -Rp flows sql corpus $(STAGE)/creditqc
	cd $(STAGE) && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p creditqc
	cd $(STAGE) && ../../$(BIN)/lint-imports --config ../../pyproject.toml --no-cache

install: .venv/.run  ## Just put the command in .venv/bin

.venv/.run: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "creditqc needs Python 3.11 to 3.14. Try: make PYTHON=python3.12")'
	@echo "Installing into .venv, which takes a minute or two." >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(INSTALL) --editable .
	@touch $@

.venv/.dev: .venv/.run
	@$(INSTALL) --editable '.[dev]'
	@touch $@

constraints:  ## Pin every dependency again, at its newest allowed version
	rm -rf build/pins && $(PYTHON) -m venv build/pins
	build/pins/bin/pip install --quiet --no-compile --editable '.[dev]'
	build/pins/bin/pip freeze --exclude-editable > constraints.txt
