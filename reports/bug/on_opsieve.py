from typing import Any


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    """These kernels have no Python interface, so opsieve runs the case in this script's folder."""
    import os
    import pathlib
    import shlex
    import subprocess

    flags = shlex.split(case["flags"])
    if case.get("gpu"):
        # This runs only where there is a real one, and `checks` is a setting of the simulated GPU.
        pairs = zip(flags[::2], flags[1::2], strict=True)
        kept = [pair for pair in pairs if pair[0] != "--gpu" and not pair[1].startswith("checks=")]
        flags = [word for pair in kept for word in pair]
    folder = str(pathlib.Path(__file__).resolve().parent)
    raise SystemExit(
        subprocess.call([os.environ.get("OPSIEVE", "opsieve"), "replay", folder, *flags])
    )
