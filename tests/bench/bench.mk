# The benchmarks of docs/figures.md, and the folder for a GPU host.

.PHONY: bench bench-bugs bench-cost bench-fused bench-kernels bench-models bench-reach bench-triage gpu-check

build/bench-stages: build/objects/tests/bench/stages.o build/libopsieve.a
	@$(LINK) $^ $(LIBRARIES) -o $@

$(RUNTIMES)/nnsmith/.installed: $(RUNTIMES)/torch-ggml/.installed
	@echo "Installing with pip, into $(@D): nnsmith, huggingface_hub and safetensors"
	@$(RUNTIMES)/torch-ggml/bin/python -m venv --system-site-packages $(@D)
	@$(@D)/bin/pip install $(PIP_FLAGS) nnsmith==0.1.0 onnxruntime==1.32.0 huggingface_hub safetensors onnx-ir
	@touch $@

build/bench-layer-norm: tests/bench/layer_norm.cu build/objects/tests/bench/layer_norm_loop.o
	$(NVCC) -cudart shared -lineinfo -arch=compute_80 $^ -o $@

bench: $(if $(NVCC),gpu-libraries build/bench-layer-norm)
bench: build/opsieve build/bench-stages runtimes $(RUNTIMES)/nnsmith/.installed
	$(RUNTIMES)/python/bin/python tests/bench/speed.py $(BENCH_FLAGS)

bench-kernels: build/opsieve gpu-libraries $(VENV)/python-installed
	$(PYTHON) tests/bench/planted_kernels.py $(BENCH_FLAGS)

bench-bugs: build/opsieve runtimes
	python3 tests/bench/bugs.py build/opsieve $(BENCH_FLAGS)

build/models/.exported: tests/bench/exports.py $(RUNTIMES)/nnsmith/.installed
	$(RUNTIMES)/nnsmith/bin/python $< $(@D)
	@touch $@

build/release-0.1/build/opsieve:
	rm -rf build/release-0.1 && mkdir -p build/release-0.1
	git archive 58c276e | tar -x -C build/release-0.1
	$(MAKE) -C build/release-0.1 NVCC= build/opsieve

bench-cost: build/opsieve build/release-0.1/build/opsieve runtimes build/models/.exported
	$(RUNTIMES)/python/bin/python tests/bench/model_cost.py

bench-models: build/opsieve runtimes build/models/.exported
	$(RUNTIMES)/python/bin/python tests/bench/real_models.py $(BENCH_FLAGS)

bench-fused: build/opsieve $(RUNTIMES)/nnsmith/.installed
	$(RUNTIMES)/nnsmith/bin/python tests/bench/fused_models.py build/opsieve build/models

bench-reach: build/opsieve $(VENV)/tests-installed
	$(PYTHON) tests/bench/reach.py build/opsieve $(BENCH_FLAGS)

bench-triage: build/opsieve runtimes $(if $(NVCC),gpu-libraries)
	python3 tests/bench/triage.py build/opsieve $(BENCH_FLAGS)

GPU_CHECK := build/gpu-check
gpu-check: build/opsieve build/NOTICES gpu-libraries
	@test -n '$(NVCC)' || { echo 'make gpu-check needs nvcc.' >&2; exit 1; }
	rm -rf $(GPU_CHECK) && mkdir -p $(GPU_CHECK)/workers $(GPU_CHECK)/gpu
	cp build/opsieve build/NOTICES LICENSE tests/bench/gpu-check.sh $(GPU_CHECK)
	cp python/workers/*.py $(GPU_CHECK)/workers
	cp $(GPU_CORE) $(STAND_INS) $(GPU_CHECK)/gpu
	cp -r tests/gpu/instructions $(GPU_CHECK)
	cp -r corpus $(GPU_CHECK) && rm -r $(GPU_CHECK)/corpus/seeds
	$(NVCC) -shared -Xcompiler -fPIC $(PLUGIN_INCLUDE) -arch=compute_80 -DFIX_RACE \
	  fuzz/targets/examples/softmax.cu -o $(GPU_CHECK)/softmax.so
	$(NVCC) -shared -Xcompiler -fPIC $(PLUGIN_INCLUDE) -arch=compute_80 -DFIX_RACE -DFIX_TAIL \
	  fuzz/targets/examples/softmax.cu -o $(GPU_CHECK)/softmax-fixed.so
	@echo 'Copy $(GPU_CHECK) to a GPU host, and run gpu-check.sh in it.'
