from typing import Any


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    import onnxruntime

    def under(stem: str) -> dict[str, str]:
        return {key[len(stem) :]: text for key, text in settings.items() if key.startswith(stem)}

    print("ONNX Runtime", onnxruntime.__version__, "- the bug was found on", case["version"])
    settings = case["settings"]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(settings.get("threads", 1))
    level = settings.get("optimize", "all").upper()
    options.graph_optimization_level = getattr(
        onnxruntime.GraphOptimizationLevel,
        "ORT_DISABLE_ALL" if level == "NONE" else f"ORT_ENABLE_{level}",
    )
    for key, text in under("config.").items():
        options.add_session_config_entry(key, text)
    if "custom_ops" in settings:
        options.register_custom_ops_library(settings["custom_ops"])
    providers = [
        ("CPUExecutionProvider" if case["device"] == "CPU" else case["device"], under("provider."))
    ]
    if "provider_library" in settings:
        onnxruntime.register_execution_provider_library(
            settings["provider"], settings["provider_library"]
        )
        devices = [item for item in onnxruntime.get_ep_devices() if item.ep_name == case["device"]]
        options.add_provider_for_devices(devices[:1], providers.pop()[1])
    session = onnxruntime.InferenceSession(model, options, providers or None)
    return [session.run(None, inputs) for inputs in runs]
