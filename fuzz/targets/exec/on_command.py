from typing import Any


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    """Through a worker, whose command is this script's argument: python3 repro.py 'COMMAND'."""
    import json
    import os
    import pathlib
    import subprocess
    import sys
    import tempfile

    import onnx

    if len(sys.argv) != 2:
        print(f"Name the worker's command. It was {case['argument']!r}.", file=sys.stderr)
        sys.exit(2)
    with tempfile.TemporaryDirectory() as folder:
        places = [pathlib.Path(folder, f"test_data_set_{number}") for number in range(len(runs))]
        pathlib.Path(folder, "model.onnx").write_bytes(model)
        pathlib.Path(folder, "case.json").write_text(
            f'{{"format": 1, "profile": {case["profile"]}}}'
        )
        for place, inputs in zip(places, runs, strict=True):
            place.mkdir()
            for position, (name, array) in enumerate(inputs.items()):
                onnx.save_tensor(
                    onnx.numpy_helper.from_array(array, name), place / f"input_{position}.pb"
                )
        settings = {"OPSIEVE_SETTINGS": json.dumps(case["settings"])}
        subprocess.run(
            sys.argv[1],
            shell=True,
            check=True,
            text=True,
            input=f"{folder}\n",
            env=os.environ | settings,
        )
        files = [f"output_{n}.pb" for n in range(len(onnx.load_from_string(model).graph.output))]
        return [
            [onnx.numpy_helper.to_array(onnx.load_tensor(place / name)) for name in files]
            for place in places
        ]
