"""Fast exact knapsack solvers for activation checkpointing in torch.compile.

Importing this package does not import PyTorch; the drop-in solvers run without it.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._limit_error import PeakLimitError
from ._solvers import (
    dp_knapsack,
    dp_knapsack_sliding_hirschberg,
    greedy_knapsack,
    ilp_knapsack,
    solve,
)

if TYPE_CHECKING:
    from ._capture import capture
    from ._fit import fit
    from ._hook import use_solver
    from ._measure import StepMeasurement, measure_step

__all__ = [
    "PeakLimitError",
    "StepMeasurement",
    "capture",
    "dp_knapsack",
    "dp_knapsack_sliding_hirschberg",
    "fit",
    "greedy_knapsack",
    "ilp_knapsack",
    "measure_step",
    "solve",
    "use_solver",
]

_NEEDING_PYTORCH = {
    "StepMeasurement": "._measure",
    "capture": "._capture",
    "fit": "._fit",
    "measure_step": "._measure",
    "use_solver": "._hook",
}


def __getattr__(name: str) -> Any:
    if name not in _NEEDING_PYTORCH:
        raise AttributeError(f"module 'knapbench' has no attribute {name!r}")
    return getattr(importlib.import_module(_NEEDING_PYTORCH[name], __name__), name)
