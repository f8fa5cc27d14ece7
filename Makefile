PYTHON ?= python3
BIN := .venv/bin
STAGE := build/lint

.PHONY: run test lint

run: .venv/.run  ## Check the bundled corpus, through Prefect into Postgres
	@$(BIN)/creditqc run

test: .venv/.dev  ## Run the tests
	$(BIN)/pytest -n 2

# mypy and import-linter cannot follow setuptools' package-dir, so they get the wheel's layout.
lint: .venv/.dev  ## ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@rm -rf $(STAGE) && mkdir -p $(STAGE) && cp -Rp creditqc $(STAGE)
	@cp -Rp flows sql corpus $(STAGE)/creditqc
	cd $(STAGE) && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p creditqc
	cd $(STAGE) && ../../$(BIN)/lint-imports --config ../../pyproject.toml --no-cache
