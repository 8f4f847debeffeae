from typing import Any

import onnx


def as_array(tensor: Any) -> Any:
    """OpenVINO hands out bfloat16 as float16."""
    array = tensor.data.copy()
    if tensor.element_type.get_type_name() != "bf16":
        return array
    return array.view(onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.BFLOAT16))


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
        # A new tensor each time, as opsieve gives it: some bugs need the old one to be freed.
        for position, (port, array) in enumerate(zip(compiled.inputs, arrays, strict=True)):
            tensor = openvino.Tensor(port.element_type, openvino.Shape(list(array.shape)))
            tensor.data[...] = array.view(tensor.data.dtype)
            request.set_input_tensor(position, tensor)
            del tensor
        request.infer()
        results.append([as_array(output) for output in request.output_tensors])
    return results
