"""Training graphs on the command line: plan, frontier, run, report and ab."""

import csv
import io
import json
import re
import sys
from pathlib import Path

import pytest

GRAPHS = Path(__file__).resolve().parents[2] / "generators" / "graphs"


def chain():
    """Saving all three takes 700 bytes, and the gradient 10 more. Without `b` it is 510, at a cost
    of 2. Without `a` too, it is 410: `c` alone, as the other two together come to only 300."""
    return {
        "format": "knapbench-graph",
        "version": 1,
        "forward": [
            {"name": "a", "cost": 5, "writes": [100]},
            {"name": "b", "cost": 2, "reads": [0], "writes": [200]},
            {"name": "c", "cost": 9, "writes": [400]},
        ],
        "backward": [
            {"name": "dc", "cost": 2, "reads": [2], "writes": [10]},
            {"name": "db", "cost": 1, "reads": [1]},
            {"name": "da", "cost": 1, "reads": [0]},
        ],
        "results": [3],
    }


def write(folder, graph):
    (folder / "chain.json").write_text(json.dumps(graph))
    return folder / "chain.json"


@pytest.mark.parametrize(
    ("options", "status", "expected"),
    [
        (["--peak", "1"], 0, (710, 0, [0, 1, 2], True)),
        (["--peak", "600B"], 0, (510, 2, [0, 2], False)),
        (["--peak", "0.8", "--exact"], 0, (510, 2, [0, 2], True)),
        (["--peak", "min", "--exact"], 0, (410, 7, [2], True)),
        (["--peak", "409"], 3, (410, 7, [2], True)),
    ],
)
def test_plan(knapbench, tmp_path, options, status, expected):
    done = knapbench("plan", write(tmp_path, chain()), *options, "--json", status=status)
    plan = json.loads(done.stdout)
    assert tuple(plan[key] for key in ("peak", "added_cost", "saved", "proven")) == expected
    assert plan["extra_work"] == expected[1] / 20
    assert ("least peak is 410 B" in done.stderr) == (status == 3)


@pytest.mark.parametrize(
    ("rule", "peak", "saved"), [("must_save", "min", [1, 2]), ("must_recompute", "1", [0, 2])]
)
def test_rules_are_kept(knapbench, tmp_path, rule, peak, saved):
    path = write(tmp_path, chain() | {rule: [1]})
    assert json.loads(knapbench("plan", path, "--peak", peak, "--json").stdout)["saved"] == saved


def test_the_plan_is_drawn_and_names_stay_text(knapbench, tmp_path):
    graph = chain() | {"name": "`touch ran`\x1b[2J"}
    graph["forward"][2]["name"] = "<b>&\x1b"
    options = ["--peak", "600", "--list", "--out", "out"]
    text = knapbench("plan", write(tmp_path, graph), *options, cwd=tmp_path).stdout
    assert "not proven" in text and "█" in text and "<b>&" in text and "\x1b" not in text
    assert "`touch ran`" in (tmp_path / "out" / "plan.svg").read_text()
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, '"version" must be from 1 to 1'),
        ({"results": [4]}, '"results"[0] is storage 4, but only 4'),
        ({"must_save": [3]}, "another list has too"),
        ({"forward": [{"name": "a", "reads": [0]}]}, "forward[0]: it reads storage 0"),
        (
            {"backward": [{"name": "a", "writes": [-1]}]},
            'backward[0]: "writes"[0] must be at least 0',
        ),
        ({"backward": [{"name": "a", "cost": 2**59}]}, "backward[0]: the costs add up past"),
        ({"result": []}, "results"),
    ],
)
def test_a_bad_graph_is_refused_with_its_place(knapbench, tmp_path, change, words):
    path = write(tmp_path, chain() | change)
    for command in (["plan", "--peak", "min"], ["frontier"], ["run", "--dry-run"]):
        error = knapbench(*command, path, status=2).stderr
        assert str(path) in error and words in error


def test_the_wrong_kind_of_problem_is_named(knapbench, tmp_path):
    path = write(tmp_path, chain())
    model = GRAPHS.parent / "models" / "gpt2-small.json"
    for words, command in {
        "knapbench plan": ["solve", path],
        "not a training graph": ["plan", model, "--peak", "min"],
        "core takes a knapsack": ["run", path, "--solver", "core", "--dry-run"],
        "planner takes a graph": ["solve", model, "--solver", "planner"],
        "at most 48 storages": ["plan", GRAPHS / "llama3-8b.json", "--peak", "min", "--exact"],
        "is not min, a size": ["plan", path, "--peak", "lots"],
    }.items():
        assert words in knapbench(*command, status=2).stderr


def test_frontier(knapbench, tmp_path):
    options = ["--csv", "--points", "4", "--out", tmp_path / "out"]
    rows = csv.reader(io.StringIO(knapbench("frontier", write(tmp_path, chain()), *options).stdout))
    assert [(row[0], row[-1]) for row in rows][1:] == [
        ("410", "0.35"),
        ("510", "0.1"),
        ("710", "0"),
    ]
    assert (tmp_path / "out" / "frontier.png").exists()
    refused = knapbench("frontier", tmp_path / "chain.json", "--budget", "409", status=3)
    assert "least peak is 410 B" in refused.stderr and not refused.stdout


