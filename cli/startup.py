"""A command runs for about a second, half of it in imports, so what it can spare there shows."""

import atexit
import gc
import importlib.util
import sys

from ..core.memory import keep_freed_memory


def hasten() -> None:
    # Imports make many objects and no garbage, and at the end nothing is worth collecting.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    keep_freed_memory()
    import numpy

    # scipy touches every name in numpy, which would load a Fortran parser and a test framework.
    for name in ("f2py", "testing"):
        if f"numpy.{name}" not in sys.modules and (spec := importlib.util.find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)
