# What the wheel holds: the usual objects, linked again for glibc 2.28. The Makefile includes this.

.PHONY: wheel-files

WHEEL := build/wheel
WHEEL_LIB := $(WHEEL)/files/lib
ZIG_LINK = ZIG_GLOBAL_CACHE_DIR=$(WHEEL)/cache ZIG_LOCAL_CACHE_DIR=$(WHEEL)/cache \
  $(ZIG) cc -target $(shell uname -m)-linux-gnu.2.28 -O2 -g
# Zig has libraries of its own by some of these names, so each goes by its path.
by_path = $(foreach library,$(filter -l:%,$(1)),$(shell $(CC) -print-file-name=$(library:-l:%=%))) -lunwind
OLD_GLIBC := build/objects/python/wheel/old_glibc.o

$(WHEEL)/opsieve: build/objects/fuzz/cli/main.o $(OLD_GLIBC) build/libopsieve.a
	@mkdir -p $(@D)
	@echo "link $@"
	@$(ZIG_LINK) -pie $^ $(call by_path,$(LIBRARIES)) -o $@

$(WHEEL)/libopsieve-gpu.so: $(GPU_CORE_PARTS) $(OLD_GLIBC)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(ZIG_LINK) -shared $^ $(call by_path,$(GPU_LIBRARIES)) $(GPU_CORE_FLAGS) -Wl,-z,defs -o $@

# The stand-ins themselves need nothing of glibc.
wheel-files: $(WHEEL)/opsieve $(WHEEL)/libopsieve-gpu.so $(STAND_INS) build/NOTICES
	rm -rf $(WHEEL)/files
	install -D -t $(WHEEL_LIB) $(WHEEL)/opsieve
	install -D -t $(WHEEL_LIB)/gpu $(WHEEL)/libopsieve-gpu.so $(STAND_INS)
	install -D -m 644 -t $(WHEEL_LIB)/workers python/workers/*.py
	install -D -m 644 -t $(WHEEL)/files/include $(PLUGIN_HEADERS)
	install -D -m 644 -t $(WHEEL)/files/examples $(wildcard python/examples/*.* fuzz/targets/examples/*.*)
	install -m 644 build/NOTICES $(WHEEL)/files
