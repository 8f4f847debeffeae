# The simulated GPU, and the stand-ins for NVIDIA's libraries. The Makefile includes this.
#
# One core holds all the code and state. A stand-in only has NVIDIA's names, and passes each call on.

.PHONY: gpu-libraries

GPU_CORE := build/gpu/libopsieve-gpu.so
STAND_INS := $(addprefix build/gpu/,libcudart.so.12 libcudart.so.13 libcuda.so.1 libcublas.so.12 libcublas.so.13 \
  libcublasLt.so.12 libcublasLt.so.13 libcudnn.so.9 libcufft.so.11 libcufft.so.12 libcurand.so.10)
GPU_SOURCES := $(sort $(shell find base gpu/check gpu/log gpu/ptx gpu/libs -name '*.c'))
GPU_OBJECTS := $(GPU_SOURCES:%.c=build/objects/%.o)
GPU_LIBRARIES := -l:libzstd.a -l:liblz4.a -l:libxxhash.a -l:libglib-2.0.a -l:libstdc++.a -lm -ldl -pthread

GPU_CORE_PARTS := $(addprefix build/objects/gpu/,libs/gate.o libs/calls/embedded.o core.a)
GPU_CORE_FLAGS := -Wl,-soname,$(notdir $(GPU_CORE)),--version-script,gpu/libs/exports/core.map,-z,nodelete

# A lane is read as whatever type an instruction says, and not every loop over lanes can be vectorized.
PTX_FLAGS := -fno-strict-aliasing -Wno-pass-failed
build/objects/gpu/ptx/%.o: EXTRA = $(PTX_FLAGS)

ifneq ($(SANITIZE),)
# They are loaded into users' programs, which have no sanitizer's runtime.
gpu-libraries:
	@$(MAKE) SANITIZE= gpu-libraries
	@mkdir -p $(BUILD) && ln -sfn ../gpu $(BUILD)/gpu
else
gpu-libraries: $(GPU_CORE) $(STAND_INS)
	@:

# An archive, so that only what the calls need is linked.
build/objects/gpu/core.a: $(GPU_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(GPU_CORE): $(GPU_CORE_PARTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(LINK) -shared $^ $(GPU_LIBRARIES) $(GPU_CORE_FLAGS) -o $@

$(GENERATED)/gpu/%.c: gpu/libs/exports/%.txt
	@mkdir -p $(@D)
	@{ echo '#include "gpu/libs/gate.h"'; sed -e '/^#/d' -e 's/[^ ][^ ]*/EXPORT(&)/g' $<; } > $@

# NVIDIA's symbols have the soname as their version, but for the driver's, which have none.
STAND_IN_PARTS = $(subst ., ,$(@F))
STAND_IN_LIBRARY = $(word 1,$(STAND_IN_PARTS))
$(foreach file,$(STAND_INS),$(eval $(file): $(GENERATED)/gpu/$(word 1,$(subst ., ,$(notdir $(file)))).c))
$(STAND_INS): gpu/libs/gate.h build/settings | $(GPU_CORE)
	@echo "link $@"
	@echo '$(if $(filter libcuda,$(STAND_IN_LIBRARY)),,$(@F)) { global: *; };' > $(GENERATED)/gpu/$(@F).map
	@$(LINK) $(LANGUAGE) $(WARNINGS) -O1 -g0 -fPIC -shared $(filter %.c,$^) $(GPU_CORE) \
	  -DLIBRARY=$(shell echo $(STAND_IN_LIBRARY) | tr a-z A-Z) -DRELEASE=$(word 3,$(STAND_IN_PARTS)) \
	  -Wl,-soname,$(@F),--version-script,$(GENERATED)/gpu/$(@F).map,-rpath,'$$ORIGIN' -o $@
endif
