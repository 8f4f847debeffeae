"""What the commands return: the fields of their JSON, which docs/formats.md lists."""

import html
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ._binary import PROGRAM

FINDINGS = frozenset({"wrong", "unstable", "overflow", "unsafe", "crash", "timeout", "rejected"})


def _frame(page: str, height: int) -> str:
    """The page's own style and script stay inside, and cannot reach the notebook."""
    return (
        f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
        f'style="width: 100%; height: {height}px; border: 0"></iframe>'
    )


class _Row:
    json: dict[str, Any]
    elements: int
    tight: int

    def __init__(self, row: dict[str, Any], scratch: object) -> None:
        self.json = row
        self.elements = row.get("elements", 0)
        self.tight = row.get("tight", 0)
        self._scratch = scratch  # a temporary folder, which lasts as long as this does

    def __getattr__(self, name: str) -> Any:
        if name in self.__dict__.get("json", ()):
            return self.json[name]
        raise AttributeError(f"{type(self).__name__} has no field {name!r}")

    def _tightness(self) -> str:
        return f"{self.tight:,} of {self.elements:,} elements tight"


class Result(_Row):
    """The judgement of one case, or a finding. It is true if the verdict is `pass`."""

    verdict: str
    message: str
    explanation: str
    path: Path | None
    results: "Sequence[Result]"
    """One for each case that was judged. This one is the first of those that matter most."""

    def __init__(
        self,
        row: dict[str, Any],
        path: Path | None = None,
        scratch: object = None,
        inputs: Sequence[str] = (),
    ) -> None:
        super().__init__(row, scratch)
        self.verdict = row["verdict"]
        self.message = row.get("message") or ""
        self.explanation = row.get("explanation") or ""
        self.path = path
        self.results = [self]
        self._inputs = inputs

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __repr__(self) -> str:
        name = f" ({self.json['property']})" if self.json.get("property") else ""
        lines = [f"{self.verdict}{name}: {self.message or self._tightness()}"]
        lines += [f"  {self.explanation}"] if self.explanation else []
        lines += [f"  {frame}" for frame in self.json.get("stack", [])]
        if len(self.results) > 1:
            passes = sum(map(bool, self.results))
            lines.append(f"  in {self.path}; {passes} of {len(self.results)} cases pass")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        text = f"<pre>{html.escape(repr(self))}</pre>"
        if not self.path:
            return text
        show = [str(PROGRAM), "show", "--html", *self._inputs, "--", str(self.path)]
        shown = subprocess.run(show, capture_output=True, encoding="utf-8")
        return text + (_frame(shown.stdout, 420) if shown.returncode == 0 else "")


class Summary(_Row):
    """A campaign. It is true if some case passed, and there is no finding that is not known."""

    cases: int
    seconds: float
    seed: int
    verdicts: dict[str, int]
    findings: list[Result]
    path: Path | None

    def __init__(self, row: dict[str, Any], path: Path | None, scratch: object = None) -> None:
        super().__init__(row, scratch)
        self.cases, self.seconds, self.seed = row["cases"], row["seconds"], row["seed"]
        self.verdicts = row["verdicts"]
        self.findings = [
            Result(finding, path and path / finding["dir"], scratch) for finding in row["findings"]
        ]
        self.path = path

    def __bool__(self) -> bool:
        all_known = all(finding.json.get("known") for finding in self.findings)
        return all_known and self.verdicts.get("pass", 0) > 0

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self.verdicts.items() if count)
        lines = [
            f"{self.cases:,} cases on {self.json['target']} in {self.seconds:.1f} s, seed "
            f"{self.seed}: {counts or 'none judged'}; {self._tightness()}"
        ]
        lines += self.json.get("lacks", {}).get("preconditions", [])
        for bug in self.json.get("bugs", []):
            lines.append(f"{bug['bug']}: {bug['title']}{' (known)' if bug['known'] else ''}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        if self.path and (page := self.path / "index.html").exists():
            return _frame(page.read_text("utf-8"), 640)
        return f"<pre>{html.escape(repr(self))}</pre>"
