"""Our ports beside PyTorch's own code, through the command line."""

import json
import random
from pathlib import Path

import pytest

GENERATORS = Path(__file__).resolve().parents[3] / "generators"


def test_pytorchs_hirschberg_goes_over_budget_and_ours_does_not(program):
    instance = GENERATORS / "tests" / "data" / "edge" / "split-one-over.json"
    (theirs,) = program("solve", instance, "--solver", "torch:hirschberg", "--json")
    (ours,) = program("solve", instance, "--solver", "hirschberg", "--json")
    assert (theirs["status"], theirs["weight"]) == ("over-budget", theirs["capacity"] + 1)
    assert ours["status"] == "ok"
    assert ours["weight"] <= ours["capacity"]


@pytest.mark.parametrize("model", ["llama3-70b", "resnet50-profile"])
def test_dp_returns_the_same_set_as_torch_dp(program, model):
    instance = GENERATORS / "models" / f"{model}.json"
    (theirs,) = program("solve", instance, "--solver", "torch:dp", "--json")
    (ours,) = program("solve", instance, "--solver", "dp", "--json")
    assert ours["status"] == theirs["status"] == "ok"
    assert ours["saved"] == theirs["saved"] != []


@pytest.mark.parametrize("port", ["dp", "hirschberg"])
def test_memory_is_within_a_tenth_of_pytorchs(program, tmp_path, port):
    # Rows of 40 MB are past the size up to which glibc keeps freed blocks, as the paper's are.
    generator = random.Random(1)
    instance = tmp_path / "wide.json"
    memory = [generator.randint(10, 300) + 0.5 for _ in range(12)]
    runtime = [generator.randint(1, 8000) for _ in memory]
    instance.write_text(json.dumps({"memory": memory, "runtime": runtime, "max_memory": 1000.5}))
    out = tmp_path / "run"
    program("run", instance, "--solver", f"{port},torch:{port}", "--repetitions", 1, "--out", out)

    entries = json.loads((out / "results.json").read_text())["benchmarks"]
    peak = {
        entry["name"].split("/")[0]: entry["peak_rss"]
        for entry in entries
        if entry["run_type"] == "iteration"
    }
    assert peak[port] > 4 * 10**7
    assert peak[port] == pytest.approx(peak[f"torch:{port}"], rel=0.1)
