"""An answer is called optimal only when two solvers agree on it."""

import json
import random

import pytest
from support import SMALL, answers, cells, rows, write_suite


@pytest.fixture
def wide(tmp_path):
    """Too wide for a table, so no second opinion comes unbidden."""
    path = tmp_path / "wide.txt"
    path.write_text("3 2000000000000\n5 1000000000001\n6 1000000000002\n4 999999999997\n")
    return path


def test_the_reference_alone_is_unconfirmed(knapbench, wide, tmp_path):
    text = knapbench("solve", wide).stdout
    assert "unconfirmed" in text and "optimal" not in text
    (answer,) = answers(knapbench("solve", wide, "--json"))
    assert (answer["optimum"], answer["confirmation"]) == (10, "unconfirmed")
    done = knapbench("run", wide, "--solver", "core", "--repetitions", 1, "--out", tmp_path)
    assert "1 unconfirmed" in done.stdout
    assert "1 unconfirmed" in knapbench("report", tmp_path).stdout
    assert rows(tmp_path / "tables" / "1-files-summary.csv")[0]["Worst gap (share)"] == ""


@pytest.mark.parametrize("second, confirmation", [("ilp", "ilp"), ("greedy", "unconfirmed")])
def test_only_an_exact_solver_confirms(knapbench, wide, second, confirmation):
    found = answers(knapbench("solve", wide, "--json", "--solver", f"core,{second}"))
    assert [(each["runtime_saved"], each["confirmation"]) for each in found] == [
        (10, confirmation)
    ] * 2


@pytest.mark.parametrize(
    ("second", "value", "confirms"),
    [("dp", 2**22 + 1, True), ("dp", 2**40 + 1, False), ("ilp", 2**40 + 1, False)],
)
def test_a_solver_confirms_only_what_it_does_not_round(
    knapbench, tmp_path, second, value, confirms
):
    """The unbidden second opinion comes only with the first answer, so it is not asked here."""
    (tmp_path / "file").write_text(f"3 10\n{value} 6\n7 5\n4 4\n")
    found = answers(knapbench("solve", tmp_path / "file", "--json", "--solver", f"{second},core"))
    assert found[0]["runtime_saved"] == value + 4 or not confirms
    assert (found[0]["confirmation"] == second) == confirms


def test_the_table_cannot_confirm_what_core_handed_to_it(knapbench):
    """No set fills the capacity, and with one weight off the common divisor no bound shows it."""
    draw = random.Random(1)
    weights = [3 * draw.randrange(100, 3000) for _ in range(60)] + [5003]
    rows = "".join(f"{weight} {weight}\n" for weight in weights)
    text = f"61 {sum(weights) // 6 * 3 + 1}\n{rows}"
    found = answers(
        knapbench("solve", "-", "--json", "--solver", "core,hirschberg-simd", input=text)
    )
    assert found[0]["handed_to"] == "hirschberg-simd"
    assert [each["confirmation"] for each in found] == ["unconfirmed"] * 2


def test_a_python_solver_is_exact_unless_it_says_otherwise(knapbench, own_python, tmp_path):
    (tmp_path / "near.py").write_text(
        "def solve(m, r, b): return 0, [0], [1]\ndef dp_knapsack(m, r, b): return 0, [0], [1]\n"
    )
    (tmp_path / "file").write_text("2 1\n10000000 1\n10000001 1\n")
    solvers = ["--solver", "py:near.py:solve,py:near.py:dp_knapsack"]
    found = answers(knapbench("solve", "file", "--json", *solvers, cwd=tmp_path))
    assert [each["status"] for each in found] == ["suboptimal", "ok"]


def test_a_cheap_second_opinion_comes_unbidden(knapbench):
    assert "optimal (core and hirschberg-simd agree)" in knapbench("solve", SMALL).stdout


def test_an_empty_set_has_a_known_excess(knapbench, tmp_path):
    (tmp_path / "heavy.json").write_text('{"memory": [0.5], "runtime": [1], "max_memory": 0.1}')
    assert answers(knapbench("solve", tmp_path / "heavy.json", "--json"))[0]["real_excess"] == -1


def test_the_audit_flags_a_recomputed_random_operation(knapbench, tmp_path):
    instance = {"memory": [0.2, 0.2], "runtime": [1, 9], "max_memory": 0.3, "random": [0]}
    (tmp_path / "noisy.json").write_text(json.dumps(instance))
    group = {"name": "audit", "files": ["noisy.json"], "solvers": ["core"], "budgets": ["0.3", "1"]}
    suite = write_suite(tmp_path, {**group, "once": True, "audit": True})
    assert "1 audited plans recompute" in knapbench("run", suite, "--out", tmp_path).stderr
    assert [each.get("random_recomputed") for each in cells(tmp_path).values()] == [1, None]
    knapbench("report", tmp_path)
    assert "core recomputes a random operation in 1 of" in (tmp_path / "report.html").read_text()
