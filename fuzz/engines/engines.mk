# The harnesses of libFuzzer and AFL++. The Makefile includes this.
#
# The engine and the kernels are built again with sanitizers and edge counts, and linked ahead of
# the library, which gives the rest. The simulator's own scheduler has no counts: it would be
# slower and tell the fuzzer nothing.

HARNESS_SANITIZERS := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
COUNTED := $(wildcard kernels/*.c kernels/ops/*.c) kernels/compiled/plain.c
UNCOUNTED := gpu/source/fiber.c gpu/source/sim.c
HARNESS_COMPILE = @mkdir -p $(@D) && echo "cc $< ($(word 2,$(subst /, ,$@)))" && \
  $(COMPILE) $(WARNINGS) -c $< -o $@
objects_in = $(patsubst %.c,build/$(1)/%.o,$(2))

HAS_LIBFUZZER := $(shell echo | $(CC) -fsanitize=fuzzer,address -x c - -\#\#\# 2>&1 | \
  grep -o '[^"]*libclang_rt.fuzzer[^"_]*\(_64\)\?\.a' | xargs -r ls 2>/dev/null)
HAS_AFL := $(and $(HAS_LIBFUZZER),$(shell command -v afl-clang-fast))
HARNESSES := $(if $(HAS_LIBFUZZER),build/opsieve-libfuzzer) \
             $(if $(HAS_AFL),build/opsieve-afl build/opsieve-afl-mutator.so)

.PHONY: harnesses fuzz-readers fuzz-ptx coverage
harnesses: $(HARNESSES) build/seeds

build/seeds:
	@mkdir -p $(@D)
	@ln -sfn ../corpus/seeds $@

HARNESS_NEEDS := build/settings | $(GENERATED)/graph/formats/onnx.pb-c.h

build/uncounted/%.o: %.c $(HARNESS_NEEDS)
	$(HARNESS_COMPILE) $(HARNESS_SANITIZERS)
build/libfuzzer/%.o: %.c $(HARNESS_NEEDS)
	$(HARNESS_COMPILE) $(HARNESS_SANITIZERS) -fsanitize-coverage=inline-8bit-counters,pc-table
build/afl/%.o: %.c $(HARNESS_NEEDS)
	$(HARNESS_COMPILE) $(HARNESS_SANITIZERS) -fsanitize-coverage=trace-pc-guard
build/afl/harness.o: fuzz/engines/harness.c $(HARNESS_NEEDS)
	$(HARNESS_COMPILE) -DOPSIEVE_AFL
build/readers/%.o: %.c $(HARNESS_NEEDS)
	$(HARNESS_COMPILE) $(HARNESS_SANITIZERS) -fsanitize=fuzzer-no-link
build/profiled/%.o: %.c $(HARNESS_NEEDS)
	$(HARNESS_COMPILE) -fprofile-instr-generate -fcoverage-mapping

HARNESS_BASE := $(call objects_in,uncounted,$(UNCOUNTED)) build/libopsieve.a

build/opsieve-libfuzzer: build/objects/fuzz/engines/harness.o $(call objects_in,libfuzzer,$(COUNTED)) $(HARNESS_BASE)
	@echo "link $@"
	@$(LINK) $(HARNESS_SANITIZERS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

# afl-clang-fast drops -fsanitize-coverage when it compiles, so it only links.
build/opsieve-afl: build/afl/harness.o $(call objects_in,afl,$(COUNTED)) $(HARNESS_BASE)
	@echo "link $@"
	@AFL_QUIET=1 afl-clang-fast $(HARNESS_SANITIZERS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

build/opsieve-afl-mutator.so: build/objects/fuzz/engines/afl_mutator.o build/libopsieve.a
	@$(LINK) -shared $^ -l:libxxhash.a -Wl,--exclude-libs,ALL -o $@

build/opsieve-readers: $(call objects_in,readers,fuzz/engines/readers.c $(filter base/% graph/% reference/%,$(SOURCES))) build/objects/onnx.pb-c.o
	@echo "link $@"
	@$(LINK) $(HARNESS_SANITIZERS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

build/readers/gpu/ptx/%.o: HARNESS_SANITIZERS += $(PTX_FLAGS)
PTX_READER := fuzz/engines/ptx_reader.c gpu/libs/image.c base/arena.c $(filter gpu/check/% gpu/ptx/%,$(GPU_SOURCES))
# The loops over lanes are never run here, and are slow to compile.
build/opsieve-ptx-reader: $(call objects_in,readers,$(filter-out gpu/ptx/lanes/%,$(PTX_READER))) build/objects/gpu/core.a
	@echo "link $@"
	@$(LINK) $(HARNESS_SANITIZERS) -fsanitize=fuzzer $^ $(GPU_LIBRARIES) -o $@

build/opsieve-profiled: build/objects/fuzz/engines/harness.o $(call objects_in,profiled,$(COUNTED)) build/libopsieve.a
	@$(LINK) -fprofile-instr-generate -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

build/libfuzzer/edges-only.o: fuzz/engines/harness.c $(HARNESS_NEEDS)
	$(HARNESS_COMPILE) -DOPSIEVE_EDGES_ONLY
build/opsieve-edges: build/libfuzzer/edges-only.o $(call objects_in,libfuzzer,$(COUNTED)) $(HARNESS_BASE)
	@$(LINK) $(HARNESS_SANITIZERS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

# Remakes corpus/seeds as the fewest tapes of a campaign's corpus that reach all of its edges.
.PHONY: seeds
seeds: build/opsieve-edges
	test -d '$(TAPES)'
	rm -rf corpus/seeds && mkdir corpus/seeds
	$< -set_cover_merge=1 -use_counters=0 corpus/seeds '$(TAPES)'

READER_SECONDS ?= 1200
fuzz-readers: build/opsieve build/opsieve-readers
	rm -rf build/reader-seeds && mkdir -p build/reader-corpus
	build/opsieve gen --seed 1 --cases 200 --out build/reader-seeds
	cp fuzz/engines/readers-seed.json build/reader-seeds
	build/opsieve-readers build/reader-corpus build/reader-seeds -max_len=8192 -timeout=25 \
	  -max_total_time=$(READER_SECONDS) -artifact_prefix=build/ -verbosity=0 -print_final_stats=1

fuzz-ptx: build/opsieve-ptx-reader
	rm -rf build/ptx-seeds && mkdir -p build/ptx-corpus
	PYTHONPATH=tests/gpu python3 -B -m instructions seeds build/ptx-seeds
	$< build/ptx-corpus build/ptx-seeds -max_len=8192 -timeout=25 -malloc_limit_mb=4096 \
	  -max_total_time=$(READER_SECONDS) -artifact_prefix=build/ -verbosity=0 -print_final_stats=1

# Fuzzes, then runs the tapes that were kept through a build that counts lines.
COVERAGE_TIME ?= 10m
COVERAGE_TAPES ?= build/coverage/tapes
.PHONY: coverage-report
coverage: all
	rm -rf build/coverage
	build/opsieve fuzz --target sim --engine libfuzzer --seed 1 --time $(COVERAGE_TIME) \
	  --corpus $(COVERAGE_TAPES) --out build/coverage/campaign
	@$(MAKE) coverage-report
coverage-report: build/opsieve-profiled | packages-engines
	@mkdir -p build/coverage
	LLVM_PROFILE_FILE=build/coverage/raw $< -runs=0 -verbosity=0 $(COVERAGE_TAPES)
	llvm-profdata merge build/coverage/raw -o build/coverage/merged
	llvm-cov report $< -instr-profile build/coverage/merged -show-region-summary=false \
	  -show-branch-summary=false -ignore-filename-regex='base/|graph/|gpu/|compiled/|faults\.c'

# For .clusterfuzzlite/build.sh, whose flags instrument everything.
.PHONY: external-fuzzers
external-fuzzers: $(BUILD)/objects/fuzz/engines/harness.o $(BUILD)/objects/fuzz/engines/readers.o $(BUILD)/libopsieve.a
	$(LINKER) $(word 1,$^) $(word 3,$^) $(LIB_FUZZING_ENGINE) $(LIBRARIES) -o '$(OUT)/tape_fuzzer'
	$(LINKER) $(word 2,$^) $(word 3,$^) $(LIB_FUZZING_ENGINE) $(LIBRARIES) -o '$(OUT)/reader_fuzzer'
