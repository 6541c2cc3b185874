PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
UV := .uv/bin/uv
export PATH := $(BIN):$(PATH)

.PHONY: demo test setup lint lock

demo: setup
	$(BIN)/snakemake demo --quiet rules host reason

test: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

setup: .venv/installed

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet --disable-pip-version-check uv

# uv finds the Python that .python-version names, or downloads it.
.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear --seed .venv

.venv/installed: .venv/pyvenv.cfg requirements.txt pyproject.toml
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	$(BIN)/python -m compileall -q src
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIN)/lint-imports
	$(BIN)/mypy

lock: $(UV)
	$(UV) pip compile pyproject.toml --quiet --upgrade --universal --no-header --no-annotate \
		--python-version $$(cat .python-version) \
		--extra workflow --extra explain --extra explorer --extra dev -o requirements.txt
