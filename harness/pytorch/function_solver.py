"""Runs any function with the signature of PyTorch's knapsack solvers for knapbench.

Usage: python function_solver.py FUNCTION /FILE|MODULE FOLDER...

Imports are looked for in the folders first.
"""

from __future__ import annotations

import contextlib
import importlib
import numbers
import operator
import os
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

from solver_protocol import Knapsack, Message, Skipped, Solver, serve
from torch_solver import ORIGINALS, keep_above_zero, table_sizes, warm_up

LIBRARIES = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib"))


def function_sizes(problem: Message) -> tuple[list[float], float]:
    sizes, budget = table_sizes(problem)
    return keep_above_zero(sizes, problem), budget


def import_file(path: Path) -> ModuleType:
    """From its text: cached bytecode misses an edit within a second that keeps the size."""
    module = ModuleType(path.stem if path.stem not in sys.modules else "knapbench_solver")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))  # noqa: S102
    return module


def source_files(module: ModuleType, imported: set[str]) -> list[str]:
    """Its own package, and whatever else it has imported that is not an installed library."""
    own = module.__name__.partition(".")[0]
    files = set()
    for name in imported | {module.__name__}:
        package = name.partition(".")[0]
        if package == "torch" and name != module.__name__:
            continue  # thousands of files, which its version stands for
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if file and os.path.isfile(file) and (package == own or not file.startswith(LIBRARIES)):
            files.add(file)
    return sorted(files)


def find(function: str, place: str) -> Solver:
    before = set(sys.modules)
    module = import_file(Path(place)) if os.path.isabs(place) else importlib.import_module(place)
    try:
        knapsack: Knapsack = operator.attrgetter(function)(module)
    except AttributeError:
        known = [
            name
            for name, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        raise Skipped(f"{place} has no '{function}'; it has {', '.join(known) or 'none'}") from None
    if not callable(knapsack):
        raise Skipped(f"'{function}' in {place} is not a function")

    # A copy of one of PyTorch's is treated as the original is, so that the two can be compared.
    original = next((each for each in ORIGINALS.values() if each.function == function), None)
    if original and "torch" in sys.modules:
        with contextlib.suppress(Exception):  # a fault is for the problems to show
            warm_up(knapsack)
    precision = getattr(knapsack, "precision", original.precision if original else 0)
    if not isinstance(precision, numbers.Real) or not 0 <= float(precision) <= 1:
        raise Skipped(f"{function}.precision must be a number from 0 to 1, not {precision!r}")
    sizes = original.sizes if original else function_sizes
    files = source_files(module, set(sys.modules) - before)
    return Solver(knapsack, float(precision), sizes, files)


def main() -> None:
    if len(sys.argv) < 3:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    function, place, *folders = sys.argv[1:]
    # The function sees neither this program's arguments nor its modules, whose names it may use.
    sys.argv = [place]
    sys.path[:1] = folders
    del sys.modules["solver_protocol"], sys.modules["torch_solver"]
    serve(lambda: find(function, place))


if __name__ == "__main__":
    main()
