# make             build/opsieve
# make fuzz        build, then a 30 s campaign into reports/latest
# make test        the unit tests, plain and under ASan and UBSan, and the commands' tests
# make test-long   the commands under ASan and UBSan, and their slowest tests
# make test-engines  the same for libFuzzer, AFL++ and the ClusterFuzzLite build
# make test-gpu    CUDA programs on the simulated GPU
# make test-targets  the same for real runtimes, which `make runtimes` installs
# make test-python  the Python package; `make test-wheel` installs it with pip, as a user does
# make test-slurm  a job array on a real Slurm, which it starts and stops
# make install     into PREFIX, under DESTDIR; `make dist` archives the source
# make lint        format and static checks; `make format` rewrites the sources
# make crosscheck  generated cases against the onnx package and ONNX Runtime
# make acceptance  the long campaigns behind the figures in docs/figures.md
# make nightly     the same for jobs, kills, ids, installing and memory
# make bench-faults, coverage, fuzz-readers, fuzz-ptx  the same for the engines
# make bench, bench-bugs, bench-models, bench-fused, bench-kernels, bench-reach, bench-triage  the other figures
# make gpu-check   a folder that tests `cuda` on a GPU host
#
# NVCC= builds without the GPU kernels. SANITIZE=1 builds into build/sanitize.

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(filter -j%,$(MAKEFLAGS)),)
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
endif
.DELETE_ON_ERROR:
.SECONDARY:

ifeq ($(origin CC),default)
CC := clang
endif
NVCC ?= $(shell command -v nvcc)
CFLAGS ?= -O2 -gdwarf-4
BUILD := build$(if $(SANITIZE),/sanitize)
GENERATED := build/generated
VENV := build/venv

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers $(if $(WERROR),-Werror)
# Without contraction, the reference and the generator give the same bits on every processor.
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I. -I$(GENERATED) -ffp-contract=off -fno-math-errno
# Asked for when it is first used, since make may have installed GLib only just before.
GLIB_INCLUDE = $(eval GLIB_INCLUDE := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I glib-2.0)))$(GLIB_INCLUDE)
SANITIZERS := $(if $(SANITIZE),-O1 -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
COMPILE = $(CC) $(LANGUAGE) $(GLIB_INCLUDE) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS) -fPIC -fvisibility=hidden -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS)
# Static, so that the binary can be copied to a GPU host.
LIBRARIES := -l:libprotobuf-c.a -l:libjansson.a -l:libxxhash.a -l:libboost_context.a \
             -l:libbacktrace.a -l:libminizip.a -l:libz.a -l:libglib-2.0.a \
             -l:libicui18n.a -l:libicuuc.a -l:libstdc++.a -lm -ldl

ENTRY_POINTS := fuzz/cli/main.c fuzz/targets/examples/% $(addprefix fuzz/engines/,harness.c readers.c ptx_reader.c afl_mutator.c)
SOURCES := $(filter-out gpu/driver/% gpu/ptx/% gpu/libs/% $(ENTRY_POINTS), \
             $(sort $(shell find base graph gpu reference kernels props reports fuzz -name '*.c')))
ifneq ($(NVCC),)
CUDA_INCLUDE := $(dir $(realpath $(shell command -v $(NVCC))))../include
# The second is for an nvcc that is a wrapper script.
LANGUAGE += -idirafter $(CUDA_INCLUDE) -idirafter /usr/local/cuda/include
DRIVER := gpu/driver/driver
FATBIN := build/kernels.fatbin
else
DRIVER := gpu/driver/absent
endif
OBJECTS := $(patsubst %,$(BUILD)/objects/%.o,$(SOURCES:.c=) $(DRIVER) kernels/compiled/fatbin onnx.pb-c)

.PHONY: all fuzz clean packages-build packages-test packages-lint packages-engines packages-slurm FORCE
all: $(BUILD)/opsieve build/NOTICES harnesses resources gpu-libraries

fuzz: $(BUILD)/opsieve build/NOTICES resources gpu-libraries
	rm -rf reports/latest
	$(BUILD)/opsieve fuzz --time 30s --out reports/latest $(FUZZ_FLAGS)

