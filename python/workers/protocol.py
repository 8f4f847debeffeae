"""The worker's side of opsieve's protocol. It imports no package until the worker has started."""

import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

Arrays = dict[str, Any]


class Unsupported(Exception):
    """The runtime does not implement the case; at start-up, it is not on this machine."""


@dataclass
class Case:
    model: Any  # an onnx.ModelProto
    runs: list[Arrays]
    profile: dict[str, Any]  # as case.json has it; empty if the case states none
    unoptimized: bool


class Runtime(Protocol):
    identity: dict[str, Any]

    def run(self, case: Case) -> Iterable[Sequence[Any]]:
        """Builds once, and gives each run's outputs in the graph's order."""


def admits(error: Exception, admissions: Iterable[str]) -> bool:
    """Whether an error says that something is not implemented. A kernel's fault never does."""
    text = str(error).lower()
    return "cuda error" not in text and any(words in text for words in admissions)


def choose(settings: Mapping[str, str], key: str, *choices: str) -> str:
    """A setting that must be one of `choices`, the first of which is the default."""
    value = settings.get(key, choices[0]).lower()
    if value not in choices:
        raise ValueError(f"--set {key}={value}: expected {key}={'|'.join(choices)}")
    return value


def check_keys(settings: Mapping[str, str], *keys: str) -> None:
    for key in settings.keys() - set(keys):
        raise ValueError(f"--set {key}: the settings of this target are: {' '.join(keys)}")


def run_case(runtime: Runtime, folder: Path) -> None:
    import onnx
    from onnx import numpy_helper

    places = [
        folder / f"test_data_set_{n}" for n in range(len(list(folder.glob("test_data_set_*"))))
    ]
    stored = [map(onnx.load_tensor, place.glob("input_*.pb")) for place in places]
    runs = [{tensor.name: numpy_helper.to_array(tensor).copy() for tensor in run} for run in stored]
    extras = folder / "case.json"
    profile = json.loads(extras.read_text("utf-8"))["profile"] if extras.exists() else {}
    case = Case(onnx.load(folder / "model.onnx"), runs, profile, (folder / "unoptimized").exists())
    for place, outputs in zip(places, runtime.run(case), strict=True):
        for position, array in enumerate(outputs):
            onnx.save_tensor(numpy_helper.from_array(array), place / f"output_{position}.pb")


def serve(start: Callable[[dict[str, str]], Runtime]) -> None:
    serve_with(start, run_case)


def serve_with(start: Callable[[dict[str, str]], Any], handle: Callable[[Any, Path], None]) -> None:
    """`start` gives something with an `identity`, which `handle` gets with each case's folder."""
    # Libraries print to the real standard output, so the answers get a copy of their own.
    answers = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8", errors="replace")
    os.dup2(2, 1)

    def answer(word: str, why: object = "") -> None:
        print(word, *str(why)[:4000].split(), file=answers)

    try:
        import onnx  # noqa: F401

        runtime = start(json.loads(os.environ.get("OPSIEVE_SETTINGS", "{}")))
    except (ImportError, OSError, Unsupported) as error:
        answer("unsupported", f"{sys.executable}: {error}")
        return
    except ValueError as error:
        answer("error", error)
        return
    print("ready", json.dumps(runtime.identity), file=answers)
    for line in sys.stdin:
        try:
            handle(runtime, Path(line.rstrip("\n")))
            answer("ok")
        except Unsupported as error:
            answer("unsupported", error)
        except Exception as error:
            traceback.print_exc()
            answer("error", f"{type(error).__name__}: {error}")