def test_run_judges_each_plan_and_reports_the_gap(knapbench, tmp_path):
    write(tmp_path, chain())
    group = {"name": "mine", "files": ["chain.json"], "budgets": ["min", "600", "400"]}
    group |= {"once": True, "solvers": ["planner", "exact-planner"]}
    (tmp_path / "suite.json").write_text(json.dumps({"groups": [group]}))
    knapbench("run", tmp_path / "suite.json", "--out", tmp_path / "out")
    cells = json.loads((tmp_path / "out" / "results.json").read_text())["cells"]
    found = [(cell["status"], cell.get("weight", cell.get("least_peak"))) for cell in cells]
    assert found[::2] == found[1::2] == [("ok", 410), ("ok", 510), ("out-of-memory", 410)]
    text = " ".join(knapbench("report", tmp_path / "out").stdout.split())
    for objective in ("the least peak", "extra work"):
        assert f"In {objective}, over the 1 plans with a known optimum, the gap is 0%" in text


def test_ab_finds_a_worse_plan(knapbench, tmp_path):
    (tmp_path / "solver.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    print(json.dumps({'status': 'ok', 'saved': [2], 'seconds': 0}), flush=True)\n"
    )
    options = ["--suite", write(tmp_path, chain()), "--budget", "600", "--seconds", "0.1"]
    options += ["--external", f"lean={sys.executable} {tmp_path}/solver.py"]
    text = knapbench("ab", "exact-planner", "lean", *options, status=1).stdout
    assert re.search(r"value +14 +9 .*worse", text)


def test_a_shipped_graph_gets_the_same_plan_on_every_machine(knapbench):
    """CI's machines differ, and so do the sanitizers' builds."""
    options = ["--peak", "0.4", "--json"]
    plan = json.loads(knapbench("plan", GRAPHS / "hf-gpt2.json", *options).stdout)
    assert (plan["peak"], plan["added_cost"], plan["work"]) == (44977672, 4286033920, 5430440)


def test_steps_are_reported_from_what_the_solver_measured(knapbench, tmp_path):
    python = tmp_path / "python"
    python.write_text(
        f"#!{sys.executable}\n"
        "import json, sys\n"
        "facts = {'dp': (100, 0.2), 'checkpoint': (50, 0.3), 'fit': (90, 0.05)}[sys.argv[2]]\n"
        "for line in sys.stdin:\n"
        "    reply = {'status': 'ok', 'saved': [], 'seconds': 1e-4}\n"
        "    reply |= {'step_peak': facts[0], 'extra_work': facts[1]}\n"
        "    if sys.argv[2] == 'fit':\n"
        "        reply['step_limit'] = 50 if 'layers' in line else 100\n"
        "        reply['time_ratios'] = [0.1, 0.4, 0.5, 0.625, 9] * ('layers' in line)\n"
        "    print(json.dumps(reply), flush=True)\n"
    )
    python.chmod(0o755)
    common = {"name": "steps", "steps": ["toy"], "repetitions": 2, "rounds": 1}
    groups = [common | {"budgets": [0.5], "solvers": ["step:dp", "step:fit"]}]
    groups += [common | {"budgets": ["layers"], "solvers": ["step:checkpoint", "step:fit"]}]
    (tmp_path / "suite.json").write_text(json.dumps({"groups": groups}))
    options = ["--out", tmp_path / "out", "--strict"]
    knapbench("run", tmp_path / "suite.json", *options, env={"KNAPBENCH_PYTHON": python}, status=1)
    text = knapbench("report", tmp_path / "out").stdout
    assert re.search(r"toy +inductor +100 B +50 B +90 B +0.9× +1.8×", text)
    assert re.search(r"inductor +a budget +1 +1 +90% +0.25 +1×", text)
    assert re.search(r"inductor +each layer +1 +0 +180% +0.167 +0.5×", text)
    limits = (tmp_path / "out" / "tables" / "1-steps-equal.md").read_text()
    assert re.search(r"0.5[ |]+100 B[ |]+90%[ |]+20%[ |]+5%[ |]+0.25×", limits)
    assert re.search(r"layers[ |]+50 B[ |]+180%.*over budget", limits)
    assert re.search(r"layers.*0.5× \\\[0.228, 1.1", limits)
    assert list((tmp_path / "out" / "figures").glob("*toy*.png"))


@pytest.mark.parametrize("peaks", [(180, 90), (90, 180)])
def test_a_step_that_is_over_its_limit_in_any_round_stays_wrong(knapbench, tmp_path, peaks):
    python = tmp_path / "python"
    python.write_text(
        f"#!{sys.executable}\n"
        "import json, pathlib, sys\n"
        "seen = pathlib.Path(sys.argv[0] + '.seen')\n"
        f"peak = {peaks}[seen.exists()]\n"
        "seen.touch()\n"
        "for line in sys.stdin:\n"
        "    reply = dict(status='ok', saved=[], seconds=1e-4, step_peak=peak, step_limit=100)\n"
        "    print(json.dumps(reply), flush=True)\n"
    )
    python.chmod(0o755)
    group = {"name": "s", "steps": ["toy"], "solvers": ["step:fit"], "repetitions": 2, "rounds": 2}
    (tmp_path / "suite.json").write_text(json.dumps({"groups": [group]}))
    options = ["--out", tmp_path, "--strict"]
    knapbench("run", tmp_path / "suite.json", *options, env={"KNAPBENCH_PYTHON": python}, status=1)
    (cell,) = json.loads((tmp_path / "results.json").read_text())["cells"]
    assert (cell["kind"], cell["status"], cell["step_peak"]) == ("step", "over-budget", 180)


def test_the_exact_planner_is_tried_before_nothing_fits(knapbench):
    graph = Path(__file__).with_name("data") / "planner-miss.json"
    assert json.loads(knapbench("plan", graph, "--peak", 370, "--json").stdout)["peak"] <= 370
    assert "no plan fits" in knapbench("plan", graph, "--peak", 100, status=3).stderr
