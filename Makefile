# Everything here needs Go. Targets that use Python set up their own environment on first use.
export CGO_ENABLED := 0
PYTHON ?= python3
VENV ?= capture/.venv
TOOLS := $(abspath $(VENV))/bin

.PHONY: build test test-go test-python python-functions lint
.PHONY: bench bench-capture gpu-check calibrate release test-release

build:
	go build -o bin/ ./cmd/sbstat

# Both languages. The Go tests that run a whole study use the real companion.
test: test-python
	SBSTAT_TEST_CAPTURE=$(TOOLS)/sbcapture go test -timeout 30m ./...

# Go alone, which skips the tests that need the companion.
test-go:
	go test ./...

# The companion, and then the package sbstat with its notebook.
test-python: build $(VENV)/installed
	cd capture && $(TOOLS)/pytest -q
	$(TOOLS)/pytest -q

# Run this after a change to a command, a flag or the version.
python-functions:
	go test ./cmd/sbstat -run TestPythonFunctions -update

lint: $(VENV)/installed
	go tool -modfile=.ci/lint.mod golangci-lint run
	$(TOOLS)/ruff check .
	$(TOOLS)/ruff format --check .
	cd capture && $(TOOLS)/mypy
	$(TOOLS)/mypy $$(git ls-files '*.py' ':!capture' ':!python/tests' ':!*/testdata/*')

# BENCH passes jobs and flags to bench/run.py, as in BENCH="'auroc*' --scale 0.1". BENCH=--update rewrites docs/speed.md.
bench: build bench/.venv/installed $(VENV)/installed
	go build -o bin/ ./bench/library
	PATH="$(TOOLS):$$PATH" bench/.venv/bin/python bench/run.py $(BENCH)

bench-capture: $(VENV)/installed
	$(TOOLS)/python capture/bench/replies.py
	$(TOOLS)/python capture/bench/steering.py

# This alone needs no Go, no network and no environment of its own: see docs/capture.md.
DEVICE ?= cuda
SBSTAT ?= bin/sbstat
REPORT ?= gpu-check.txt
gpu-check:
	PYTHONPATH=capture/src $(PYTHON) capture/bench/gpu_check.py --device $(DEVICE) --sbstat $(SBSTAT) --report $(REPORT)

calibrate:
	go run ./bench/calibrate

# Both take the last commit, not the working tree. TARGETS=linux/amd64 builds for one platform in place of six,
# and WAYS=wheel tests one way to install in place of four.
release:
	rm -rf dist
	PYTHON=$(PYTHON) release/build dist $(TARGETS)

test-release: $(VENV)/installed
	PYTHON=$(PYTHON) release/test $(VENV) $(WAYS)

$(VENV)/installed: capture/pyproject.toml capture/constraints.txt python/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(TOOLS)/pip install --quiet --constraint capture/constraints.txt \
		--editable './capture[dev]' --requirement python/requirements.txt
	touch $@

bench/.venv/installed: bench/requirements.txt
	$(PYTHON) -m venv bench/.venv
	bench/.venv/bin/pip install --quiet --requirement $<
	touch $@
