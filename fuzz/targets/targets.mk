# What the targets need beside the program. The Makefile includes this.

PLUGIN_INCLUDE := -Ifuzz/targets/plugin

# ggml's plugin is built where its headers are found, or under GGML_PREFIX=FOLDER.
GGML_PLACES := $(if $(GGML_PREFIX),$(GGML_PREFIX),$(CONDA_PREFIX) build/runtimes/torch-ggml /usr/local /usr)
GGML := $(abspath $(patsubst %/include/ggml-backend.h,%,$(firstword $(wildcard $(GGML_PLACES:%=%/include/ggml-backend.h)))))

.PHONY: resources ggml
resources: $(BUILD)/workers ggml
ggml: $(if $(GGML),$(BUILD)/opsieve-ggml.so)
	@:

$(BUILD)/workers:
	@mkdir -p $(@D)
	@ln -sfnr python/workers $@

$(BUILD)/opsieve-ggml.so: $(wildcard fuzz/targets/ggml/*) fuzz/targets/plugin/opsieve_plugin.h $(GGML)/include/ggml.h | packages-build
	@echo "link $@, with the ggml in $(GGML)"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(CFLAGS) $(WARNINGS) -isystem $(GGML)/include -shared -fPIC -fvisibility=hidden \
	  $(filter %.c,$^) -L$(GGML)/lib -Wl,-rpath,$(GGML)/lib -Wl,--allow-shlib-undefined -lggml -lggml-base -lm -o $@

# A target embeds its part of repro.py.
$(filter $(BUILD)/objects/fuzz/targets/%,$(OBJECTS)): $(wildcard fuzz/targets/*/on_*.py)
$(BUILD)/objects/reports/bug/repro.o: $(wildcard reports/bug/*.py)
