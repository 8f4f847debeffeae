"""Runs the binary, with keywords for its flags."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent
_IS_INSTALLED = (_PACKAGE / "lib").is_dir()
LIBRARY = _PACKAGE / "lib" if _IS_INSTALLED else _PACKAGE.parents[1] / "build"
PROGRAM = LIBRARY / "opsieve"

# Keywords for every assertion that does not give them itself. The pytest plugin sets these.
defaults: dict[str, Any] = {}


def get_include() -> str:
    """The folder of opsieve_plugin.h and opsieve_cuda.h."""
    checkout = _PACKAGE.parents[1] / "fuzz/targets/plugin"
    return str(_PACKAGE / "include" if _IS_INSTALLED else checkout)


def environment() -> dict[str, str]:
    """Runtimes and workers are looked for in this interpreter's packages first."""
    return {**os.environ, "OPSIEVE_PYTHON": sys.executable}


@dataclass
class Answer:
    code: int
    rows: list[dict[str, Any]]
    said: str

    @classmethod
    def of(cls, code: int, output: bytes, errors: bytes) -> "Answer":
        rows = [json.loads(line) for line in output.splitlines()]
        return cls(code, rows, errors.decode(errors="replace"))

    @property
    def trouble(self) -> str:
        """The binary's own error lines, or else how it ended."""
        lines = [line for line in self.said.splitlines() if line.startswith("opsieve: ")]
        own = "\n".join(line.removeprefix("opsieve: ") for line in lines)
        return own or f"opsieve ended with status {self.code}\n{self.said}"


def items(value: Any) -> list[Any]:
    """A keyword that takes a list takes one item too."""
    is_list = isinstance(value, Iterable) and not isinstance(value, (str, Mapping, type))
    return list(value) if is_list else [] if value is None else [value]


def type_name(dtype: Any) -> str:
    """The name of a type as NumPy, PyTorch or the user gives it."""
    return str(getattr(dtype, "__name__", dtype)).removeprefix("torch.").lower()


def _numbers(value: Any) -> str:
    return value if isinstance(value, str) else f"[{','.join(map(str, value))}]"


def _values(name: str, value: Any) -> Iterator[str]:
    takes_numbers = name == "val_range" or name.endswith("shapes")
    given = items(value)
    if name in ("ops", "dtypes"):
        yield ",".join(map(type_name if name == "dtypes" else str, given))
    elif takes_numbers and given and not isinstance(given[0], (str, Mapping, list, tuple)):
        yield _numbers(given)
    else:
        for item in given:
            if not isinstance(item, Mapping):
                yield _numbers(item) if takes_numbers else str(item)
            elif takes_numbers:
                yield from (f"{key}:{_numbers(numbers)}" for key, numbers in item.items())
            else:
                yield from (f"{key}={setting}" for key, setting in item.items())


def words(flags: Mapping[str, Any]) -> list[str]:
    """`max_nodes=3` becomes `--max-nodes=3`. A list repeats a flag, and None leaves it out."""
    result = []
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            result.append(flag)
        elif value is not None and value is not False:
            result += [f"{flag}={text}" for text in _values(name, value)]
    return result


def command(arguments: list[str]) -> list[str]:
    return [str(PROGRAM), arguments[0], "--json", *arguments[1:]]


def run(arguments: list[str]) -> Answer:
    done = subprocess.run(
        command(arguments), capture_output=True, stdin=subprocess.DEVNULL, env=environment()
    )
    return Answer.of(done.returncode, done.stdout, done.stderr)
