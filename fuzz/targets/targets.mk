# What the targets need beside the program. The Makefile includes this.

PLUGIN_INCLUDE := -Ifuzz/targets/plugin

# `--target ggml` with no prefix runs the one that is found here, or that under GGML_PREFIX=FOLDER.
GGML_PLACES := $(if $(GGML_PREFIX),$(GGML_PREFIX),$(CONDA_PREFIX) build/runtimes/torch-ggml /usr/local /usr)
GGML := $(abspath $(patsubst %/lib/libggml.so,%,$(firstword $(wildcard $(GGML_PLACES:%=%/lib/libggml.so)))))

.PHONY: resources ggml
resources: $(BUILD)/workers ggml
ggml:
	@$(if $(GGML),mkdir -p $(BUILD) && ln -sfn $(GGML) $(BUILD)/ggml,:)

$(BUILD)/workers:
	@mkdir -p $(@D)
	@ln -sfnr python/workers $@

# A target embeds its part of repro.py.
$(filter $(BUILD)/objects/fuzz/targets/%,$(OBJECTS)): $(wildcard fuzz/targets/*/on_*.py)
$(BUILD)/objects/reports/bug/repro.o: $(wildcard reports/bug/*.py)
