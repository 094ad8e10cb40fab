# make setup | make run | make test. Each creates .venv if needed.
# Options for the page go in ARGS: make run ARGS="--offline --port 8000"

VENV ?= .venv
BIN := $(VENV)/bin
PYTHON ?= python3 python3.13 python3.12 python3.11 python3.14
# torch comes with a GPU, NVIDIA's or Apple's. Elsewhere it is left out, unless asked for: make setup EXTRAS=torch
EXTRAS ?= $(shell { nvidia-smi -L >/dev/null 2>&1 || [ "$$(uname -sm)" = "Darwin arm64" ]; } && echo torch)
READY := $(VENV)/.ready$(if $(EXTRAS),-with-$(EXTRAS))

.PHONY: run setup test lint browser

run: $(READY)
	@exec $(BIN)/python app.py $(ARGS)

setup: $(READY)

test: lint browser
	$(BIN)/python -m pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: $(VENV)/.ready-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# The browser tests take Chromium from PATH, or else Playwright's own.
browser: $(VENV)/.ready-for-tests
	@command -v chromium >/dev/null || command -v google-chrome >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && apt-get update -qq \
	     && apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core fonts-liberation \
	     && chromium --version; } \
	|| $(BIN)/playwright install chromium

# onnxruntime and MLX have no wheels for other Pythons and Macs, and pip would not say so plainly.
FITS := import platform, sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) or sys.platform + platform.machine() == "darwinx86_64")
FITS_OR_SAY = $(BIN)/python -c '$(FITS)' || { echo "$(VENV) has a Python that Fourlens cannot use. Delete that folder, and try again." >&2; exit 1; }

$(BIN)/pip:
	@case "$$(uname -sm) $$(sw_vers -productVersion 2>/dev/null)" in "Darwin x86_64"*|"Darwin arm64 1"[0-3].*) \
	  echo "On a Mac, Fourlens needs Apple silicon, macOS 14 or newer, and a terminal that is not under Rosetta." >&2; exit 1;; \
	esac
	@for python in $(PYTHON); do \
	  if $$python -c '$(FITS)' 2>/dev/null; then \
	    echo "Creating $(VENV) with $$($$python --version)"; exec $$python -m venv $(VENV); \
	  fi; \
	done; \
	echo "Fourlens needs Python 3.11 to 3.14, and found: $$($(firstword $(PYTHON)) --version 2>/dev/null || echo none)." >&2; \
	echo "Install one (on a Mac, for arm64: brew install python@3.13), or name it: make PYTHON=/path/to/python3.12" >&2; exit 1

$(READY): pyproject.toml | $(BIN)/pip
	@$(FITS_OR_SAY)
	$(BIN)/python -m pip install --editable '.$(if $(EXTRAS),[$(EXTRAS)])'
	@touch $@

# On Linux, mlx-vlm would bring opencv-python, which needs libGL and overwrites the headless build that
# text recognition uses. So it comes without its dependencies; the dev extra has those that it needs.
# trl is never imported: the tests read its copies of the models' real chat templates.
$(VENV)/.ready-for-tests: pyproject.toml | $(BIN)/pip
	@$(FITS_OR_SAY)
	$(BIN)/python -m pip install --editable '.[dev]'
	[ "$$(uname)" != Linux ] || $(BIN)/python -m pip install --no-deps 'mlx-vlm>=0.8.6' 'mlx-audio>=0.6.2'
	$(BIN)/python -m pip install --no-deps 'trl>=1.20'
	@touch $@ $(VENV)/.ready
