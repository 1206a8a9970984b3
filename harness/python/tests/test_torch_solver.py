"""torch_solver.py, spoken to over the protocol."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest
import torch

SCRIPT = Path(__file__).resolve().parents[2] / "pytorch" / "torch_solver.py"


@pytest.fixture
def start():
    processes = []

    def start(solver, *python_options):
        process = subprocess.Popen(
            [sys.executable, *python_options, SCRIPT, solver],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        assert process.communicate(timeout=30)[0] == ""
        assert process.returncode == 0


def ask(process, **request):
    print(json.dumps(request), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def load(process, weights, values, capacity, **more):
    return ask(process, request="load", weights=weights, values=values, capacity=capacity, **more)


def solve(process, *problem, **more):
    assert load(process, *problem, **more)["status"] == "ok"
    return ask(process, request="solve")


@pytest.mark.parametrize("solver", ["dp", "hirschberg", "ilp", "greedy"])
def test_a_set_that_exactly_fills_the_capacity_fits(start, solver):
    # As shares, these would be 0.1 + 0.2, which is more than 0.3 in floating point.
    reply = solve(start(solver), [1000, 2000, 2900], [10, 19, 20], 3000)
    assert sorted(reply["saved"]) == [0, 1]
    assert reply["seconds"] > 0


def test_greedy_divides_by_zero_only_on_a_true_zero(start):
    greedy = start("greedy")
    assert solve(greedy, [0, 5], [1, 9], 5, memory=[1e-9, 5e-4])["saved"] == [0, 1]
    assert solve(greedy, [0, 1], [1, 9], 0, memory=[1e-9, 1e-4])["saved"] == [0]
    reply = solve(greedy, [0, 5], [1, 9], 5, memory=[0, 5e-4])
    assert reply["status"] == "crashed"
    assert "ZeroDivisionError" in reply["message"]


def test_limits_are_outcomes_and_the_process_goes_on(start):
    dp = start("dp")
    ready = load(dp, [1], [1], 1, threads=2)
    assert [Path(file).name for file in ready.pop("files")] == ["knapsack.py", "version.py"]
    assert ready.pop("python") == sys.executable
    assert ready == {"status": "ok", "version": torch.__version__, "threads": 2, "precision": 1e-5}
    resource.prlimit(dp.pid, resource.RLIMIT_DATA, (2**31, 2**31))

    refused = solve(dp, [1, 2], [1, 2], 10**9 - 1)
    assert (refused["status"], refused["bytes_refused"]) == ("out-of-memory", 3 * 4 * 10**9)
    unfaithful = load(dp, [2**60 + 1], [1], 5)
    assert unfaithful["status"] == "skipped"
    assert "rounding" in unfaithful["message"]
    assert solve(dp, [1, 2], [1, 2], 2)["saved"] == [1]


def test_without_pytorch_it_says_how_to_get_it(start):
    reply = load(start("dp", "-S", "-E"), [1], [1], 1)
    assert reply["status"] == "skipped"
    assert "make -f Makefile.repro TORCH=1" in reply["message"]
