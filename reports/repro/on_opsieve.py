from typing import Any


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    """These kernels have no Python interface, so opsieve runs the case in this script's folder."""
    import os
    import subprocess

    target = ":".join(filter(None, [case["kind"], case["argument"]]))
    flags = ["--target", target, "--precision", case["precision"]]
    flags += [f"--set={key}={text}" for key, text in case["settings"].items()]
    flags += [f"--inject={fault}" for fault in case["inject"]]
    folder = os.path.dirname(os.path.abspath(__file__))
    raise SystemExit(
        subprocess.call([os.environ.get("OPSIEVE", "opsieve"), "replay", folder, *flags])
    )
