# Tests, checks and long measurements. The Makefile includes this.

.PHONY: test test-programs sanitized-programs unit-tests lint format crosscheck acceptance \
        lint-tools test-engines test-gpu test-long test-python test-wheel test-slurm bench-faults nightly

UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o,$(wildcard tests/unit/*.c))
PYTHON := PYTHONPATH=tests:$(CURDIR)/python $(VENV)/bin/python
PYTEST := OPSIEVE_HAS_CUDA=$(if $(NVCC),1) $(PYTHON) -m pytest -q -rs -n 2 -p no:cacheprovider

$(UNIT_OBJECTS): | packages-test

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(BUILD)/libopsieve.a
	@echo "link $@"
	@$(LINK) $^ $(LIBRARIES) -lcmocka -lmpfr -o $@

$(VENV)/tests-installed: tests/requirements.txt | packages-test
	@echo "Installing with pip, into $(VENV): $<"
	@python3 -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

$(VENV)/lint-installed: .ci/lint-requirements.txt $(VENV)/tests-installed | packages-lint
	@echo "Installing with pip, into $(VENV): $<"
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

$(VENV)/python-installed: tests/python/requirements.txt $(VENV)/tests-installed
	@echo "Installing with pip, into $(VENV): $<"
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

test-programs: $(BUILD)/workers $(BUILD)/opsieve $(BUILD)/unit-tests gpu-libraries
	@:

# After the plain build, which makes what the two share.
sanitized-programs: test-programs
	@$(MAKE) SANITIZE=1 test-programs

# A suite's output is held back until it ends, so that the lines of two suites do not mix.
unit-tests: sanitized-programs
	@suites=$$(build/unit-tests --list) && \
	  for program in build/sanitize/unit-tests build/unit-tests; do \
	    printf "$$program %s\n" $$suites; \
	  done | xargs -P $$(nproc) -n 2 sh -c \
	    'said=$$("$$@" 2>&1); status=$$?; printf "%s\n" "$$*" "$$said"; exit $$status' sh

test: unit-tests $(VENV)/tests-installed
	$(PYTEST) tests/commands -m 'not long'

test-long: sanitized-programs $(VENV)/tests-installed
	$(PYTEST) tests/commands -m long

# The harnesses are made by a second make, which sees the tools that were just installed.
test-engines: $(BUILD)/opsieve $(VENV)/tests-installed | packages-engines
	@$(MAKE) all build/opsieve-readers build/opsieve-ptx-reader
	$(PYTEST) tests/engines

test-gpu: $(BUILD)/opsieve gpu-libraries $(VENV)/tests-installed
	$(PYTEST) tests/gpu

test-python: $(BUILD)/opsieve gpu-libraries resources $(VENV)/python-installed
	$(PYTEST) tests/python

test-wheel: $(BUILD)/opsieve gpu-libraries $(VENV)/python-installed
	$(PYTEST) -n 0 tests/wheel

# In a network of its own, which has only loopback, so no other Slurm is touched or reached.
# glibc resolves no name for Slurm until there is an address other than 127.0.0.1.
test-slurm: $(BUILD)/opsieve $(VENV)/tests-installed | packages-slurm
	unshare $(if $(filter 0,$(shell id -u)),,--map-root-user) --net --uts sh -c \
	  'hostname localhost && ip link set lo up && ip address add 127.0.0.2/8 dev lo && \
	   $(PYTEST) -n 0 tests/slurm'

nightly: $(BUILD)/opsieve
	python3 tests/nightly.py $(BUILD)/opsieve $(NIGHTLY_FLAGS)

bench-faults: $(BUILD)/opsieve $(VENV)/tests-installed | packages-engines
	@$(MAKE) harnesses
	$(PYTHON) tests/bench_faults.py $(BUILD)/opsieve $(BENCH_FLAGS)

crosscheck: $(BUILD)/opsieve $(VENV)/tests-installed
	$(PYTHON) -m crosscheck $(BUILD)/opsieve $(CROSSCHECK_FLAGS)

acceptance: $(BUILD)/opsieve gpu-libraries $(VENV)/tests-installed
	$(PYTHON) tests/acceptance.py $(BUILD)/opsieve

PYTHON_FOLDERS := tests python fuzz/targets reports/bug
C_FOLDERS := base graph gpu reference kernels props reports fuzz python tests
C_FILES = $(sort $(filter-out tests/releases/%, \
  $(shell find $(C_FOLDERS) -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')))
NEEDS_CUDA := gpu/driver/driver.c
# These need a runtime's own headers.
NEEDS_RUNTIME := $(wildcard tests/targets/*_header.c)
TIDY_FILES = $(filter-out $(if $(NVCC),,$(NEEDS_CUDA)) $(NEEDS_RUNTIME),$(filter %.c,$(C_FILES)))

# The analyzer's default follows ten times as many paths in each function, for minutes more.
ANALYZER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=20000

lint-tools: $(VENV)/lint-installed $(VENV)/python-installed $(GENERATED)/graph/formats/onnx.pb-c.h $(GENERATED)/backtrace.h

lint: lint-tools
	@echo clang-format
	@clang-format --dry-run --Werror $(C_FILES)
	$(VENV)/bin/ruff check --no-cache $(PYTHON_FOLDERS)
	$(VENV)/bin/ruff format --no-cache --check $(PYTHON_FOLDERS)
	$(VENV)/bin/mypy --strict --ignore-missing-imports --cache-dir build/mypy \
	  tests/crosscheck tests/acceptance.py tests/node_tests.py tests/bench_faults.py tests/nightly.py
	$(VENV)/bin/mypy --strict --ignore-missing-imports --cache-dir build/mypy \
	  python/workers python/wheel fuzz/targets reports/bug tests/bench python/opsieve
	$(VENV)/bin/mypy --strict --ignore-missing-imports --allow-untyped-decorators --cache-dir build/mypy \
	  python/examples/triton_kernels.py
	@echo clang-tidy
	@printf '%s\n' $(TIDY_FILES) | xargs -P $$(nproc) -n 4 sh -c \
	  'clang-tidy --quiet "$$@" -- $(LANGUAGE) $(GLIB_INCLUDE) $(PLUGIN_INCLUDE) $(WARNINGS) $(ANALYZER_BUDGET) -fno-caret-diagnostics' sh

format: $(VENV)/lint-installed
	@clang-format -i $(C_FILES)
	@$(VENV)/bin/ruff check --no-cache --quiet --select I --fix $(PYTHON_FOLDERS)
	@$(VENV)/bin/ruff format --no-cache --quiet $(PYTHON_FOLDERS)
