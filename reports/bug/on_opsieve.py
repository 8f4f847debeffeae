from typing import Any


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    """These kernels have no Python interface, so opsieve runs the case in this script's folder."""
    import os
    import pathlib
    import subprocess

    target = ":".join(filter(None, [case["kind"], case["argument"]]))
    flags = ["--target", target, "--precision", case["precision"]]
    flags += [f"--set={key}={text}" for key, text in case["settings"].items()]
    flags += [f"--inject={fault}" for fault in case["inject"]]
    folder = str(pathlib.Path(__file__).resolve().parent)
    raise SystemExit(
        subprocess.call([os.environ.get("OPSIEVE", "opsieve"), "replay", folder, *flags])
    )
