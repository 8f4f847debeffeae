"""Each module here has `probes()`, for one family of instructions."""

import fnmatch
import importlib
import pkgutil

FAMILIES = sorted(module.name for module in pkgutil.iter_modules(__path__))


def probes(families=FAMILIES, pattern="*"):
    for family in families:
        for probe in importlib.import_module(f"{__name__}.{family}").probes():
            if fnmatch.fnmatchcase(probe.name, pattern):
                yield probe
