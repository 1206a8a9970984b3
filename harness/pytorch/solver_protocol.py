"""Serves a function with the signature of PyTorch's knapsack solvers to knapbench.

docs/external-solvers.md has the protocol. Nothing here needs PyTorch.
"""

from __future__ import annotations

import ctypes
import gc
import json
import mmap
import operator
import os
import re
import reprlib
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

Message = dict[str, Any]
Found = TypeVar("Found")
Knapsack = Callable[[list[float], list[int], float], Any]
Sizes = Callable[[Message], tuple[list[float], float]]

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h

OUT_OF_MEMORY = re.compile(
    r"you tried to allocate (\d+) bytes|Storage size calculation overflowed|bad_alloc"
)


class Skipped(Exception):
    """This Python, or this solver, cannot be given the problem."""


class Solver(NamedTuple):
    knapsack: Knapsack
    precision: float
    sizes: Sizes
    files: list[str]  # that it is made of


def start(find: Callable[[], Found], threads: int) -> Found:
    """Does all one-time work, so that it counts as neither the time nor the memory of a solve."""
    # Libraries read these once, when they are loaded.
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(threads)
    if os.environ.get("KNAPBENCH_PAGES") == "huge":
        os.environ["THP_MEM_ALLOC_ENABLE"] = "1"
    gc.disable()  # collections during the imports cost time and free nothing
    try:
        return find()
    finally:
        gc.freeze()
        gc.enable()


def keep_touched_heap(size: int) -> None:
    """Makes glibc serve every block from a heap of this size whose pages have all been touched.

    PyTorch and NumPy allocate through it. Where they do not, the worker sees the process grow.
    """
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, -1)
    libc.malloc.restype = ctypes.c_void_p
    if block := libc.malloc(ctypes.c_size_t(size)):
        first_page = ctypes.c_void_p(block - block % mmap.PAGESIZE)
        libc.madvise(first_page, ctypes.c_size_t(size), mmap.MADV_HUGEPAGE)
        ctypes.memset(block, 1, size)
        libc.free(ctypes.c_void_p(block))


def saved_items(returned: Any, count: int) -> list[int]:
    """The middle of the three results, which may be a tensor, an array or any other iterable."""
    try:
        _, saved, _ = returned
        items = saved.tolist() if hasattr(saved, "tolist") else list(saved)
        indices = [operator.index(item) for item in items]
    except (TypeError, ValueError):
        raise TypeError(
            f"it returned {reprlib.repr(returned)}, and not (runtime, saved indices, recomputed "
            "indices) with whole numbers for indices"
        ) from None
    is_mask = any(isinstance(item, bool) for item in items)
    if is_mask or len(set(indices)) < len(indices) or not all(0 <= i < count for i in indices):
        raise ValueError(f"it saved {reprlib.repr(items)}: not distinct indices of {count} items")
    return indices


class Session:
    def __init__(self, find: Callable[[], Solver]) -> None:
        self.find = find
        self.solver: Solver | None = None
        self.arguments: tuple[list[float], list[int], float] | None = None

    def pytorch(self) -> Any:
        """The module, if the solver has started and uses it."""
        return sys.modules.get("torch") if self.solver else None

    def load(self, problem: Message) -> Message:
        self.arguments = None
        threads = max(problem.get("threads", 1), 1)
        self.solver = self.solver or start(self.find, threads)
        sizes, budget = self.solver.sizes(problem)
        self.arguments = (sizes, problem["values"], budget)
        reply = {"precision": self.solver.precision, "files": self.solver.files}
        reply["python"] = sys.executable
        if torch := self.pytorch():
            torch.set_num_threads(threads)
            reply["version"] = torch.__version__
            reply["threads"] = torch.get_num_threads()
            # A rebuild at another commit shows in this file.
            reply["files"] = [*self.solver.files, torch.version.__file__]
        if "touched_bytes" in problem:
            keep_touched_heap(problem["touched_bytes"])
        return reply

    def solve(self) -> Message:
        if self.solver is None or self.arguments is None:
            raise ValueError("no problem is loaded")
        sizes, values, budget = self.arguments
        sizes, values = sizes.copy(), values.copy()  # the function may sort or empty them
        started = time.perf_counter()
        returned = self.solver.knapsack(sizes, values, budget)
        seconds = time.perf_counter() - started
        return {"saved": saved_items(returned, len(self.arguments[0])), "seconds": seconds}

    def answer(self, request: Message) -> Message:
        try:
            reply = self.load(request) if request["request"] == "load" else self.solve()
        except Skipped as reason:
            # With a version, only this problem is skipped; without, PyTorch is taken to be absent.
            version = getattr(self.pytorch(), "__version__", None)
            return {"status": "skipped", "message": str(reason), "version": version}
        except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever it raises is an outcome
            return failure(error)
        return {"status": "ok", **reply}


def failure(error: BaseException) -> Message:
    message = f"{type(error).__name__}: {error}"
    refusal = OUT_OF_MEMORY.search(message)
    if refusal and refusal[1]:
        return {"status": "out-of-memory", "message": message, "bytes_refused": int(refusal[1])}
    if refusal or isinstance(error, MemoryError):
        return {"status": "out-of-memory", "message": message}
    place = traceback.extract_tb(error.__traceback__)[-1]
    if os.path.dirname(place.filename) != os.path.dirname(__file__) and place.line:
        message += f" ({place.filename}, line {place.lineno})"
    return {"status": "crashed", "message": message.encode(errors="replace").decode()}


def serve(find: Callable[[], Solver]) -> None:
    answer_requests(Session(find))


def answer_requests(session: Session) -> None:
    # HiGHS prints from C, so the descriptors themselves have to point away from the protocol.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for line in requests:
        print(json.dumps(session.answer(json.loads(line))), file=replies, flush=True)
    os._exit(0)  # tearing PyTorch down is slow, and there is a process for each cell and round
