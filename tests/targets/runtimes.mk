# Real runtimes at pinned versions, in build/runtimes, and the tests against them.

RUNTIMES := build/runtimes
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PIP_FLAGS := --quiet --disable-pip-version-check --no-compile

# Wheels that are only unpacked, for their libraries.
WHEEL_ort-1.26.0 := onnxruntime==1.26.0
WHEEL_ort-openvino := onnxruntime-openvino==1.24.1
WHEEL_openvino-provider := onnxruntime-ep-openvino==1.8.1
WHEEL_ort-cuda := onnxruntime-gpu==1.26.0
WHEELS := ort-1.26.0 ort-openvino openvino-provider ort-cuda

# Wheels before 1.19 hold no C library and none holds a header, so these come from conda-forge.
CONDA_ort-1.15.1 := 'onnxruntime-cpp=1.15.1=*cpu*'
CONDA_ort-1.24.2 := 'onnxruntime-cpp=1.24.2=*cpu*'
CONDA_torch-ggml := 'llama.cpp=9222=cpu*' pytorch-cpu=2.14.1 pip
CONDA_lavapipe := mesa-lavapipe=26.2.3 libvulkan-loader
# The simulated GPU stands in for all of NVIDIA's libraries, so these come without them.
CONDA_ggml-cuda := --no-deps 'llama.cpp=7700=cuda130*'
CONDA_ggml-cuda-7880 := --no-deps 'llama.cpp=7880=cuda129*'
CONDA_PREFIXES := $(if $(CONDA),ort-1.15.1 ort-1.24.2 torch-ggml lavapipe ggml-cuda ggml-cuda-7880)

.PHONY: runtimes test-targets
runtimes: $(patsubst %,$(RUNTIMES)/%/.installed,python $(WHEELS) $(CONDA_PREFIXES))
	@$(if $(CONDA),:,echo 'Without micromamba or conda, the old ONNX Runtimes, torch, ggml and lavapipe are left out.')

$(RUNTIMES)/python/.installed: tests/targets/requirements.txt | packages-test
	@echo "Installing with pip, into $(@D): $<"
	@python3 -m venv $(@D)
	@$(@D)/bin/pip install $(PIP_FLAGS) -r $<
	@$(@D)/bin/pip uninstall --quiet --yes openvino-telemetry
	@touch $@

$(WHEELS:%=$(RUNTIMES)/%/.installed): $(RUNTIMES)/%/.installed: | $(RUNTIMES)/python/.installed
	@echo "Installing with pip, into $(@D): $(WHEEL_$*)"
	@$(RUNTIMES)/python/bin/pip install $(PIP_FLAGS) --no-deps --upgrade --target $(@D) $(WHEEL_$*)
	@touch $@

# One at a time, since they share a cache.
$(CONDA_PREFIXES:%=$(RUNTIMES)/%/.installed): $(RUNTIMES)/%/.installed:
	@echo "Installing from conda-forge, into $(@D): $(CONDA_$*)"
	@rm -rf $(@D) && mkdir -p $(RUNTIMES)
	@CONDA_OVERRIDE_CUDA=13.0 flock $(RUNTIMES) $(CONDA) create -y -q -p $(abspath $(@D)) -c conda-forge $(CONDA_$*) >/dev/null
	@! test -x $(@D)/bin/pip || $(@D)/bin/pip install $(PIP_FLAGS) onnx==1.24.0
	@touch $@

test-targets: $(BUILD)/opsieve gpu-libraries resources runtimes $(VENV)/tests-installed
	@$(MAKE) GGML_PREFIX=$(RUNTIMES)/torch-ggml ggml
	$(PYTEST) tests/targets
