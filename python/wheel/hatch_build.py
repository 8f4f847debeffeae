"""Builds what the wheel holds beside the Python files. wheel.mk has the rules."""

import platform
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install uses the checkout's own build.
        goal = "all" if version == "editable" else "wheel-files"
        zig = f"ZIG={shlex.quote(sys.executable)} -m ziglang"
        subprocess.run(["make", "-C", self.root, goal, zig], check=True)
        if version == "editable":
            return
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-manylinux_2_28_{platform.machine()}"
        build_data["force_include"][str(Path(self.root, "build/wheel/files"))] = "opsieve"
