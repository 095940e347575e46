PYTHON ?= python3
VENV ?= .venv
# Further requirements for pip, such as 'scrapy==2.14.*'.
PINS ?=
TESTS ?=

BIN := $(abspath $(VENV))/bin

.PHONY: test demo lint clean

test: $(VENV)/installed
	$(BIN)/python -m pytest --numprocesses 2 $(TESTS)

demo: $(VENV)/installed
	cd example_project && $(BIN)/python demo.py

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf .venv* build dist *.egg-info

$(VENV)/installed: setup.cfg pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]' $(PINS)
	touch $@
