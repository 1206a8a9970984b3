"""The package's functions against PyTorch's, brute force and the command line."""

import inspect
import itertools
import json
import math
import random
import subprocess
import sys
from fractions import Fraction

import knapbench
import pytest
from torch._functorch._activation_checkpointing import knapsack as pytorch

NAMES = ["dp_knapsack", "dp_knapsack_sliding_hirschberg", "greedy_knapsack", "ilp_knapsack"]


def random_instances(count, most_items):
    """Ties, weightless items, FLOP counts that float32 rounds, and real runtimes."""
    generator = random.Random(count)
    for _ in range(count):
        items = range(generator.randint(1, most_items))
        sizes = [generator.uniform(0, 0.2) for _ in range(5)] + [1e-6]
        top = generator.choice([4, 8000, 10**13])
        unit = generator.choice([1, 0.37])
        memory = [generator.choice(sizes) for _ in items]
        yield memory, [generator.randint(1, top) * unit for _ in items], generator.uniform(0, 0.5)


def best_value(weights, runtimes, capacity):
    return max(
        math.fsum(itertools.compress(runtimes, chosen))
        for chosen in itertools.product([0, 1], repeat=len(weights))
        if sum(itertools.compress(weights, chosen)) <= capacity
    )


@pytest.mark.parametrize("name", NAMES)
def test_signature_and_result_are_pytorchs(name):
    ours, theirs = getattr(knapbench, name), getattr(pytorch, name)
    assert list(inspect.signature(ours).parameters) == list(inspect.signature(theirs).parameters)
    arguments = ([0.1, 0.2, 0.3, 0.05, 0.4, 0.15], [3, 9, 4, 5, 1, 7], 0.5)
    assert ours(*arguments) == theirs(*arguments)
    assert ours([], [], 0.5) == (0.0, [], [])


def test_dp_gives_pytorchs_lists(models):
    captured = [(m["memory"], m["runtime"], budget) for m in models for budget in (0.05, 0.3)]
    for instance in [*captured, *random_instances(500, 40)]:
        ours, theirs = knapbench.dp_knapsack(*instance), pytorch.dp_knapsack(*instance)
        assert ours[1:] == theirs[1:]
        assert ours[0] == pytest.approx(theirs[0], rel=1e-5)


def test_greedy_gives_pytorchs_lists():
    for instance in random_instances(500, 40):
        assert knapbench.greedy_knapsack(*instance)[1:] == pytorch.greedy_knapsack(*instance)[1:]


@pytest.mark.parametrize(
    ("function", "weigh"),
    [
        (knapbench.solve, lambda size: round(size * 10000)),
        (knapbench.dp_knapsack_sliding_hirschberg, lambda size: round(size * 10000)),
        (knapbench.ilp_knapsack, Fraction),
    ],
)
def test_exact_solvers_match_brute_force(function, weigh):
    for memory, runtimes, budget in random_instances(150, 8):
        weights = [weigh(size) for size in memory]
        value, saved, recomputed = function(memory, runtimes, budget)
        assert sorted(saved + recomputed) == list(range(len(memory)))
        assert sum(weights[index] for index in saved) <= weigh(budget)
        assert value == pytest.approx(best_value(weights, runtimes, weigh(budget)), rel=1e-12)


@pytest.mark.parametrize("scale", ["10000", "exact"])
def test_the_package_and_the_program_choose_the_same_set(program, models, tmp_path, scale):
    captured = [(model["memory"], model["runtime"], 0.3) for model in models]
    halves = ([0.00005, 0.00015, 0.00025, 0.00035], [1, 2, 3, 4], 0.00065)
    tight = ([0.1, 0.2, 0.25], [2, 2, 3], 0.3)
    whole = ([3, 4, 5], [4, 5, 6], 7.5)
    long_budgets = [([0.1, 0.7, 0.75], [2, 2, 3], each) for each in (0.1 + 0.7, 0.8000000000000002)]
    huge = ([10**14 + 3, 10**14 + 5], [1, 2], 2 * 10**14 + 8)
    edges = [halves, tight, whole, huge, *long_budgets]
    path = tmp_path / "instance.json"
    for memory, runtimes, budget in [*captured, *edges, *random_instances(20, 40)]:
        path.write_text(json.dumps({"memory": memory, "runtime": runtimes, "max_memory": budget}))
        (plan,) = program("solve", path, "--scale", scale, "--json")
        assert knapbench.solve(memory, runtimes, budget, exact=scale == "exact")[1] == plan["saved"]


def test_only_a_table_solver_rounds_by_default():
    specks = ([0.00004] * 9, [1] * 9, 0.0001)
    assert len(knapbench.solve(*specks)[1]) == 2
    assert len(knapbench.solve(*specks, exact=False)[1]) == 9
    assert len(knapbench.solve(*specks, solver="dp_knapsack")[1]) == 9
    assert len(knapbench.dp_knapsack_sliding_hirschberg(*specks)[1]) == 9


def test_whole_numbers_stay_exact_past_2_to_the_53():
    assert knapbench.solve([0.1] * 3, [2**53, 2**53 + 1, 2**53], 0.1)[1] == [1]
    assert knapbench.ilp_knapsack([2**53 + 1, 2**53], [9, 1], 2**53)[1] == [1]
    assert knapbench.ilp_knapsack([3, 4], [1, 1], 2**65)[1] == [0, 1]


@pytest.mark.parametrize("exact", [False, True])
def test_extreme_magnitudes(exact):
    assert knapbench.solve([1e300, 0.1], [9, 1], 0.5, exact=exact)[1] == [1]
    assert knapbench.solve([0.2] * 3, [2**62, 2**63, 2**62], 0.2, exact=exact)[1] == [1]
    assert knapbench.solve([0.2] * 3, [1e-320, 3e-320, -1e300], 0.2, exact=exact)[1] == [1]
    assert knapbench.solve([0, 0.1], [1, 1], 0, exact=exact)[1] == [0]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.1], [1, 2], 0.5), "1 sizes but 2 runtimes"),
        (([0.1, -0.1], [1, 2], 0.5), r"memory\[1\] is -0.1"),
        (([math.nan], [1], 0.5), r"memory\[0\] is nan"),
        (([0.1], [math.inf], 0.5), r"runtime\[0\] is inf"),
        (([0.1], [1], -1), "max_memory is -1"),
        (([1e308] * 2, [1, 1], 1e308), "does not fit 64 bits at scale 10000|add up past 1e308"),
        (([1, 1], [1e308] * 2, 1), "add up past 1e308"),
    ],
)
def test_bad_input_names_the_place(arguments, message, exact):
    with pytest.raises(ValueError, match=message):
        knapbench.solve(*arguments, exact=exact)


def test_limits_are_kept():
    instance = [3.0, 4.0, 5.0], [1, 2, 3], 8.0
    with pytest.raises(MemoryError):
        knapbench.solve(*instance, solver="dp", memory_limit=1000)
    with pytest.raises(TimeoutError):
        knapbench.solve(*instance, solver="dp", time_limit=1e-9)


def test_a_table_larger_than_the_machine_is_refused():
    with pytest.raises(MemoryError, match="dp ran out of memory"):
        knapbench.dp_knapsack([6e8, 7e8], [1, 2], 1e9)


def test_the_solvers_do_not_import_pytorch():
    code = "import knapbench, sys; knapbench.solve([0.1], [1], 1); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
