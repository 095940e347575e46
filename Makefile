PYTHON ?= python3
VENV ?= .venv
# Further requirements for pip, such as 'scrapy==2.14.*'.
PINS ?=
TESTS ?=

BIN := $(abspath $(VENV))/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check

.PHONY: test demo lint wheel clean

test: $(VENV)/dev
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal $(TESTS)

demo: $(VENV)/package
	cd example_project && $(BIN)/python demo.py

lint: $(VENV)/dev $(BIN)/deno
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno fmt --check

# An old build folder would lend the wheel files that the package no longer declares.
wheel: $(VENV)/pyvenv.cfg
	rm -rf build dist *.egg-info
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist .
	$(BIN)/python -c 'import sys, zipfile; print(*zipfile.ZipFile(sys.argv[1]).namelist(), sep="\n")' \
	    dist/*.whl | grep -v '\.dist-info/' | sort > build/packed
	find scrapy_prefixwrap -type f ! -path '*/__pycache__/*' | sort | diff - build/packed
	rm -rf build

clean:
	rm -rf .venv* build dist *.egg-info

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/package: $(VENV)/pyvenv.cfg setup.cfg
	$(INSTALL) --editable . $(PINS)
	touch $@

$(VENV)/dev: $(VENV)/pyvenv.cfg setup.cfg
	$(INSTALL) --editable '.[dev]' $(PINS)
	touch $@ $(VENV)/package

$(BIN)/deno: $(VENV)/pyvenv.cfg
	$(INSTALL) 'deno==2.9.*'
	touch $@