clean:
	rm -rf build reports/latest

packages-build:
	@CC='$(CC)' .ci/packages build
packages-test packages-lint packages-engines packages-slurm: packages-%: | packages-build
	@CC='$(CC)' .ci/packages $*

# Changes when the compiler, its flags or nvcc do, so that all that they made is made again.
$(BUILD)/settings: FORCE | packages-build
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(NVCC)' | cmp -s - $@ || echo '$(COMPILE) $(NVCC)' > $@

$(GENERATED)/graph/formats/onnx.pb-c.c $(GENERATED)/graph/formats/onnx.pb-c.h &: graph/formats/onnx.proto | packages-build
	@mkdir -p $(GENERATED)
	protoc-c --c_out=$(GENERATED) $<

$(BUILD)/objects/%.o: %.c $(BUILD)/settings | $(GENERATED)/graph/formats/onnx.pb-c.h packages-build
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) $(WARNINGS) $(EXTRA) -c $< -o $@

# GCC's runtime package, which clang depends on, has libbacktrace and keeps its header private.
# The headers beside that one are of no use to clang.
$(GENERATED)/backtrace.h: | packages-build
	@mkdir -p $(@D)
	@ln -sf $$(dirname $$($(CC) -print-file-name=libbacktrace.a))/include/backtrace.h $@
$(BUILD)/objects/gpu/source/source_line.o $(BUILD)/objects/fuzz/targets/worker/crash.o: | $(GENERATED)/backtrace.h

$(BUILD)/objects/reports/html/page.o: reports/html/style.css

# -O1 merges no accesses, so the checker sees those of the source.
$(BUILD)/objects/kernels/compiled/traced.o: EXTRA = -O1 -gdwarf-4 -fno-builtin-memset -fno-sanitize=address,undefined \
  -fsanitize-coverage=func,inline-8bit-counters,pc-table,trace-loads,trace-stores

$(BUILD)/objects/onnx.pb-c.o: $(GENERATED)/graph/formats/onnx.pb-c.c $(BUILD)/settings
	@mkdir -p $(@D)
	@$(COMPILE) -c $< -o $@

# The PTX is for the simulated GPU, and for GPUs that are newer than the machine code.
build/kernels.fatbin: $(shell find gpu/limits.h kernels graph/ops -name '*.cu*' -o -name '*.h') | packages-build
	$(NVCC) -I. -fatbin -lineinfo --threads 0 $(if $(WERROR),-Werror all-warnings) \
	  -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 \
	  -gencode arch=compute_80,code=compute_80 kernels/all.cu -o $@

$(BUILD)/objects/kernels/compiled/fatbin.o: kernels/compiled/fatbin.S $(FATBIN) $(BUILD)/settings
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(FATBIN:%=-DFATBIN='"%"') -c $< -o $@

$(BUILD)/libopsieve.a: $(OBJECTS) $(BUILD)/settings
	@rm -f $@
	@$(AR) qcs $@ $(OBJECTS)

$(BUILD)/opsieve: $(BUILD)/objects/fuzz/cli/main.o $(BUILD)/libopsieve.a
	@echo "link $@"
	@$(LINK) $^ $(LIBRARIES) -o $@

# The licences of what is linked statically, as the packages give them.
build/NOTICES: | packages-build
	@mkdir -p $(@D)
	@for package in libprotobuf-c-dev libjansson-dev libxxhash-dev libminizip-dev zlib1g-dev libzstd-dev liblz4-dev libglib2.0-dev libicu-dev 'libboost-context?.*-dev' 'libgcc-*-dev'; do \
	  printf '\n==== %s\n\n' "$$package"; \
	  cat /usr/share/doc/$$package/copyright 2>/dev/null || echo 'See the licence in its source.'; \
	done > $@

include gpu/gpu.mk
include fuzz/engines/engines.mk
include fuzz/targets/targets.mk
include fuzz/install.mk
include python/wheel/wheel.mk
-include tests/tests.mk tests/targets/runtimes.mk tests/bench/bench.mk
-include $(shell find $(BUILD) \( -name venv -o -name runtimes \) -prune -o -name '*.d' -print 2>/dev/null)
