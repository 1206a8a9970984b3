"""`core` against the integer programs, at capacities that no table can reach."""

from pathlib import Path

from support import cells, write_suite

SECOND = Path(__file__).resolve().parents[2] / "solvers" / "ilp" / "jooken_by_counts.py"


def test_both_methods_find_the_same_optima(knapbench, own_python, tmp_path):
    common = {"name": "jooken", "family": "jooken", "items": [300], "capacities": [1e10]}
    groups = [
        {**common, "class": f"{count}-{epsilon}", "solvers": ["core"], "once": True}
        | {"parameters": {"groups": count, "epsilon": epsilon}}
        for count, epsilon in [(6, 0), (14, 1e-2), (14, 1e-3), (14, 1e-4)]
    ]
    solvers = f"core,second=py:{SECOND}:solve"
    knapbench("run", write_suite(tmp_path, *groups), "--solver", solvers, "--out", tmp_path)
    found = list(cells(tmp_path).values())
    assert [cell["status"] for cell in found] == ["ok"] * 8
    values = {
        name: [cell["value"] for cell in found if cell["solver"] == name]
        for name in ("core", "second")
    }
    assert values["core"] == values["second"]
