"""Runs a command with nothing of the checkout in its environment."""

import os
import subprocess

LEAKS = ("PYTHONPATH", "VIRTUAL_ENV", "MAKEFLAGS", "MAKELEVEL", "WERROR")


def run(*words, cwd=None, code=0, **variables):
    environment = {key: value for key, value in os.environ.items() if key not in LEAKS} | variables
    done = subprocess.run(
        list(map(str, words)), cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == code, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout + done.stderr
