import json

import pytest
from support import SMALL, cells, write_suite


@pytest.mark.unsanitized
def test_a_planner_is_counted_too(knapbench, tmp_path):
    graph = {"format": "knapbench-graph", "version": 1}
    graph["forward"] = [{"name": "a", "cost": 1, "reads": [], "writes": [8]}]
    graph["backward"] = [{"name": "b", "cost": 1, "reads": [0], "writes": [8]}]
    (tmp_path / "graph.json").write_text(json.dumps(graph))
    options = ["--solver", "planner,exact-planner", "--budget", 1, "--once", "--instructions"]
    knapbench("run", tmp_path / "graph.json", *options, "--out", tmp_path)
    assert [100 < each["instructions"] < 1e6 for each in cells(tmp_path).values()] == [True] * 2


@pytest.mark.unsanitized
def test_the_count_is_of_the_solve_alone(knapbench, tmp_path):
    """A table twice as wide takes twice the instructions, so nothing else is in the count."""
    group = {"name": "t", "solvers": ["dp"], "family": "paper", "items": [10]}
    suite = write_suite(tmp_path, group | {"capacities": [20000, 40000], "repetitions": 2})
    scratch = tmp_path / "100%p"
    scratch.mkdir()
    out = tmp_path / "run"
    knapbench("run", suite, "--instructions", "--out", out, env={"TMPDIR": str(scratch)})
    narrow, wide = (each["instructions"] for each in cells(out).values())
    assert wide / narrow == pytest.approx(2, rel=0.1)
    assert not list(scratch.iterdir())
    assert (
        json.loads(knapbench("compare", out, out, "--exact-only", "--json").stdout)["judged"] == 2
    )


def test_without_valgrind_nothing_is_run(knapbench, tmp_path):
    out = tmp_path / "run"
    done = knapbench(
        "run", SMALL, "--instructions", "--out", out, status=2, env={"PATH": str(tmp_path)}
    )
    assert "needs Valgrind" in done.stderr
    assert not out.exists()
