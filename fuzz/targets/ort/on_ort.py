from typing import Any


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    import importlib
    import os

    import onnxruntime

    def under(stem: str) -> dict[str, str]:
        return {key[len(stem) :]: text for key, text in settings.items() if key.startswith(stem)}

    print("ONNX Runtime", onnxruntime.__version__, "- the bug was found on", case["version"])
    settings = case["settings"]
    if "a software device" in case["device"]:
        os.environ.setdefault("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(settings.get("threads", 1))
    level = settings.get("optimize", "all").upper()
    options.graph_optimization_level = getattr(
        onnxruntime.GraphOptimizationLevel,
        "ORT_DISABLE_ALL" if level == "NONE" else f"ORT_ENABLE_{level}",
    )
    options.enable_cpu_mem_arena = not case["reads_fresh_memory"]
    for key, text in under("config.").items():
        options.add_session_config_entry(key, text)
    if "custom_ops" in settings:
        options.register_custom_ops_library(settings["custom_ops"])
    name = case["device"].split(",")[0]
    name = "CPUExecutionProvider" if name == "CPU" else name
    # The device's shaders then outlast a session, as they do under opsieve.
    kept = {"preserveDevice": "1"} if name.startswith("WebGpu") else {}
    providers = [(name, kept | under("provider."))]
    library = settings.get("provider_library")
    if not library and name not in onnxruntime.get_available_providers():
        package = importlib.import_module(f"onnxruntime_ep_{settings['provider'].lower()}")
        library = package.get_library_path()
    if library:
        if all(item.ep_name != name for item in onnxruntime.get_ep_devices()):
            onnxruntime.register_execution_provider_library(settings["provider"], library)
        devices = [item for item in onnxruntime.get_ep_devices() if item.ep_name == name]
        options.add_provider_for_devices(devices[:1], providers.pop()[1])
    session = onnxruntime.InferenceSession(model, options, providers or None)
    session.disable_fallback()
    if name not in session.get_providers():
        print(f"{name} did not start, so the bug cannot show here")
        raise SystemExit(2)
    return [session.run(None, inputs) for inputs in runs]
