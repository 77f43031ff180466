PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
SOURCES := pyproject.toml setup.py $(wildcard fpe_core/*.pyx fpe_core/native/*.pyx fpe_core/native/*/*.pyx fpe_core/c/*)

.PHONY: demo test test-spark lint bench dist assure assure-quick clean

demo: $(VENV)/built $(VENV)/group-demo
	$(BIN)/python bench/demo.py

test: $(VENV)/built $(VENV)/group-test
	$(BIN)/python -m pytest

# Needs Java 17 or later.
test-spark: $(VENV)/built $(VENV)/group-spark
	$(BIN)/python -m pytest tests/spark

lint: $(VENV)/built $(VENV)/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint $(filter %.pyx,$(SOURCES))
	$(BIN)/mypy

bench: $(VENV)/built $(VENV)/group-bench
	$(BIN)/python -m pytest bench --quiet --benchmark-quiet $(BENCH_FLAGS)

# The wheel is built from the sdist, so a file missing there is noticed.
DIST_PYTHON ?= $(BIN)/python
DIST_NEEDS ?= $(VENV)/group-dist
dist: $(DIST_NEEDS)
	rm -rf dist
	FPE_BACKEND=native $(DIST_PYTHON) -m build --outdir dist/plain
	PATH="$(abspath $(BIN)):$$PATH" auditwheel repair --strip --wheel-dir dist dist/plain/*.whl
	mv dist/plain/*.tar.gz dist && rm -r dist/plain
	$(BIN)/twine check --strict dist/*

# docs/security.md lists the programs that these need.
assure: $(VENV)/built $(VENV)/group-assure $(VENV)/group-fuzz dist
	$(BIN)/python -m pytest tests/assure -rP $(ASSURE_FLAGS)

assure-quick: $(VENV)/built $(VENV)/group-assure dist
	$(BIN)/python -m pytest tests/assure -m "not slow"

clean:
	rm -rf $(VENV) build dist *.egg-info fpe_core/*.so

$(VENV)/ready:
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) 'pip>=25.1'
	touch $@

# Editable, so that Python started in this folder finds the extension. FPE_BACKEND makes a failed
# compilation an error.
$(VENV)/built: $(VENV)/ready $(SOURCES)
	FPE_BACKEND=native $(INSTALL) --editable .
	touch $@

$(VENV)/group-%: $(VENV)/ready pyproject.toml
	$(INSTALL) --group $*
	touch $@
