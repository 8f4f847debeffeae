from typing import Any


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    import openvino

    print("OpenVINO", openvino.get_version(), "- the bug was found on", case["version"])
    settings = case["settings"]
    device = settings.get("device", "CPU").upper()
    properties = {"INFERENCE_PRECISION_HINT": settings.get("precision", "f32")}
    if case["precision"] == "fp32":
        properties["EXECUTION_MODE_HINT"] = "ACCURACY"
    if device == "CPU":
        properties["INFERENCE_NUM_THREADS"] = settings.get("threads", "1")
    properties |= {key[9:]: text for key, text in settings.items() if key.startswith("property.")}
    core = openvino.Core()
    compiled = core.compile_model(core.read_model(model), device, properties)
    request = compiled.create_infer_request()
    results = []
    for inputs in runs:
        arrays = list(inputs.values())
        if len(arrays) != len(compiled.inputs):
            arrays = [inputs[(port.names & inputs.keys()).pop()] for port in compiled.inputs]
        request.infer(arrays)
        results.append([tensor.data.copy() for tensor in request.output_tensors])
    return results
