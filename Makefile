PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin
READY := .venv/.ready
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: run demo quick test hooks docs lint types lock installer test-windows test-lowest

run: $(READY)
	@$(BIN)/sonocadx

demo: $(READY)
	@rm -rf build/Demo.sonocadx build/report
	@$(BIN)/sonocadx demo build/Demo.sonocadx
	@$(BIN)/sonocadx repeatability build/Demo.sonocadx
	@$(BIN)/sonocadx agreement build/Demo.sonocadx
	@$(BIN)/sonocadx report build/Demo.sonocadx --out build/report

quick: $(READY)
	$(PYTEST) -p no:pytest-qt tests/test_layout.py tests/engine/stats tests/engine/tables tests/imaging/io

# The site goes to build/site. A broken link fails the build.
docs: $(READY)
	$(BIN)/python tools/make_reference.py
	$(BIN)/mkdocs build

hooks: $(READY)
	$(BIN)/pip install --quiet pre-commit
	$(BIN)/pre-commit install

# Without Qt's system libraries, say how to get them and test all but the window.
test: $(READY)
	@if QT_QPA_PLATFORM=offscreen $(BIN)/python -m sonocadx.gui.shell.preflight; then $(PYTEST); \
	else echo "The window's tests are left out until then."; $(PYTEST) -p no:pytest-qt --ignore tests/gui; fi

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy names modules after folders, so it reads the source through links in a folder named sonocadx.
types: $(READY)
	@mkdir -p build/types/sonocadx
	@ln -sf $(addprefix ../../../,__init__.py __main__.py main.py engine gui imaging resources) build/types/sonocadx
	cd build/types && ../../$(BIN)/mypy --config-file ../../pyproject.toml --explicit-package-bases sonocadx

test-lowest:
	PYTHON=$(PYTHON) .ci/lowest $(TESTS)

installer: $(READY)
	$(BIN)/python installer/build.py

test-windows: installer
	$(BIN)/python installer/check.py

lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet --editable '.[dev]'
	build/lock/bin/pip freeze --exclude-editable > requirements.lock

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("sonocadx needs Python 3.11 or newer: make PYTHON=/path/to/python3.11")'
	@echo "Setting up .venv (once; about a minute)"
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --requirement requirements.lock
	@$(BIN)/pip install --quiet --no-deps --editable .
	@touch $@
