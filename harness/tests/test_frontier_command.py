import csv
import io
import itertools
import json
import random
import resource
from pathlib import Path

import pytest
from conftest import ROOT

MODEL = ROOT / "generators" / "models" / "gpt2-small.json"


@pytest.fixture
def small(tmp_path):
    """Three items and no budget."""
    path = tmp_path / "small.json"
    name = '=`x` "<b>" 100%_'
    path.write_text(json.dumps({"name": name, "memory": [0.1, 0.2, 0.4], "runtime": [50, 30, 20]}))
    return path


def frontier(knapbench, *arguments, **options):
    return json.loads(knapbench("frontier", *arguments, "--json", **options).stdout)


def test_every_step_and_the_knee(knapbench, small):
    found = frontier(knapbench, small)
    steps = [(p["budget"], p["runtime_saved"], p["runtime_recomputed"]) for p in found["points"]]
    assert steps == [(0, 0, 100), (0.1, 50, 50), (0.3, 80, 20), (0.7, 100, 0)]
    assert found["knee"]["budget"] == 0.3
    assert frontier(knapbench, small, "--scale", "exact")["knee"]["budget"] == 0.3
    assert frontier(knapbench, small, "--budget", "0.35")["point_count"] == 3


def test_a_point_holds_the_bytes_that_it_shows(knapbench):
    knee = frontier(knapbench, MODEL, "--points", 2)["knee"]
    plan = json.loads(knapbench("solve", MODEL, "--budget", knee["budget"], "--json").stdout)
    sizes = json.loads(MODEL.read_text())["bytes"]
    assert sum(sizes[item] for item in plan["saved"]) == knee["weight"]


@pytest.mark.parametrize("most_bytes", [100, 6000, 14000, 30000])
def test_a_full_disk_leaves_no_part_of_a_picture(knapbench, tmp_path, most_bytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    knapbench("frontier", MODEL, "--budget", 0.01, "--out", tmp_path / "whole")
    knapbench("frontier", MODEL, "--budget", 0.01, "--out", tmp_path, preexec_fn=limit, status=2)
    for file in filter(Path.is_file, tmp_path.iterdir()):
        assert file.read_bytes() == (tmp_path / "whole" / file.name).read_bytes()


@pytest.mark.parametrize("scale", ["10000", "exact"])
def test_solve_reaches_each_point_at_its_budget(knapbench, scale):
    def saved_at(budget):
        done = knapbench("solve", MODEL, "--scale", scale, "--budget", budget, "--json")
        return json.loads(done.stdout)["runtime_saved"]

    points = frontier(knapbench, MODEL, "--scale", scale, "--points", 5)["points"]
    assert len(points) == 6
    assert points[-1]["runtime_recomputed"] == 0
    for point in points:
        assert saved_at(point["budget"]) == point["runtime_saved"]


@pytest.mark.parametrize("seed", range(8))
def test_printed_budgets_reproduce_above_2_to_53(knapbench, seed):
    draw = random.Random(seed)
    large = draw.randrange(2**54, 2**59)
    sizes = [large, large + 1, draw.randrange(1, 9)]
    instance, scale = [
        ({"memory": sizes}, "exact"),
        ({"memory": [size / 10000 for size in sizes]}, "10000"),
        ({"memory": [0.4, 0.4, 0.1], "bytes": sizes, "total_bytes": large - 7}, "exact"),
        ({"memory": [draw.random() for _ in sizes]}, "exact"),
    ][seed % 4]
    text = json.dumps({**instance, "runtime": [40, 50, 7]})

    def run(command, *options):
        return knapbench(command, "-", "--scale", scale, *options, input=text).stdout

    points = json.loads(run("frontier", "--json"), parse_float=str)["points"]
    points += csv.DictReader(io.StringIO(run("frontier", "--csv")))
    printed = {(str(point["budget"]), int(point["runtime_saved"])) for point in points}
    for words in map(str.split, run("frontier").replace(" knee", "").splitlines()):
        if words and words[-1].endswith("%"):
            printed.add((words[0], int(words[-3])))
    assert {0, 97} < {value for _, value in printed}
    for budget, value in printed:
        assert json.loads(run("solve", "--budget", budget, "--json"))["runtime_saved"] == value


def test_fewer_points_are_the_best_at_even_budgets(knapbench):
    whole = frontier(knapbench, MODEL)
    weights = [point["weight"] for point in whole["points"]]
    assert len(weights) == whole["point_count"]
    assert all(a < b for a, b in itertools.pairwise(weights))
    best = {max(w for w in weights if 7 * w <= weights[-1] * step) for step in range(8)}
    shown = [point["weight"] for point in frontier(knapbench, MODEL, "--points", 8)["points"]]
    assert shown == sorted(best | {whole["knee"]["weight"]})


def test_csv_keeps_large_runtimes_exact(knapbench):
    text = json.dumps({"memory": [0.5], "runtime": [2**60 + 1]})
    rows = csv.DictReader(io.StringIO(knapbench("frontier", "-", "--csv", input=text).stdout))
    assert [int(row["runtime_saved"]) for row in rows] == [0, 2**60 + 1]


def test_table_and_plot(knapbench, small, tmp_path):
    lines = knapbench("frontier", small, "--out", tmp_path / "a b").stdout.splitlines()
    assert ["0.3000", "80", "20", "20%", "knee"] in [
        line.replace(".0%", "%").split() for line in lines
    ]
    assert "100%_" in (tmp_path / "a b" / "frontier.svg").read_text()


def test_no_items_still_draw(knapbench, tmp_path):
    found = frontier(knapbench, "-", "--out", tmp_path, input='{"memory": [], "runtime": []}')
    assert (found["knee"], found["point_count"]) == (None, 1)
    assert (tmp_path / "frontier.png").stat().st_size > 0


def test_limits_and_bad_usage(knapbench):
    assert (
        frontier(knapbench, MODEL, "--memory-limit", "1KiB", status=3)["status"] == "out-of-memory"
    )
    assert "timeout" in knapbench("frontier", MODEL, "--time-limit", "1e-9", status=3).stderr
    assert "--scale" in knapbench("frontier", MODEL, "--scale", "fine", status=2).stderr
    assert "not both" in knapbench("frontier", MODEL, "--json", "--csv", status=2).stderr
